"""How often data without groups is called "clear": `python -m benchmarks.evidence [SEEDS]`."""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from sparsenmf import analyze
from sparsenmf.analysis.settings.dataset import PRESETS
from sparsenmf.analysis.settings.typed_keys import Preset
from sparsenmf.data.planted import programs
from sparsenmf.experiments.report.tsv import write_tsv

FAMILIES = ("noise", "uneven depth", "gradient", "duplicates")
SIZES = (12, 40, 400)
_FEATURES = 200
_COUNTS_A_FEATURE = {"microarray": 1500, "single-cell": 3, "text": 0.5}


def without_groups(family: str, preset: Preset | None, samples: int, seed: int) -> np.ndarray:
    """Return values that suit the preset: one profile, or an even mix of two for a gradient."""
    rng = np.random.default_rng([seed, samples, FAMILIES.index(family)])
    along = rng.random(samples) * (family == "gradient")
    means = programs(_FEATURES, 2, rng) @ [1 - along, along] * _FEATURES
    means *= _COUNTS_A_FEATURE.get(preset or "", 30)
    if family == "uneven depth":
        means *= rng.lognormal(0, 0.7, samples)
    if preset == "microarray":
        means *= rng.lognormal(0, 0.4, means.shape)
    values = rng.poisson(means).astype(float)
    if family == "duplicates":
        values = np.tile(values[:, : samples // 2], 2)
    return np.log2(1 + values) if preset == "logged" else values


def verdict(family: str, preset: Preset | None, samples: int, seed: int) -> dict[str, Any]:
    """The rank survey is cut short, since the evidence for groups does not rest on it."""
    values = without_groups(family, preset, samples, seed)
    keys: dict[str, Any] = {"subject": "groups", "seed": seed}
    with warnings.catch_warnings(action="ignore"):
        answer = analyze(values, preset=preset, threads=1, progress=False, **keys)
    return {
        **{"family": family, "preset": preset or "none", "samples": samples, "seed": seed},
        "clear": answer.evidence == "clear",
        "a_solid_group": answer.tables["group_profiles"].solid.any(),
        "one_group": answer.summary["groups"] == 1,
    }


def main(seeds: int = 3) -> None:
    tasks = list(product(FAMILIES, [None, *PRESETS], SIZES, range(seeds)))
    with ProcessPoolExecutor() as pool:
        table = pd.DataFrame(pool.map(verdict, *zip(*tasks, strict=True)))
    write_tsv("results/benchmarks/evidence.tsv", table)
    by_case = table.drop(columns=["preset", "seed"]).groupby(["family", "samples"])
    print(by_case.sum().assign(runs=by_case.size()))
    print(f"Clear in {table.clear.sum()} of {len(table)} runs.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
