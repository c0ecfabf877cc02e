"""The data matrix as the solvers see it: a few products, the same for dense and sparse."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.arrays import Values, is_sparse
from sparsenmf.solvers.factors import gram, inner
from sparsenmf.solvers.products import DenseProducts, Products, SparseProducts

_LONG_ENOUGH = 256  # shorter rows waste the vector units, and are worth a transposed copy
_DENSE_FROM = 0.4  # the share of non-zeros from which the dense products are the faster


@dataclass(frozen=True)
class Matrix:
    """The matrix A (m × n), for factors Wt (k × m) and H (k × n).

    `A.T` gives the products for W.
    """

    storage: Products
    transposed: bool
    threads: int = 1

    @classmethod
    def from_values(cls, values: Values, threads: int = 1) -> "Matrix":
        """Wrap a float array, or a CSR or CSC matrix without duplicates. Nothing is checked."""
        if isinstance(values, ndarray):
            transposed = values.shape[1] < min(_LONG_ENOUGH, values.shape[0])
            stored = np.ascontiguousarray(values.T if transposed else values)
            return cls(DenseProducts(stored, stored, threads), transposed, threads)
        transposed = values.format == "csc"
        stored = values.T if transposed else values
        return cls(
            SparseProducts(stored, np.ascontiguousarray(stored.data), threads), transposed, threads
        )

    @classmethod
    def quickest(cls, values: Values) -> "Matrix":
        """Wrap a surveyed part of the data, as a dense copy where that multiplies faster."""
        if is_sparse(values) and values.nnz > _DENSE_FROM * np.prod(values.shape):
            values = values.toarray(order="C")
        return cls.from_values(values)

    def at_unit_norm(self) -> "Matrix":
        """Return a copy in single precision for rough work, scaled so that nothing overflows."""
        values = self.values
        entries = values.data if is_sparse(values) else values
        scaled = np.divide(entries, np.sqrt(self.squared_norm), out=np.empty_like(entries, "f4"))
        if is_sparse(values):
            scaled = type(values)((scaled, values.indices, values.indptr), values.shape)
        return Matrix.from_values(scaled)

    @cached_property
    def T(self) -> "Matrix":
        """The transpose, which shares the same memory."""
        return replace(self, transposed=not self.transposed)

    @cached_property
    def values(self) -> Values:
        """The array or sparse matrix itself."""
        return self.storage.values.T if self.transposed else self.storage.values

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self.values.shape

    @property
    def dtype(self) -> np.dtype:
        """The type of the entries."""
        return self.storage.entries.dtype

    @property
    def squared_norm(self) -> float:
        """The sum of the squared entries."""
        return self.storage.squared_norm

    @cached_property
    def column_sums(self) -> ndarray:
        """Each column's total."""
        return self.project(np.ones((1, self.shape[0]), self.dtype))[0]

    @cached_property
    def evenness(self) -> float:
        """The median total over the mean, of the columns or of the rows: whichever is lower."""
        totals = (sums[sums > 0] for sums in (self.column_sums, self.T.column_sums))
        return min(1.0, *(float(np.median(each) / each.mean()) for each in totals))

    def project(self, Wt: ndarray, H: ndarray | None = None) -> ndarray:
        """Return WᵀA, or Wᵀ(A / WH) where H is given."""
        product = self.storage.dots if self.transposed else self.storage.combine
        return product(Wt, H, self.threads)

    def squared_error(self, Wt: ndarray, H: ndarray, projected: ndarray | None = None) -> float:
        """Return ‖A − WH‖², without forming WH. `projected` is WᵀA, where it is at hand."""
        cross = inner(self.project(Wt) if projected is None else projected, H)
        return max(0.0, self.squared_norm - 2 * cross + inner(gram(Wt), gram(H)))

    def divergence(self, Wt: ndarray, H: ndarray) -> float:
        """Return the generalised Kullback–Leibler divergence of WH from A."""
        F, G = (H, Wt) if self.transposed else (Wt, H)
        model_total = (Wt.sum(axis=1, dtype=float) * H.sum(axis=1, dtype=float)).sum()
        return self.storage.log_ratio(F, G, self.threads) - self.storage.total + model_total
