"""What a model keeps of the samples that it was fitted to, to compare other cohorts with them."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy import ndarray
from scipy.optimize import nnls

from sparsenmf.analysis.model import novelty
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.solvers.arrays import Values

# A small cohort's own samples are purer than any new one will be, since they shaped the components.
_ALWAYS_HIGH = 2 / 3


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
    return (means - centres) * matrices.reciprocal(spreads) * (spreads > 0) * (sizes > 0)


@dataclass(frozen=True)
class FirstCohort:
    """Summaries of the model's own samples.

    `centres` and `spreads` are the fitted features', before any baseline. A *set* is the samples
    whose share of a component reaches its `high_from`, or the members of a group. `frequencies`
    has each set's share of the samples, and `profiles` its mean, in spreads from the centres.
    `units` is for every feature. `excess` and `confidence` are for the surveyed samples.
    `names` has the name of each component or group that a reference or a gene set gave one.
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

    @classmethod
    def of(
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
        places = columns if data.places is None else data.places[columns]
        unscaled = data.unscaled[:, columns].astype(float, copy=False)
        fitted = unscaled[data.feature_scale > 0]
        if data.before_baseline is not None:
            fitted = data.before_baseline[:, columns]
        centres, variances = matrices.means_and_variances(fitted)
        spreads = np.sqrt(variances)
        shares = H * matrices.reciprocal(H.sum(axis=0))
        high_from = _high_from(shares)
        members = _members(shares, high_from, groups, groups.max() + 1)
        units = novelty.feature_units(unscaled)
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
            excess=novelty.excess(unscaled, W, (H * data.sample_scale)[:, places], units),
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
