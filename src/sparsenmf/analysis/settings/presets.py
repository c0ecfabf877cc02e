"""The keys that each preset sets. docs/config.md gives the reasons."""

from sparsenmf.data.keys import Plain

_LOGARITHMS = {
    "kind": "genes",
    "baseline": 0.5,
    "top_features": 1500,
    "method": "hals",
    "min_gain": 0.05,  # or a component is spent on the bend that the baseline leaves
}
_MANY_SAMPLES = {"method": "hals", "repeats": 5}

PRESETS: dict[str, Plain] = {
    "microarray": {
        "expect": "intensities",
        "clip": [20, 16000],
        "variation": {"fold": 5, "difference": 500},
        "log": True,
        **_LOGARITHMS,
    },
    "bulk": {"expect": "counts", "library_size": True, "log": "relative", **_LOGARITHMS},
    "logged": {"expect": "logarithms", "log": "given", **_LOGARITHMS},
    "single-cell": {
        "kind": "genes",
        "expect": "counts",
        "library_size": True,  # or the deepest cells alone would shape a rare program
        "log": "relative",
        "top_features": 2000,
        "top_by": "overdispersion",
        "unit_variance": True,
        "max_deviations": 10,
        "rare_kinds": True,
        "single_cells": True,
        "cluster_scaling": "sum",
        "tol": 1e-6,
        **_MANY_SAMPLES,
    },
    "mixtures": {
        "expect": "intensities",
        "library_size": True,
        "method": "kl",
        "cluster_scaling": "sum",
        "min_gain": 0.2,
        "top_features": 2000,
        "subject": "components",
    },
    "signatures": {
        "kind": "signatures",
        "expect": "mutations",
        "library_size": "cap",
        "method": "kl",
        "resampling": "counts",
        "tol": 1e-8,
        "survey_tol": 1e-7,  # flat signatures part only slowly
        "max_iter": 100_000,
        "cluster_scaling": "sum",
        "subject": "components",
    },
    "text": {
        "kind": "topics",
        "expect": "counts",
        "absent": "zero",
        "stop_words": "english",
        "min_df": 3,
        "tfidf": "log",
        "tol": 1e-5,
        **_MANY_SAMPLES,
    },
}
