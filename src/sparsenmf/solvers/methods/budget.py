"""NMF with a limit on the share of non-zeros in H, under one budget for all the samples.

The best H for a given W follows Nadisic et al. (2022).
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numpy import ndarray

from sparsenmf.errors import InputError
from sparsenmf.solvers.base import Solver, State
from sparsenmf.solvers.factors import gram, multiply, scale_to_unit_length
from sparsenmf.solvers.least_squares import nnls, nnls_within
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.methods.hals import Hals
from sparsenmf.solvers.registry import Options
from sparsenmf.solvers.validation import number

_EXHAUSTIVE_UP_TO = 5  # 31 supports
_PLAIN_ITERATIONS = 60
_SHRINK = 0.9  # a gentle descent lets W follow; a sudden one strands it


@cache
def _supports_of_size(k: int, size: int) -> ndarray:
    return np.array([np.isin(range(k), members) for members in combinations(range(k), size)])


class _BestSupports:
    """For each column and number of non-zeros, the support that removes the most error."""

    def __init__(self, gram: ndarray, B: ndarray) -> None:
        k, n = B.shape
        self.gram = gram
        self.B = B
        self.gains = np.zeros((k + 1, n))
        self.supports = np.zeros((k + 1, n, k), bool)

    def offer(self, X: ndarray) -> None:
        """Keep X's supports where they gain more. X is a least-squares solution on each of them."""
        gains, sizes = (X * self.B).sum(axis=0), (X > 0).sum(axis=0)
        better = np.flatnonzero(gains > self.gains[sizes, np.arange(len(sizes))])
        self.gains[sizes[better], better] = gains[better]
        self.supports[sizes[better], better] = X.T[better] > 0

    def try_every_support(self) -> None:
        """Solve all the supports of each size side by side, as further columns."""
        k, n = self.B.shape
        for size in range(1, k + 1):
            masks = _supports_of_size(k, size)
            B = np.tile(self.B, len(masks))
            X = nnls_within(self.gram, B, masks.T.repeat(n, axis=1))
            # A solution with a zero on its support was met at a smaller size.
            gains = (np.einsum("qj,qj->j", X, B) * ((X > 0).sum(axis=0) == size)).reshape(-1, n)
            self.gains[size] = gains.max(axis=0)
            self.supports[size] = masks[gains.argmax(axis=0)] & (self.gains[size] > 0)[:, None]

    def search(self, budget: int | None = None) -> None:
        """Find the best supports.

        Without a budget, what a column gets does not depend on others.
        """
        if len(self.B) <= _EXHAUSTIVE_UP_TO:
            self.try_every_support()
        else:
            self.grow_greedily(budget or self.B.size)

    def solution(self, sizes: ndarray) -> ndarray:
        """Return H with each column on its best support of the given size."""
        return nnls_within(self.gram, self.B, self.supports[sizes, np.arange(len(sizes))].T)

    def grow_greedily(self, budget: int) -> None:
        """Add each column's steepest component, until the gains are too small to be bought."""
        k, n = self.B.shape
        lengths = np.sqrt(np.maximum(self.gram.diagonal(), 1e-300))[:, None]
        X, bought = np.zeros_like(self.B), np.zeros(0)
        for _ in range(k):
            descent = np.where(X > 0, -np.inf, (self.B - multiply(self.gram, X)) / lengths)
            allowed, before = X > 0, (X * self.B).sum(axis=0)
            allowed[descent.argmax(axis=0), np.arange(n)] = True
            X = nnls_within(self.gram, self.B, allowed)
            self.offer(X)
            added = (X * self.B).sum(axis=0) - before
            bought = np.sort(np.concatenate([bought, added]))[-budget:]
            if added.max() <= (bought[0] / 2 if len(bought) == budget else 0):
                break


def _marginal_gains(gains: ndarray) -> ndarray:
    """Return the slopes of each column's concave envelope, so that sizes are bought in order."""
    count, n = gains.shape
    gains = np.maximum.accumulate(gains, axis=0)
    slopes = np.empty((count - 1, n))
    envelope = gains[0].copy()
    for size in range(count - 1):
        reach = (gains[size + 1 :] - envelope) / np.arange(1, count - size)[:, None]
        slopes[size] = reach.max(axis=0)
        envelope += slopes[size]
    return slopes


def allocate(gains: ndarray, budget: int) -> ndarray:
    """Choose each column's size from its gains, buying the best gain per entry first."""
    n = gains.shape[1]
    slopes = _marginal_gains(gains).ravel()
    chosen = np.argsort(-slopes, kind="stable")[:budget]
    return np.bincount(chosen[slopes[chosen] > 0] % n, minlength=n)


def entry_charge(gram: ndarray, B: ndarray, budget: int) -> float:
    """Return the gain to ask of each non-zero, so that `pay_for_entries` keeps to the budget."""
    best = _BestSupports(gram, B.astype(np.float64, copy=False))
    best.search()
    slopes = np.sort(_marginal_gains(best.gains).ravel())[::-1]
    if budget >= len(slopes) or slopes[budget] <= 0:
        return 0.0
    # Midway between two gains, so that rounding cannot tip a sample over.
    too_dear = slopes[budget] * (1 + 1e-6)
    bought = slopes[slopes > too_dear]
    return float((too_dear + bought[-1]) / 2 if len(bought) else too_dear)


def pay_for_entries(gram: ndarray, B: ndarray, charge: float) -> ndarray:
    """Return H in which each column has the support that gains most, less `charge` an entry."""
    best = _BestSupports(gram, B.astype(np.float64, copy=False))
    best.search()
    profits = best.gains - charge * np.arange(len(best.gains))[:, None]
    return best.solution(profits.argmax(axis=0)).astype(B.dtype, copy=False)


def spend(gram: ndarray, B: ndarray, budget: int, current: ndarray | None = None) -> ndarray:
    """Return H with at most `budget` non-zeros, and no worse than on a `current` one that fits."""
    dtype, B = B.dtype, B.astype(np.float64, copy=False)
    best = _BestSupports(gram, B)
    best.search(budget)
    candidates = [] if current is None else [nnls_within(gram, B, current)]
    for candidate in candidates:
        best.offer(candidate)
    within = np.arange(len(best.gains))[:, None] <= allocate(best.gains, budget)
    sizes = (best.gains * within).argmax(axis=0)
    candidates.append(best.solution(sizes))
    affordable = [X for X in candidates if np.count_nonzero(X) <= budget]
    return max(affordable, key=lambda X: (X * B).sum()).astype(dtype, copy=False)


def budget_of(share: float, entries: int) -> int:
    """Return the most non-zeros whose share does not exceed `share`."""
    budget = round(share * entries)
    budget -= budget / entries > share
    if budget < 1:
        raise InputError(f"nonzero={share:g} leaves H no entry: use at least {1 / entries:.3g}.")
    return budget


@dataclass
class Budget(Solver):
    """Least squares in which at most the share `nonzero` of H is above zero."""

    nonzero: float = 0.5

    test_interval = 1

    def start(self) -> None:
        """Make a plain fit, and lower its non-zeros to the budget."""
        target = budget_of(number("nonzero", self.nonzero, 1), self.H.size)
        plain = Hals(self.A, self.Wt, self.H, self.rng)
        for plain.iteration in range(_PLAIN_ITERATIONS):
            plain.step()
        self.Wt, self.H = plain.Wt, plain.H
        self.move_to(target)

    def move_to(self, target: int) -> None:
        """Change the budget, lowering it by degrees."""
        self.budget = max(target, int(np.count_nonzero(self.H)))
        while self.budget > target:
            self.budget = max(target, int(self.budget * _SHRINK))
            self.step()

    def step(self) -> None:
        """Solve for W, and then spend the budget on H."""
        Wt = nnls(gram(self.H), self.A.T.project(self.H), self.Wt.copy(), self.A.threads)
        # A component without samples keeps its direction, and may win some back.
        self.Wt = np.where(Wt.any(axis=1, keepdims=True), Wt, self.Wt)
        scale_to_unit_length(self.Wt)
        self.projected = self.A.project(self.Wt)
        self.H = spend(gram(self.Wt), self.projected, self.budget, self.H > 0)

    def objective(self) -> float:
        """Return the squared error, from the last step's product."""
        return self.A.squared_error(self.Wt, self.H, self.projected)

    @classmethod
    def calibrate(cls, A: Matrix, Wt: ndarray, options: Options) -> State:
        """Find what an entry had to gain to be bought, since the samples share the budget."""
        Wt = np.ascontiguousarray(Wt, A.dtype)
        budget = budget_of(options.get("nonzero", cls.nonzero), len(Wt) * A.shape[1])
        return {"charge": entry_charge(gram(Wt), A.project(Wt), budget)}

    @classmethod
    def score(cls, A: Matrix, Wt: ndarray, state: State, rough: bool) -> ndarray:
        """Give each sample the entries that gain more than the remembered charge."""
        Wt = np.ascontiguousarray(Wt, A.dtype)
        return pay_for_entries(gram(Wt), A.project(Wt), state["charge"])
