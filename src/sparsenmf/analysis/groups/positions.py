"""Every sample gets a position from a ladder of fits, and its group from its nearest neighbours."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil, sqrt
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.components.rough import RoughFitter, held_out, lifted
from sparsenmf.analysis.groups.graph import nearest, squared_distances
from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.analysis.settings.thresholds import largest_rank
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.preparation import Preparation, Statistics
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, numbered
from sparsenmf.data.storage import Stored
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import fit_once
from sparsenmf.experiments.runs import Run
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import scale_to_unit_sum
from sparsenmf.solvers.losses import DIVERGENCE, FROBENIUS
from sparsenmf.solvers.matrix import Matrix

RANKS = [2, 3, 4, 6, 8, 12, 16, 24, 32]
STABILISING = Steps(library_size=True, log="relative", top_features=1500, baseline=0.5)
_SKETCHED_FROM = 1_000_000  # entries
_KL_STEPS = 20
_MOST_VOTERS = 15


def seen_by_ladder(samples: int, seed: int, number: int) -> ndarray:
    """Return a mask of the samples that a ladder is fitted to. Ladder 0 sees them all."""
    if number == 0 or samples == 1:
        return np.ones(samples, bool)
    return ~held_out(samples, seed, number - 1, axis=1)


def _named(values: Values, features: ndarray) -> LabelledMatrix:
    samples = numbered("sample", values.shape[1])
    return LabelledMatrix(values.astype(float, copy=False), list(map(str, features)), samples)


def _basis(A: Matrix, fitter: RoughFitter | None, fitting: Fitting, k: int, number: int) -> ndarray:
    """Return Wᵀ with rows that sum to 1, by least squares and then by the fitting's own loss."""
    squares = replace(fitting, method="hals")
    if fitter:
        fit, _ = fitter.fit(squares, k, ["nndsvd"], number)
    else:
        fit, _ = fit_once(A, squares, k, number, init="nndsvd")
    if fitting.method != "hals":
        fit, _ = fit_once(A, fitting, k, number, init=lifted(fit), stop=None, max_iter=_KL_STEPS)
    Wt = np.array(fit.W.T, float)
    scale_to_unit_sum(Wt)
    return Wt


def _scores(A: Matrix, Wt: ndarray, method: str) -> ndarray:
    """Return H, each column of which depends on that sample alone."""
    if method == "hals":
        return FROBENIUS.refit(A, Wt)
    flat = np.ones((len(Wt), A.shape[1]))
    return DIVERGENCE.refit_from(A, Wt, flat, False, _KL_STEPS // 10, np.float32)


@dataclass(frozen=True)
class Ladder(Stored):
    """The fits' components, which `bases` stacks in the order of `RANKS`.

    The columns of `bases` are the fitted features at the places `features`. `statistics` are those
    of the steps that stabilise the variance, and are empty if the values needed none.
    """

    FORMAT = "ladder"

    bases: ndarray
    method: str
    features: ndarray
    statistics: Statistics

    @classmethod
    def fit(
        cls, values: Values, steps: Steps, fitting: Fitting, number: int = 0, exactly: bool = False
    ) -> Self:
        """Fit values that were prepared by `steps`. `exactly` rules a sketch out for ladder 0."""
        values, features, statistics = stabilised(values, steps)
        bases = np.ones((1, len(features)))  # for samples that do not differ at all
        if ranks := [k for k in RANKS if k <= largest_rank(values.shape) and values.sum()]:
            A = Matrix.from_values(values)
            fitter = None
            # A sketch can blur faint groups in a small matrix, so there it only tests them.
            if number or (A.storage.entries.size > _SKETCHED_FROM and not exactly):
                A = Matrix.quickest(A.at_unit_norm().values)
                fitter = RoughFitter(lambda: A, number)
            bases = np.vstack([_basis(A, fitter, fitting, k, number) for k in ranks])
        return cls(bases.astype(np.float32), fitting.method, features, statistics)

    def positions(self, values: Values, present: ndarray | None = None) -> ndarray:
        """Return samples × components: the square roots of each sample's shares at every rank.

        `present` has the places of the rows of `values` among the fitted features, if some lack.
        """
        present = np.arange(values.shape[0]) if present is None else present
        if self.statistics:
            preparation = Preparation(STABILISING, self.statistics)
            values = preparation.apply(_named(values, present)).matrix.values
        is_used = np.isin(present, self.features)
        A = Matrix.from_values(
            (values if is_used.all() else values[is_used]).astype(float, copy=False)
        )
        bases = self.bases[:, np.searchsorted(self.features, present[is_used])]
        ends = [end for end in np.cumsum(RANKS) if end < len(bases)]
        shares = []
        for start, end in pairwise([0, *ends, len(bases)]):
            H = _scores(A, np.ascontiguousarray(bases[start:end], float), self.method)
            shares.append(H * matrices.reciprocal(H.sum(axis=0)))
        return np.sqrt(np.vstack(shares).T).astype(np.float32, order="C")


def ladder_run(data: Prepared, fitting: Fitting, number: int) -> Run:
    """Fit one ladder. The run's `H` has every surveyed sample's position."""
    values = data.distinct_values(fitting)
    seen = values[:, seen_by_ladder(values.shape[1], fitting.seed, number)]
    # A sketch would blur the faint rare types that a large study's survey was enriched for.
    is_part = data.selection.places is not None or data.selection.surveyed_places is not None
    ladder = Ladder.fit(
        seen, data.preparation.steps, fitting, number, data.selection.rare_kinds and is_part
    )
    positions = ladder.positions(values)
    return Run(number, H=positions) if number else Run(number, Wt=ladder.bases, H=positions)


def stabilised(values: Values, steps: Steps) -> tuple[Values, ndarray, Statistics]:
    """Return values in which no few features dominate, those features' places, and statistics.

    Values that `steps` have already logged, weighed or centred are returned as they are.
    """
    features = np.arange(values.shape[0])
    if steps.log or steps.tfidf or steps.baseline or steps.negatives == "split":
        return values.astype(float, copy=False), features, {}
    preparation, done = Preparation.learn(STABILISING, _named(values, features))
    chosen = np.flatnonzero(done.feature_scale) if done.feature_scale.any() else features
    return done.matrix.values[chosen], chosen, preparation.statistics


@dataclass(frozen=True)
class Neighbours:
    """The nearest surveyed samples of each sample, which vote on its group.

    Voters × samples: the voters' places, and weights that sum to 1, or are 0 for no group.
    """

    places: ndarray
    weights: ndarray

    @classmethod
    def nearest(cls, positions: ndarray, voters: ndarray) -> Self:
        """Weigh by the inverse squared distance, so that a voter decides its own group."""
        count = min(_MOST_VOTERS, ceil(sqrt(len(voters))))
        places = nearest(positions, voters, count)
        weights = 1 / (squared_distances(positions, voters, places).T + 1e-12)
        return cls(places.T.astype(np.int32), (weights / weights.sum(axis=0)).astype(np.float32))

    def vote(self, groups: ndarray) -> ndarray:
        """Return each sample's group, from the voters' `groups`, or -1 for an empty sample."""
        support = np.zeros((groups.max() + 1, self.places.shape[1]), np.float32)
        samples = np.arange(self.places.shape[1])
        for places, weights in zip(self.places, self.weights, strict=True):
            support[groups[places], samples] += weights
        return np.where(self.weights.any(axis=0), support.argmax(axis=0), -1).astype(np.int16)

    def weights_of_winners(self, groups: ndarray) -> ndarray:
        """Return the weights, with zeros for the voters that were outvoted."""
        return np.where(groups[self.places] == self.vote(groups), self.weights, 0)

    def confidence(self, groups: ndarray, of_voters: ndarray) -> ndarray:
        """Return the mean of the voters' confidence, in which those that were outvoted count 0."""
        weights = self.weights_of_winners(groups)
        return (weights * of_voters[self.places]).sum(axis=0).astype(float).round(3)


@dataclass(frozen=True)
class Atlas(Ladder):
    """A ladder with the positions of the surveyed samples, among which it places any other."""

    FORMAT = name = "atlas"

    surveyed: ndarray

    def neighbours(
        self, values: Values, present: ndarray | None = None, are_surveyed: bool = False
    ) -> Neighbours:
        """Place the columns of fitted values. `present` is as for `positions`."""
        positions = self.surveyed if are_surveyed else self.positions(values, present)
        found = Neighbours.nearest(positions, self.surveyed)
        return Neighbours(found.places, np.where(values.sum(axis=0) > 0, found.weights, 0))

    def of_shard(self, shards: Shards, number: int) -> dict[str, ndarray]:
        """Find the neighbours of one shard's samples."""
        return vars(self.neighbours(shards.fitted(number)[0]))
