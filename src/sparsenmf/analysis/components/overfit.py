"""Rough fits with too many components, and how well fits to other samples agree with them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.components.rough import lifted, unseen_by_parts
from sparsenmf.data.matrices import reciprocal
from sparsenmf.data.storage import Stored
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import fit_once
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import in_order
from sparsenmf.solvers.registry import solver_class


def _standardised(shares: ndarray) -> ndarray:
    """Return rows whose inner products are their correlations."""
    return unit_rows(shares - shares.mean(axis=1, keepdims=True))


def nearest_larger(shares: ndarray) -> ndarray:
    """Return the component that each correlates with best, among those whose shares vary more.

    So the doubt over a line falls on its lesser side. The largest component may take any other.
    """
    variances = shares.var(axis=1)
    is_candidate = variances > variances[:, None]
    is_candidate[~is_candidate.any(axis=1)] = True
    np.fill_diagonal(is_candidate, False)
    rows = _standardised(shares)
    return np.where(is_candidate, rows @ rows.T, -2).argmax(axis=1)


def _with_contrasts(shares: ndarray, nearest: ndarray) -> tuple[ndarray, ndarray]:
    """Standardise each share, also less its regression on the sum of it and its `nearest`."""
    own = _standardised(shares)
    pairs = _standardised((shares + shares[nearest]).round(12))  # the only two sum to exactly 1
    return own, unit_rows(own - (own * pairs).sum(axis=1, keepdims=True) * pairs)


def agreement(shares: ndarray, of_parts: ndarray, is_unseen: ndarray) -> ndarray:
    """Return each component's mean correlation with its like in the parts, in share and contrast.

    `shares` are k × samples. `of_parts` are splits × parts × rank × samples, and `is_unseen`, as
    splits × parts × samples, says which part of each split did not see a sample.
    """
    if len(shares) == 1:
        return np.ones(1)
    nearest = nearest_larger(shares)
    variances = shares.var(axis=1)
    is_largest = variances == variances.max()
    ours, our_contrasts = _with_contrasts(shares, nearest)
    found = []
    for split in zip(of_parts, is_unseen, strict=True):
        theirs = np.zeros_like(shares)
        for of_part, unseen in zip(*split, strict=True):
            # Each of the part's components joins the one of ours that it correlates with best.
            joins = (ours @ of_part.T).argmax(axis=0) == np.arange(len(shares))[:, None]
            theirs += joins @ of_part * unseen
        theirs, their_contrasts = _with_contrasts(theirs, nearest)
        in_share = (ours * theirs).sum(axis=1)
        in_contrast = (our_contrasts * their_contrasts).sum(axis=1)
        found += [in_share, np.where(is_largest, in_share, in_contrast)]
    return np.mean(found, axis=0).clip(-1, 1)


def _scored(A: Matrix, Wt: ndarray, method: str) -> tuple[ndarray, ndarray]:
    """Return Wᵀ with each row weighed by its total score, and the samples' shares."""
    Wt = Wt * reciprocal(Wt.sum(axis=1, dtype=float))[:, None]
    H = solver_class(method).loss.refit(A, Wt, rough=True).astype(float)
    return Wt * H.sum(axis=1, keepdims=True), H * reciprocal(H.sum(axis=0))


@dataclass(frozen=True)
class Overfit(Stored):
    """The fits by `hals` or `kl`, and the order in which the whole fit's components merge.

    `sets[k - 1, :k]` adds up the rows of `Wt` into k components, and `agreements[k - 1, :k]` judges
    those by the shares `of_parts`. `errors` are those of `held_out_errors`.
    """

    FORMAT = "overfit"

    method: str
    errors: ndarray
    Wt: ndarray
    of_parts: ndarray
    is_unseen: ndarray
    sets: ndarray
    agreements: ndarray

    @classmethod
    def fit(
        cls, values: Values, rank: int, method: str, seed: int, errors: ndarray, threads: int
    ) -> Self:
        """Make the fits, and merge the least agreeing component into its nearest, down to one."""
        A = Matrix.quickest(values)
        rough = A.at_unit_norm().values
        is_unseen = unseen_by_parts(A.shape[1], seed)
        seen = [slice(None), *~is_unseen.reshape(-1, A.shape[1])]

        def fit_one(number: int) -> tuple[ndarray, ndarray]:
            part = Matrix.from_values(rough[:, seen[number]])
            k = min(rank, *part.shape)
            fit, _ = fit_once(part, Fitting("hals", tol=1e-4, seed=seed), k, number, init="nndsvd")
            if method == "kl":
                fit, _ = fit_once(part, Fitting("kl", tol=1e-5), k, init=lifted(fit))
            return _scored(A, np.pad(fit.W.T.astype(float), [(0, rank - k), (0, 0)]), method)

        (Wt, shares), *parts = in_order(fit_one, range(len(seen)), threads)
        of_parts = np.reshape([each for _, each in parts], (*is_unseen.shape[:2], rank, -1))
        sets, agreements = np.zeros((rank, rank, rank), bool), np.zeros((rank, rank))
        members = np.eye(rank, dtype=bool)
        for k in range(rank, 0, -1):
            sets[k - 1, :k] = members
            agreements[k - 1, :k] = agreement(members @ shares, of_parts, is_unseen)
            worst = agreements[k - 1, :k].argmin()
            members[nearest_larger(members @ shares)[worst]] |= members[worst]
            members = np.delete(members, worst, axis=0)
        return cls(method, errors, Wt, of_parts, is_unseen, sets, agreements)

    @property
    def rank(self) -> int:
        """The number of components that the merging starts from."""
        return len(self.Wt)

    def merged(self, k: int) -> tuple[ndarray, ndarray]:
        """Return the Wᵀ of k merged components, and their agreement."""
        return self.sets[k - 1, :k] @ self.Wt, self.agreements[k - 1, :k]

    def agreement_of(self, values: Values, Wt: ndarray) -> ndarray:
        """Return the agreement of any components. `values` are those that were fitted."""
        _, shares = _scored(Matrix.from_values(values), Wt, self.method)
        return agreement(shares, self.of_parts, self.is_unseen)
