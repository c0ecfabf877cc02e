"""What a reference gets wrong in a cohort of counts.

A reference is never exact, and other signatures would be called in to mend it in every tumour.
So the error that the tumours share is moved into the profiles, and the rest counts as noise.
All arrays here have the tumours, or the signatures, in rows.
"""

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.signatures.evidence import FLOOR
from sparsenmf.data.matrices import reciprocal

_FEWEST_EXPECTED = 0.2  # mutations in a channel, below which Pearson's statistic is erratic
_TUMOURS_A_PROFILE = 3  # how many tumours a profile of the reference is worth
_UPDATES = 10
_HIGH_QUANTILE = 0.95
_LARGE_SHARE = 0.28
_DISTINCT_FROM = 2.25  # times the misfit


def dispersions(counts: ndarray, exposures: ndarray, profiles: ndarray) -> tuple[ndarray, ndarray]:
    """Return each tumour's variance as a multiple of Poisson's, and its degrees of freedom."""
    means = exposures @ profiles
    is_usable = means > _FEWEST_EXPECTED
    pearson = ((counts - means) ** 2 * reciprocal(means)).sum(axis=-1, where=is_usable)
    freedom = np.maximum(is_usable.sum(axis=-1) - np.count_nonzero(exposures, axis=-1), 1)
    return pearson / freedom, freedom


def excess(counts: ndarray, exposures: ndarray, profiles: ndarray) -> float:
    """Return how much the median tumour's dispersion rises above 1 with each of its mutations."""
    own, freedom = dispersions(counts, exposures, profiles)
    rises = (own - 1) / counts.sum(axis=1)
    telling = rises[freedom > counts.shape[1] / 2]  # a tumour of few mutations shows only noise
    return max(float(np.median(telling)), 0.0) if len(telling) else 0.0


def stand_out(exposures: ndarray, profiles: ndarray, misfit: float) -> ndarray:
    """Return a mask of the signatures that stand out in the tumours that have the most of them.

    One stands out by a large share of the mutations. Or it does so by the share of the profile's
    length that the tumour's other signatures cannot imitate, so a peaked one needs few mutations.
    """
    products = profiles @ profiles.T
    found: list[list[float]] = [[] for _ in profiles]
    for amounts in exposures:
        members = np.flatnonzero(amounts)
        shares = amounts[members] / amounts.sum()
        among = products[np.ix_(members, members)]
        lengths = shares / np.sqrt(np.diag(np.linalg.pinv(among)) * (shares @ among @ shares))
        sizes = np.maximum(shares / _LARGE_SHARE, lengths / (_DISTINCT_FROM * misfit))
        for member, size in zip(members, sizes, strict=True):
            found[member].append(size)
    return np.array([np.quantile(own or [0], _HIGH_QUANTILE) >= 1 for own in found])


def refitted(counts: ndarray, exposures: ndarray, profiles: ndarray) -> ndarray:
    """Return the exposures after multiplicative updates, in which a zero stays zero."""
    for _ in range(_UPDATES):
        exposures = exposures * ((counts / (exposures @ profiles + FLOOR)) @ profiles.T)
    return exposures


def adjusted(counts: ndarray, exposures: ndarray, profiles: ndarray, given: ndarray) -> ndarray:
    """Move the profiles towards the cohort, under a Dirichlet prior around the `given` ones.

    The prior is the stronger the better those fit, so an exact reference stays as it is.
    """
    given_excess = excess(counts, exposures, given)
    if not given_excess:
        return given
    weights = 1 / (1 + excess(counts, exposures, profiles) * counts.sum(axis=1, keepdims=True))
    for _ in range(_UPDATES):
        ratios = weights * counts / (exposures @ profiles + FLOOR)
        profiles = profiles * (exposures.T @ ratios) + given * _TUMOURS_A_PROFILE / given_excess
        profiles /= profiles.sum(axis=1, keepdims=True)
    return profiles
