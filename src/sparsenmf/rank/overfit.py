"""Rough fits with too many components: one to all the samples, and one to each of six parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.data import margins
from sparsenmf.data.storage import Stored
from sparsenmf.fits.fitting import fit_once, lifted
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.rank.agreement import Agreement
from sparsenmf.settings.stages import Fitting
from sparsenmf.settings.thresholds import HALVED_FROM, REFITS
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import scale_to_unit_sum
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import in_order
from sparsenmf.solvers.registry import solver_class
from sparsenmf.solvers.seeds import generator

_TOLERANCES = {"hals": 1e-4, "kl": 1e-5}
_ORDER, _SPLITS = 3, 4  # streams of random numbers, beside those of `resampling` and `rough`


def in_own_order(data: Prepared, fitting: Fitting) -> Values:
    """Return the distinct surveyed samples, in an order that follows from their values alone."""
    values = data.distinct_values(fitting)
    direction = generator(0, 0, _ORDER).random(values.shape[0])
    return values[:, np.argsort(direction @ values)]


def _unseen(samples: int, seed: int) -> ndarray:
    """Return splits × parts × samples: what each part leaves out. Few samples go by sixths."""
    parts = 2 if samples >= HALVED_FROM else min(REFITS, samples)
    orders = [generator(seed, 0, _SPLITS, n).permutation(samples) for n in range(REFITS // parts)]
    is_unseen = np.array(orders)[:, None] % parts == np.arange(parts)[:, None]
    return is_unseen & (samples > 1)


def _rough(method: str, seed: int) -> Fitting:
    return Fitting(method, tol=_TOLERANCES[method], seed=seed)


def _scored(A: Matrix, Wt: ndarray, method: str) -> tuple[ndarray, ndarray]:
    """Return Wᵀ with each row weighed by its total score, and the samples' shares."""
    Wt = np.array(Wt, float)
    scale_to_unit_sum(Wt)
    H = solver_class(method).loss.refit(A, Wt, rough=True).astype(float)
    return Wt * H.sum(axis=1, keepdims=True), H * margins.reciprocal(H.sum(axis=0))


@dataclass(frozen=True)
class Merged:
    """The whole fit's components, added up into `sets`, with each set's agreement."""

    sets: ndarray
    agreement: ndarray


@dataclass(frozen=True)
class Overfit(Stored):
    """The fits, by `hals` or `kl`. The first is to all the samples, and the others to the parts.

    `bases` has each fit's Wᵀ, whose rows are weighed so that they can be added up, and `shares`
    every sample's shares under it. `errors` are those of `held_out_errors`.
    """

    FORMAT = "overfit"

    method: str
    seed: int
    bases: ndarray
    shares: ndarray
    errors: ndarray

    @classmethod
    def fit(
        cls, values: Values, rank: int, method: str, seed: int, errors: ndarray, threads: int
    ) -> Self:
        """Make the fits. A part that is too small for the rank gets components that are zero."""
        A = Matrix.quickest(values)
        seen = [np.ones(A.shape[1], bool), *~np.vstack(list(_unseen(A.shape[1], seed)))]

        def fit_one(number: int) -> tuple[ndarray, ndarray]:
            part = Matrix.of(A.values[:, seen[number]])
            k = min(rank, *part.shape)
            fit, _ = fit_once(part, _rough("hals", seed), k, number, init="nndsvd")
            if method == "kl":
                fit, _ = fit_once(part, _rough("kl", seed), k, number, init=lifted(fit))
            basis, shares = (
                np.pad(X, [(0, rank - k), (0, 0)]) for X in _scored(A, fit.W.T, method)
            )
            return basis, shares

        bases, shares = zip(*in_order(fit_one, range(len(seen)), threads), strict=True)
        return cls(method, seed, np.array(bases), np.array(shares), errors)

    @property
    def rank(self) -> int:
        """The number of components that the merging starts from."""
        return self.shares.shape[1]

    def _judge(self, shares: ndarray) -> Agreement:
        is_unseen = _unseen(shares.shape[1], self.seed)
        of_parts = self.shares[1:].reshape(*is_unseen.shape[:2], self.rank, -1)
        return Agreement(shares, of_parts, is_unseen)

    def _merging(self) -> Iterator[Merged]:
        """Merge the set with the least agreement into its nearest, until only one is left."""
        judge = self._judge(self.shares[0])
        sets = np.eye(self.rank)
        while len(sets):
            agreement = judge.of(sets)
            yield Merged(sets.copy(), agreement)
            worst = agreement.argmin()
            sets[judge.nearest(sets)[worst]] += sets[worst]
            sets = np.delete(sets, worst, axis=0)

    @cached_property
    def merged(self) -> dict[int, Merged]:
        """The sets at every number of them, from the starting rank down to 1."""
        return {len(each.sets): each for each in self._merging()}

    def basis(self, k: int) -> ndarray:
        """Return the Wᵀ of k sets."""
        return self.merged[k].sets @ self.bases[0]

    def tested(self, values: Values, Wt: ndarray, threads: int) -> tuple[ndarray, ndarray]:
        """Return the agreement of finished components, and each part's own Wᵀ for them.

        `values` are those that were fitted.
        """
        A = Matrix.quickest(values)
        Wt, shares = _scored(A, Wt, self.method)
        judge = self._judge(shares)
        each_alone = np.eye(len(Wt))
        members = np.hsplit(np.hstack(judge.joined(each_alone)), len(self.bases) - 1)
        seen = ~np.vstack(list(_unseen(A.shape[1], self.seed)))

        def refitted(number: int) -> ndarray:
            part = Matrix.of(A.values[:, seen[number]])
            start = members[number] @ self.bases[1 + number]
            start = np.where(start.any(axis=1, keepdims=True), start, Wt)
            if len(start) > min(part.shape):
                return start
            scale_to_unit_sum(start)
            H = solver_class(self.method).loss.refit(part, start, rough=True)
            rough = _rough(self.method, self.seed)
            return fit_once(part, rough, len(H), number, init=(start.T, H))[0].W.T

        return judge.of(each_alone), np.array(in_order(refitted, range(len(seen)), threads))
