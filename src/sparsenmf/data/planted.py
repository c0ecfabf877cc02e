"""Generated matrices with known groups: the example, and the tests' and benchmarks' data."""

import numpy as np
from numpy import ndarray

from sparsenmf.data.labelled import LabelledMatrix, numbered


def programs(features: int, k: int, rng: np.random.Generator, contrast: float = 4.0) -> ndarray:
    """Draw features × k profiles that sum to 1, with a shared baseline and raised features."""
    raised = rng.random((features, k)) < min(0.15, 1 / k)
    W = rng.gamma(2.0, size=(features, 1)) * (
        1 + contrast * raised * rng.gamma(4, 0.25, raised.shape)
    )
    return W / W.sum(axis=0)


def memberships(samples: int, k: int, rng: np.random.Generator, mixing: float = 0.1) -> ndarray:
    """Draw k × samples shares. The largest group is about three times the smallest."""
    sizes = np.linspace(1, 3, k)
    groups = np.searchsorted(sizes.cumsum() / sizes.sum(), (np.arange(samples) + 0.5) / samples)
    return (1 - mixing) * np.eye(k)[:, groups] + mixing * rng.dirichlet(np.full(k, 0.5), samples).T


def example(seed: int = 0, features: int = 400, samples: int = 60, k: int = 3) -> LabelledMatrix:
    """Generate counts with `k` planted groups of samples, to try the package on.

    Returns
    -------
    LabelledMatrix
        `values` of shape (features, samples), and the names `features` and `samples`.
        `sample_columns["label"]` has each sample's planted group.
    """
    rng = np.random.default_rng(seed)
    W, H = programs(features, k, rng), memberships(samples, k, rng, mixing=0.3)
    counts = rng.poisson(W @ H * 10 * features * rng.lognormal(0, 0.2, samples))
    return LabelledMatrix(
        counts.astype(float),
        numbered("feature", features),
        numbered("sample", samples),
        sample_columns={"label": [f"planted{group + 1}" for group in H.argmax(axis=0)]},
        notes=[f"These counts are generated, with {k} planted groups. They are no paper's data."],
        source="a generated example",
    )
