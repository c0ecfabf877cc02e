"""Find the samples that hold something which a model's components cannot explain."""

import numpy as np
from numpy import ndarray
from scipy import sparse

from sparsenmf.analysis.groups.graph import nearest
from sparsenmf.analysis.groups.placement import Neighbours
from sparsenmf.data import matrices
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows

_NEIGHBOURS = 15
_DIMENSIONS = 20
_MOST_TOGETHER = 5000  # samples among which neighbours are sought
_BLOCK = 500  # samples that are dense at once
_MOST_UNITS = 5  # that one feature counts for, since a type has several markers
_FARTHEST = 1.35  # times the excess of the model's own samples
_LUCK = 5  # widens that for a model of few samples, which fits them too well


def feature_units(values: Values) -> ndarray:
    """Return each feature's deviation, raised so that a rare feature's one count is no surprise."""
    deviations = matrices.deviations(values)
    return deviations + (np.median(deviations[deviations > 0]) / 2 if deviations.any() else 1)


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, count, _BLOCK)]


def _surplus(values: Values, W: ndarray, H: ndarray, units: ndarray) -> sparse.csc_array:
    """Return what the values have above WH, where that is over one of the features' units."""
    blocks = []
    for span in _blocks(H.shape[1]):
        block = sparse.coo_array(values[:, span])
        rows, columns = block.coords
        above = (block.data - (W @ H[:, span])[rows, columns]) / units[rows]
        kept = above > 1
        above = above.clip(max=_MOST_UNITS)
        blocks.append(sparse.csc_array((above[kept], (rows[kept], columns[kept])), block.shape))
    return sparse.hstack(blocks, "csc")


def _neighbour_means(values: Values, units: ndarray) -> sparse.csc_array:
    """Return samples × samples, whose columns take the mean over a sample's nearest others."""
    from sklearn.utils.extmath import randomized_svd

    scaled = matrices.scaled(values, rows=1 / units)
    dimensions = min(_DIMENSIONS, *values.shape)
    _, lengths, directions = randomized_svd(scaled, dimensions, n_iter=2, random_state=0)
    points = unit_rows(directions.T * lengths)
    _, places = nearest(points, points, 1 + _NEIGHBOURS)
    owners = np.arange(len(points)).repeat(places.shape[1])
    weights = (places.ravel() != owners) / _NEIGHBOURS
    return sparse.csc_array((weights, (places.ravel(), owners)), (len(points), len(points)))


def excess(values: Values, W: ndarray, H: ndarray, units: ndarray) -> ndarray:
    """Return two measures of each sample: its surplus, and the part that its neighbours share.

    Both are norms of the fourth power, so a few markers count for more than noise in many features.
    One cell is too noisy to show a new type, and several of that type show it together.
    """
    found = np.zeros((2, H.shape[1]))
    step = -(-H.shape[1] // _MOST_TOGETHER)
    for some in (np.arange(start, H.shape[1], step) for start in range(step)):
        surplus = _surplus(values[:, some], W, H[:, some], units)
        means = _neighbour_means(values[:, some], units)
        for span in _blocks(len(some)):
            own = surplus[:, span]
            shared = own.minimum(surplus @ means[:, span])
            found[:, some[span]] = (own**4).sum(axis=0), (shared**4).sum(axis=0)
    return found**0.25


def relative(found: ndarray, of_surveyed: ndarray, voters: Neighbours) -> ndarray:
    """Divide new samples' excess by their voters', or by the surveyed samples' upper quartile."""
    of_voters = (of_surveyed[:, voters.places] * voters.weights).sum(axis=1)
    return found / np.maximum(of_voters, np.quantile(of_surveyed, 0.75, axis=1)[:, None]).clip(1)


def limit(surveyed: int) -> float:
    """Return the `relative` excess that is unexplained by a model of so many surveyed samples."""
    return _FARTHEST * np.exp(_LUCK / np.sqrt(surveyed))


def beyond_the_median(ratios: ndarray) -> ndarray:
    """Discount the excess that a whole cohort has after a correction, which is never exact."""
    return ratios / np.median(ratios, axis=1, keepdims=True).clip(1)
