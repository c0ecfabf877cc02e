"""The p-value of a share against a column, where each sample is a replicate of its own."""

import numpy as np
from numpy import ndarray
from scipy import stats

_FEWEST_EXPECTED = 5  # Cochran's condition for the χ² approximation
_DRAWS = 9999


def _untied(values: ndarray) -> ndarray | None:
    """Return a mask of the samples that lack the usual value, if half or more have one value."""
    distinct, counts = np.unique(values, return_counts=True)
    return values != distinct[counts.argmax()] if 2 * counts.max() >= len(values) else None


def _exact(values: ndarray, codes: ndarray) -> float | None:
    """Test where the few samples with unusual values lie, if χ² would fail for them."""
    sizes = np.bincount(codes)
    unusual = _untied(values)
    if unusual is None or unusual.mean() * sizes.min() >= _FEWEST_EXPECTED:
        return None
    counts = np.bincount(codes[unusual], minlength=len(sizes))
    if len(sizes) == 2:
        return float(stats.fisher_exact([counts, sizes - counts]).pvalue)
    drawn = np.random.default_rng(0).multivariate_hypergeometric(sizes, int(counts.sum()), _DRAWS)
    # With the margins fixed, χ² rises with this sum.
    as_uneven = (drawn**2 / sizes).sum(axis=1) >= (1 - 1e-9) * (counts**2 / sizes).sum()
    return (1 + as_uneven.sum()) / (1 + _DRAWS)


def by_levels(values: ndarray, codes: ndarray) -> float:
    """Return Kruskal and Wallis's p-value, or an exact one for a small group."""
    if (exact := _exact(values, codes)) is not None:
        return exact
    return stats.kruskal(*(values[codes == code] for code in range(codes.max() + 1))).pvalue


def by_numbers(values: ndarray, numbers: ndarray) -> float:
    """Return Spearman's p-value, or an exact one if both sides are mostly ties."""
    unusual = _untied(numbers)
    if unusual is not None and (exact := _exact(values, unusual.astype(int))) is not None:
        return exact
    return stats.spearmanr(values, numbers).pvalue
