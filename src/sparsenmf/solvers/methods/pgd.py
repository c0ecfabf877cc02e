"""SNMF/PGD: Hoyer's projected gradient descent, at a fixed sparseness of H or W."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.base import Solver, State, euclidean_step
from sparsenmf.solvers.factors import (
    gram,
    inner,
    multiply,
    row_lengths,
    scale_to_unit_length,
    unit_rows,
)
from sparsenmf.solvers.kernels.sparseness import project
from sparsenmf.solvers.least_squares import nnls
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options
from sparsenmf.solvers.validation import number

_DEFAULT_SPARSENESS = 0.4
_MAX_HALVINGS = 60
_SCORING_STEPS = 40


def project_to_sparseness(X: ndarray, sparseness: float) -> ndarray:
    """Return the nearest non-negative rows of unit length with the L1 norm √n − s(√n − 1)."""
    root = math.sqrt(X.shape[1])
    projected = np.zeros(X.shape, X.dtype)
    order = np.argsort(-X, axis=1, kind="stable")
    project(np.ascontiguousarray(X), order, root - sparseness * (root - 1), projected)
    return projected


def _clipping_to(H: ndarray, sparseness: float) -> ndarray:
    """Return each row's slope and offset, with which `_descent` gives it that sparseness."""
    clippings = []
    for row, unit in zip(H, project_to_sparseness(H, sparseness), strict=True):
        nearest = unit * max(float((unit * row).sum()), 0)
        kept = unit > 0
        spread = np.ptp(row[kept])
        if spread:
            slope = np.ptp(nearest[kept]) / spread
            clippings.append((slope, nearest.max() - slope * row.max()))
        else:
            clippings.append((1.0, -row[~kept].max(initial=0)))
    return np.array(clippings)


def _descent(A: Matrix, Wt: ndarray, clipping: Callable[[int, ndarray], ndarray]) -> ndarray:
    """Return H for W's columns at unit length, by clipped gradient steps from least squares."""
    Wt = np.ascontiguousarray(unit_rows(Wt), A.dtype)
    square = gram(Wt)
    targets = A.project(Wt).astype(np.float64)
    step_size = 1 / square.sum(axis=1).max()
    H = nnls(square, targets)
    for step in range(_SCORING_STEPS):
        H = H + step_size * (targets - multiply(square, H))
        slopes, offsets = clipping(step, H).T
        H = np.maximum(H * slopes[:, None] + offsets[:, None], 0) * targets.any(axis=0)
    return H


@dataclass
class Pgd(Solver):
    """Projected gradient descent at the sparseness `s_h` of H's rows, or `s_w` of W's columns."""

    shapes_basis = True
    s_h: float | None = None
    s_w: float | None = None

    def start(self) -> None:
        """Project the start to the sparseness that is asked for."""
        if self.s_h is None and self.s_w is None:
            self.s_h = _DEFAULT_SPARSENESS
        self.step_sizes = {"H": 1.0, "Wt": 1.0}
        scale_to_unit_length(self.H)
        if self.s_h is not None:
            self.H = project_to_sparseness(self.H, number("s_h", self.s_h, 1))
        if self.s_w is not None:
            self.Wt = project_to_sparseness(self.Wt, number("s_w", self.s_w, 1))

    def _descend(self, A: Matrix, fixed: ndarray, name: str, sparseness: float) -> ndarray:
        """Take a projected step, halved until the error falls. H's rows keep unit length."""
        X, square = getattr(self, name), gram(fixed)
        gradient = multiply(square, X) - A.project(fixed)
        size = self.step_sizes[name]
        for _ in range(_MAX_HALVINGS):
            moved = X - size * gradient
            trial = project_to_sparseness(moved, sparseness)
            if name == "Wt":  # W carries the scale: take the nearest point on each column's ray
                trial *= np.maximum((trial * moved).sum(axis=1, keepdims=True), 0)
            change = trial - X
            if 2 * inner(gradient, change) + inner(square, gram(change)) < 0:
                self.step_sizes[name] = size * 1.2
                return trial
            size /= 2
        self.step_sizes[name] = 1 / max(np.trace(square), 1e-300)
        return X

    def step(self) -> None:
        """Take a projected step on a constrained factor, and a multiplicative one on a free one."""
        if self.s_h is None:
            euclidean_step(self.A, self.Wt, self.H)
            self.Wt *= scale_to_unit_length(self.H)[:, None]
        else:
            self.H = self._descend(self.A, self.Wt, "H", self.s_h)
        if self.s_w is None:
            euclidean_step(self.A.T, self.H, self.Wt)
        else:
            self.Wt = self._descend(self.A.T, self.H, "Wt", self.s_w)

    @classmethod
    def constrain(cls, Wt: ndarray, options: Options) -> ndarray:
        """Project W's columns to the sparseness `s_w`, if it is given."""
        if options.get("s_w") is None:
            return Wt
        return project_to_sparseness(Wt, options["s_w"]) * row_lengths(Wt)[:, None]

    @classmethod
    def calibrate(cls, A: Matrix, Wt: ndarray, options: Options) -> State:
        """Remember each clipping on the way to H, since sparseness belongs to a whole row of it."""
        sparseness = options.get("s_h")
        if sparseness is None and options.get("s_w") is not None:
            return {}
        if sparseness is None:
            sparseness = _DEFAULT_SPARSENESS
        clippings = []

        def measure(_: int, H: ndarray) -> ndarray:
            clippings.append(_clipping_to(H, sparseness))
            return clippings[-1]

        _descent(A, Wt, measure)
        return {"clippings": np.stack(clippings, axis=1).tolist()}

    @classmethod
    def score(cls, A: Matrix, Wt: ndarray, state: State, rough: bool) -> ndarray:
        """Repeat the remembered clippings for each sample."""
        if not state:
            return cls.loss.refit(A, Wt)
        clippings = np.array(state["clippings"])
        H = _descent(A, Wt, lambda step, _: clippings[:, step])
        lengths = row_lengths(Wt)[:, None]
        return np.divide(H, lengths, out=np.zeros(H.shape, A.dtype), where=lengths > 0)
