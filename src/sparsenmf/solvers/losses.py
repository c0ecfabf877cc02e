"""The losses: how far WH is from A, and the best H for a given W."""

from abc import ABC, abstractmethod

import numpy as np
from numpy import ndarray
from scipy import sparse

from sparsenmf.solvers.factors import aligned_zeros, gram, lanes
from sparsenmf.solvers.kernels import column_scores, columns
from sparsenmf.solvers.least_squares import nnls
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import Span, in_order, spans

_DIVERGENCE_ROUNDS = 500
_LEAST_OF_A_FEATURE = 0.05  # of its mean weight in the components


class Loss(ABC):
    """A measure of how far WH is from A, with the solves that minimise it."""

    @abstractmethod
    def value(self, A: Matrix, Wt: ndarray, H: ndarray) -> float:
        """Return how far WH is from A."""

    @abstractmethod
    def scale(self, A: Matrix) -> float:
        """Return the size of the terms whose difference is the value."""

    @abstractmethod
    def refit(self, A: Matrix, Wt: ndarray, rough: bool = False) -> ndarray:
        """Return the best H, each column on its own. Pass `A.T` and H to get Wt.

        `rough` allows an iterative solution to stop early.
        """

    @abstractmethod
    def sums_for_basis(self, A: Matrix, Wt: ndarray, H: ndarray) -> ndarray:
        """Return what some of the columns add to the next Wᵀ."""

    @abstractmethod
    def basis_from(self, sums: ndarray, gram: ndarray, totals: ndarray) -> ndarray:
        """Return the next Wᵀ from `sums_for_basis`, HHᵀ and H's row sums over all the columns."""

    def prediction_error(self, A: Matrix, Wt: ndarray, H: ndarray) -> float:
        """Return the value on entries that the factors have not seen."""
        return self.value(A, Wt, H)


class Frobenius(Loss):
    """The sum of squared errors."""

    def value(self, A: Matrix, Wt: ndarray, H: ndarray) -> float:
        """Return ‖A − WH‖²."""
        return A.squared_error(Wt, H)

    def scale(self, A: Matrix) -> float:
        """Return ‖A‖²."""
        return A.squared_norm

    def refit(self, A: Matrix, Wt: ndarray, rough: bool = False) -> ndarray:
        """Return the exact non-negative least-squares H."""
        Wt = np.ascontiguousarray(Wt, A.dtype)
        return nnls(gram(Wt), A.project(Wt), threads=A.threads)

    def sums_for_basis(self, A: Matrix, Wt: ndarray, H: ndarray) -> ndarray:
        """Return HAᵀ."""
        return A.T.project(H)

    def basis_from(self, sums: ndarray, gram: ndarray, totals: ndarray) -> ndarray:
        """Solve for Wᵀ by non-negative least squares."""
        return nnls(gram, sums)


class Divergence(Loss):
    """The generalised Kullback–Leibler divergence."""

    def value(self, A: Matrix, Wt: ndarray, H: ndarray) -> float:
        """Return the divergence of WH from A."""
        return A.divergence(Wt, H)

    def scale(self, A: Matrix) -> float:
        """Return the sum of A's entries."""
        return A.storage.total

    def refit(self, A: Matrix, Wt: ndarray, rough: bool = False) -> ndarray:
        """Return H by multiplicative updates from a flat start."""
        start = np.ones((len(Wt), A.shape[1]), A.dtype)
        return self.refit_from(A, Wt, start, rough)

    def refit_from(
        self,
        A: Matrix,
        Wt: ndarray,
        H: ndarray,
        rough: bool,
        rounds: int = _DIVERGENCE_ROUNDS,
        dtype: type = float,
    ) -> ndarray:
        """Improve H, whose zeros stay, by at most so many rounds of ten updates in `dtype`."""
        sizes = Wt.sum(axis=1, dtype=float)
        divisors = np.where(sizes > 0, sizes, 1)
        W: ndarray = np.ascontiguousarray(Wt.T / divisors, dtype)
        Ht: ndarray = np.ascontiguousarray(H.T * sizes, dtype)
        limits = rounds, 1e-3 if rough else 1e-6, float(np.finfo(dtype).tiny) ** 0.5
        width = lanes(W, 2)

        def block(span: Span) -> None:
            S = sparse.csc_array(A.values[:, slice(*span)], dtype=float)
            parts = S.indptr.astype(np.intp), S.indices.astype(np.int32, copy=False), S.data
            vectors = np.diff(S.indptr).max(initial=0) // len(width) + 1
            rows = aligned_zeros((len(H) + 2, vectors * len(width)), dtype)
            column_scores.improve(parts, W, Ht[slice(*span)], rows, limits, width)

        in_order(block, spans(len(Ht), len(H) * A.storage.entries.size), A.threads)
        return np.ascontiguousarray((Ht / divisors).T, A.dtype)

    def sums_for_basis(self, A: Matrix, Wt: ndarray, H: ndarray) -> ndarray:
        """Return the numerator of the multiplicative update of Wᵀ."""
        # An entry that earlier columns left at zero would take many updates to grow.
        sums = Wt.sum(axis=1, keepdims=True) + np.finfo(float).tiny
        Wt = np.maximum(Wt, sums * (_LEAST_OF_A_FEATURE * (Wt / sums).mean(axis=0) + 1e-12))
        return Wt * A.T.project(H, Wt)

    def basis_from(self, sums: ndarray, gram: ndarray, totals: ndarray) -> ndarray:
        """Finish the multiplicative update of Wᵀ."""
        return sums / np.where(totals > 0, totals, 1)[:, None]

    def prediction_error(self, A: Matrix, Wt: ndarray, H: ndarray) -> float:
        """Return the divergence, with a floor under the prediction."""
        # A faint flat component, since one predicted zero would make the divergence infinite.
        floor = 1e-3 * A.storage.total / (A.shape[0] * A.shape[1])
        Wt = np.vstack([Wt, np.full_like(Wt[:1], np.sqrt(floor))])
        H = np.vstack([H, np.full_like(H[:1], np.sqrt(floor))])
        return A.divergence(Wt, H)


FROBENIUS = Frobenius()
DIVERGENCE = Divergence()


def divergence_step(A: Matrix, fixed: ndarray, X: ndarray, weight: float = 0.0) -> None:
    """Apply Lee and Seung's KL update to X in A ≈ fixedᵀ·X, with an L1 weight on X."""
    columns.rescale(X, A.project(fixed, X), fixed, float(weight), lanes(X, 4))
