"""Kim and Park's alternating non-negative least squares: SNMF/R, SNMF/L and plain ANLS."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.base import Solver, State
from sparsenmf.solvers.factors import gram, inner, scale_to_unit_length
from sparsenmf.solvers.least_squares import nnls, nnls_within
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options

_REVIVALS_A_COMPONENT = 3


def _unshrunk(A: Matrix, fixed: ndarray, weight: float) -> ndarray:
    """Return the other factor, with the penalty's zeros but without its shrinkage."""
    fixed = np.ascontiguousarray(fixed, A.dtype)
    square = gram(fixed)
    projected = A.project(fixed)
    lengths = np.sqrt(square.diagonal())
    X = nnls(square + weight * np.outer(lengths, lengths), projected, threads=A.threads)
    return nnls_within(square, projected, X > 0, A.threads) if weight else X


def _weight_at_unit_length(options: Options, name: str, default: float) -> float:
    """Return the penalty's weight, or 0 with `eta`, where the other factor has no fixed scale."""
    return float(options.get(name, default)) if options.get("eta") is None else 0.0


class _Alternation(Solver):
    """A fit of A ≈ freeᵀ·sparse, with weight · (the column's sum)² on each column of `sparse`."""

    def set_up(self, weight: float, eta: float | str | None) -> None:
        """Take the penalty's weight, and the journal version's `eta` if it is given."""
        self.weight = weight
        self.ridge = (
            None if eta is None else float(self.A.storage.largest if eta == "max" else eta) ** 2
        )
        self.revivals_left = _REVIVALS_A_COMPONENT * len(self.H)
        self.projected: ndarray | None = None

    def alternate(self, A: Matrix, free: ndarray, sparse: ndarray) -> tuple[ndarray, ndarray]:
        """Solve exactly for each factor in turn, and return both."""
        if self.ridge is None:
            free = nnls(gram(sparse), A.T.project(sparse), free, A.threads)
            lengths = scale_to_unit_length(free)
            if not lengths.all():
                self._revive(A, free, lengths)
            return free, self._solve_sparse(A, free, sparse)
        # The journal's form starts from the other factor, and has a ridge in place of the scaling.
        if self.iteration == 0:
            scale_to_unit_length(free)
        sparse = self._solve_sparse(A, free, sparse)
        self.projected = None
        ridged = gram(sparse) + self.ridge * np.eye(len(free))
        return nnls(ridged, A.T.project(sparse), free, A.threads), sparse

    def _solve_sparse(self, A: Matrix, free: ndarray, sparse: ndarray) -> ndarray:
        # The paper's extra row of √weight adds the weight to every entry of the Gram matrix.
        self.projected = A.project(free)
        return nnls(gram(free) + self.weight, self.projected, sparse, A.threads)

    def _revive(self, A: Matrix, free: ndarray, lengths: ndarray) -> None:
        """Offer a dead component a column of A; the next solve is free to ignore it."""
        for q in np.flatnonzero(lengths == 0)[: self.revivals_left]:
            picker = np.zeros((1, A.shape[1]), A.dtype)
            picker[0, self.rng.integers(A.shape[1])] = 1
            column = A.T.project(picker)
            scale_to_unit_length(column)
            free[q] = column[0]
            self.revivals_left -= 1

    def penalised_error(self, A: Matrix, free: ndarray, sparse: ndarray) -> float:
        """Return the squared error with the penalties."""
        sums = sparse.sum(axis=0, keepdims=True)
        ridge = self.ridge * inner(free, free) if self.ridge else 0.0
        error = A.squared_error(free, sparse, self.projected)
        return error + self.weight * inner(sums, sums) + ridge

    def step(self) -> None:
        """Solve for W, and then for a sparse H."""
        self.Wt, self.H = self.alternate(self.A, self.Wt, self.H)

    def objective(self) -> float:
        """Return the penalised error."""
        return self.penalised_error(self.A, self.Wt, self.H)


@dataclass
class Anls(_Alternation):
    """Alternating non-negative least squares without a penalty."""

    def start(self) -> None:
        """Set up with a weight of zero."""
        self.set_up(0.0, None)


@dataclass
class SnmfR(_Alternation):
    """SNMF/R, whose weight `beta` makes H sparse."""

    beta: float = 0.01
    eta: float | str | None = None

    def start(self) -> None:
        """Set up with the weight on H."""
        self.set_up(self.beta, self.eta)

    @classmethod
    def calibrate(cls, A: Matrix, Wt: ndarray, options: Options) -> State:
        """Remember the weight, for W's columns at unit length."""
        return {"beta": _weight_at_unit_length(options, "beta", cls.beta)}

    @classmethod
    def score(cls, A: Matrix, Wt: ndarray, state: State, rough: bool) -> ndarray:
        """Return H with the penalty's zeros, but without its shrinkage."""
        return _unshrunk(A, Wt, state["beta"])


@dataclass
class SnmfL(_Alternation):
    """SNMF/L, whose weight `alpha` makes W sparse. It is SNMF/R on Aᵀ."""

    shapes_basis = True
    alpha: float = 0.01
    eta: float | str | None = None

    def start(self) -> None:
        """Set up with the weight on W."""
        self.set_up(self.alpha, self.eta)

    def step(self) -> None:
        """Solve for H, and then for a sparse W."""
        self.H, self.Wt = self.alternate(self.A.T, self.H, self.Wt)

    def objective(self) -> float:
        """Return the penalised error."""
        return self.penalised_error(self.A.T, self.H, self.Wt)

    @classmethod
    def extend(cls, A: Matrix, H: ndarray, options: Options) -> ndarray:
        """Return Wᵀ with the penalty's zeros, but without its shrinkage."""
        return _unshrunk(A.T, H, _weight_at_unit_length(options, "alpha", cls.alpha))
