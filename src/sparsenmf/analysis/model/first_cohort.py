"""What a model keeps of its own samples, and which new samples hold something that it lacks."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy import ndarray
from scipy import sparse
from scipy.optimize import nnls

from sparsenmf.analysis.groups.graph import nearest
from sparsenmf.analysis.groups.positions import Neighbours
from sparsenmf.analysis.steps.prepared import Prepared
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
# A small cohort's own samples are purer than any new one will be, since they shaped the components.
_ALWAYS_HIGH = 2 / 3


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
    places = nearest(points, points, 1 + _NEIGHBOURS)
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


def _high_from(shares: ndarray) -> ndarray:
    """Return for each component the share from which samples hold at least half of its weight."""
    ordered = np.sort(shares, axis=1)
    sums = ordered.cumsum(axis=1)
    middle = ordered[np.arange(len(shares)), (sums >= sums[:, -1:] / 2).argmax(axis=1)]
    return np.where(middle > 0, np.minimum((1 - 1e-6) * middle, _ALWAYS_HIGH), np.inf)


def _members(shares: ndarray, high_from: ndarray, groups: ndarray, count: int) -> ndarray:
    return np.vstack([shares >= high_from[:, None], groups == np.arange(count)[:, None]])


def _profiles(values: Values, members: ndarray, centres: ndarray, spreads: ndarray) -> ndarray:
    sizes = members.sum(axis=1, keepdims=True)
    means = (values @ members.T.astype(float)).T * matrices.reciprocal(sizes)
    return np.where(
        (spreads > 0) & (sizes > 0), (means - centres) * matrices.reciprocal(spreads), 0
    )


@dataclass(frozen=True)
class FirstCohort:
    """Summaries of the model's own samples.

    `centres` and `spreads` are the fitted features', before any baseline. A *set* is the samples
    whose share of a component reaches its `high_from`, or the members of a group. `frequencies`
    has each set's share of the samples, and `profiles` its mean, in spreads from the centres.
    `units` is for every feature. `excess` and `confidence` are for the surveyed samples.
    `names` has the name of each component or group that a reference or a gene set gave one.
    `hazard_ratios` has columns of the Cox table, if there was one, for the groups and components.
    """

    kind: str
    single_cells: bool
    centres: ndarray
    spreads: ndarray
    mean_shares: ndarray
    high_from: ndarray
    frequencies: ndarray
    profiles: ndarray
    units: ndarray
    excess: ndarray
    confidence: ndarray
    names: dict[str, str] = field(default_factory=dict)
    hazard_ratios: dict[str, list] = field(default_factory=dict)

    @classmethod
    def summarising(
        cls,
        data: Prepared,
        columns: ndarray,
        W: ndarray,
        H: ndarray,
        groups: ndarray,
        confidence: ndarray,
        kind: str,
        single_cells: bool,
    ) -> Self:
        """Summarise the `columns` of the data in memory. H and `groups` are for all the samples."""
        places = columns if data.selection.places is None else data.selection.places[columns]
        unscaled = data.unscaled[:, columns].astype(float, copy=False)
        fitted = unscaled[data.feature_scale > 0]
        if data.before_baseline is not None:
            fitted = data.before_baseline[:, columns]
        centres, variances = matrices.means_and_variances(fitted)
        spreads = np.sqrt(variances)
        shares = H * matrices.reciprocal(H.sum(axis=0))
        high_from = _high_from(shares)
        members = _members(shares, high_from, groups, groups.max() + 1)
        units = feature_units(unscaled)
        return cls(
            kind=kind,
            single_cells=single_cells,
            centres=centres,
            spreads=spreads,
            mean_shares=shares.mean(axis=1),
            high_from=high_from,
            frequencies=members.mean(axis=1),
            profiles=_profiles(fitted, members[:, places], centres, spreads),
            units=units,
            excess=excess(unscaled, W, (H * data.sample_scale)[:, places], units),
            confidence=confidence,
        )

    def members(self, shares: ndarray, groups: ndarray) -> ndarray:
        """Return sets × new samples: a mask of the members of each."""
        return _members(shares, self.high_from, groups, len(self.profiles) - len(shares))

    def profiles_in(self, values: Values, present: ndarray, members: ndarray) -> ndarray:
        """Return the sets' profiles in new values, which have the fitted features at `present`."""
        return _profiles(values, members, self.centres[present], self.spreads[present])

    def strengths(self, values: Values, present: ndarray, members: ndarray) -> ndarray:
        """Return how much of each set's first profile its new members show, where 1 is all."""
        first = self.profiles[:, present]
        squares = (first**2).sum(axis=1)
        is_distinct = (self.frequencies < 1) & (squares > 0) & members.any(axis=1)
        products = (first * self.profiles_in(values, present, members)).sum(axis=1)
        return np.where(is_distinct, products * matrices.reciprocal(squares), np.nan)

    def shift(self, values: Values, present: ndarray) -> float:
        """Return the median feature's distance, in spreads, from the nearest mix of the sets."""
        [mean] = self.profiles_in(values, present, np.ones((1, values.shape[1]), bool))
        varies = self.spreads[present] > 0
        if not varies.any():
            return 0.0
        corners = np.vstack([self.profiles[:, present], np.zeros(len(present))]).T[varies]
        weight = 100 * np.sqrt(varies.sum())  # of the row that makes the mix sum to 1
        ones = np.full(corners.shape[1], weight)
        mix, _ = nnls(np.vstack([corners, ones]), np.append(mean[varies], weight), maxiter=10_000)
        return float(np.median(abs(mean[varies] - corners @ mix)))
