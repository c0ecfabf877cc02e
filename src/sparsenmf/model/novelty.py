"""Find the samples that hold something which a model's components cannot explain."""

import numpy as np
from numpy import ndarray
from scipy import sparse

from sparsenmf.data import margins
from sparsenmf.groups.graph import nearest
from sparsenmf.groups.placement import Neighbours
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows

_NEIGHBOURS = 5
_DIMENSIONS = 20
_MOST_TOGETHER = 5000  # samples among which neighbours are sought
_BLOCK = 500  # samples whose WH is held at once
_MOST_UNITS = 5  # that one feature counts for, since a type has several markers
_FARTHEST = 1.5  # times the excess of the model's own samples
_LUCK = 3  # widens that for a model of few samples, which fits them too well


def feature_units(values: Values) -> ndarray:
    """Return each feature's deviation, raised so that a rare feature's one count is no surprise."""
    deviations = np.sqrt(margins.means_and_variances(values)[1])
    return deviations + (np.median(deviations[deviations > 0]) / 2 if deviations.any() else 1)


def _surplus(values: Values, W: ndarray, H: ndarray, units: ndarray) -> sparse.csc_array:
    """Return what the values have above WH, where that is over one of the features' units."""
    blocks = []
    for start in range(0, H.shape[1], _BLOCK):
        span = slice(start, start + _BLOCK)
        block = sparse.coo_array(values[:, span])
        rows, columns = block.coords
        above = (block.data - (W @ H[:, span])[rows, columns]) / units[rows]
        kept = above > 1
        above = above.clip(max=_MOST_UNITS)
        blocks.append(sparse.csc_array((above[kept], (rows[kept], columns[kept])), block.shape))
    return sparse.hstack(blocks, "csc")


def _shared(surplus: sparse.csc_array) -> sparse.csc_array:
    """Multiply each sample's surplus by the mean of those that are most like it."""
    from sklearn.utils.extmath import randomized_svd

    samples = surplus.shape[1]
    _, lengths, directions = randomized_svd(
        surplus, min(_DIMENSIONS, *surplus.shape), random_state=0
    )
    points = unit_rows(directions.T * lengths)
    _, places = nearest(points, points, 1 + _NEIGHBOURS)
    owners = np.arange(samples).repeat(places.shape[1])
    weights = (places.ravel() != owners) / _NEIGHBOURS
    return surplus * (
        surplus @ sparse.csc_array((weights, (places.ravel(), owners)), (samples,) * 2)
    )


def excess(values: Values, W: ndarray, H: ndarray, units: ndarray) -> ndarray:
    """Return two measures of each sample: its own surplus, and what it shares with others.

    Both are norms of the fourth power, so a few markers count for more than noise in many features.
    One cell is too noisy to show a new type, and several of that type show it together.
    """
    found = np.zeros((2, H.shape[1]))
    step = -(-H.shape[1] // _MOST_TOGETHER)
    for some in (np.arange(start, H.shape[1], step) for start in range(step)):
        surplus = _surplus(values[:, some], W, H[:, some], units)
        found[:, some] = (surplus**4).sum(axis=0), (_shared(surplus) ** 2).sum(axis=0)
    return found**0.25


def relative(found: ndarray, of_surveyed: ndarray, voters: Neighbours) -> ndarray:
    """Divide new samples' excess by their voters', or by the surveyed samples' upper quartile."""
    of_voters = (of_surveyed[:, voters.places] * voters.weights).sum(axis=1)
    return found / np.maximum(of_voters, np.quantile(of_surveyed, 0.75, axis=1)[:, None]).clip(1)


def is_unexplained(ratios: ndarray, surveyed: int, is_alike: bool) -> ndarray:
    """Judge `relative` excess. In a cohort that `is_alike`, the median's is the platform's."""
    if is_alike:
        ratios = ratios / np.median(ratios, axis=1, keepdims=True).clip(1)
    return (ratios > _FARTHEST * np.exp(_LUCK / np.sqrt(surveyed))).any(axis=0)
