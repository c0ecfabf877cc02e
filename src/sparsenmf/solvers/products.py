"""The kernels' products over a whole stored matrix, in blocks that threads share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import reduce
from operator import iadd
from typing import Any, TypeVar

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.factors import CACHE_LINE, aligned_zeros, inner, lanes
from sparsenmf.solvers.kernels import columns, dense, dense_ratio, dense_ratio_thin, sparse
from sparsenmf.solvers.kernels.jit import Kernel
from sparsenmf.solvers.kernels.simd import Lanes
from sparsenmf.solvers.parallel import Span, in_order, spans

Sum = TypeVar("Sum", ndarray, float)
_WORK_PER_ENTRY = 4


class Products(ABC):
    """A matrix S (r × c) whose rows lie together. F is k × r, and G is k × c."""

    def __init__(self, values: Any, entries: ndarray, threads: int) -> None:
        self.values, self.entries = values, entries.reshape(1, -1)
        self.spans = spans(values.shape[0], _WORK_PER_ENTRY * entries.size)
        self.tiny = entries.dtype.type(1e-150 if entries.itemsize == 8 else 1e-20)
        moments = in_order(
            lambda span: columns.moments(self.entries, span, lanes(entries, 4)),
            spans(entries.size, entries.size),
            threads,
        )
        negative, largest, sums, squares = zip(*moments, strict=True)
        self.has_negatives, self.largest = any(negative), max(largest)
        self.total, self.squared_norm = sum(sums), sum(squares)

    def _sum_blocks(self, task: Callable[[Span], Sum], threads: int) -> Sum:
        return reduce(iadd, in_order(task, self.spans, threads))

    @abstractmethod
    def combine(self, F: ndarray, G: ndarray | None, threads: int) -> ndarray:
        """Return F·S, or F·(S / FᵀG) where G is given."""

    @abstractmethod
    def dots(self, G: ndarray, F: ndarray | None, threads: int) -> ndarray:
        """Return G·Sᵀ, or G·(S / FᵀG)ᵀ where F is given."""

    @abstractmethod
    def log_ratio(self, F: ndarray, G: ndarray, threads: int) -> float:
        """Return Σ S ∘ log(S / FᵀG)."""


class DenseProducts(Products):
    """The products of a dense matrix."""

    def combine(self, F: ndarray, G: ndarray | None, threads: int) -> ndarray:
        """Return F·S or F·(S / FᵀG), as a sum over blocks of rows."""
        S = self.values

        def block(span: Span) -> ndarray:
            out = np.zeros((len(F), S.shape[1]), S.dtype)
            if G is None:
                dense.combine(F, S, out, *span, lanes(S, dense.COMBINE_REGISTERS))
            elif len(F) <= dense_ratio_thin.MOST_COMPONENTS:
                width = lanes(S, dense_ratio_thin.COMBINE_REGISTERS)
                dense_ratio_thin.combine((F, G, S, self.tiny), out, *span, width, (0,) * len(F))
            else:
                dense_ratio.combine((F, G, S, self.tiny), out, *span, lanes(S, 4))
            return out

        return self._sum_blocks(block, threads)

    def dots(self, G: ndarray, F: ndarray | None, threads: int) -> ndarray:
        """Return G·Sᵀ or G·(S / FᵀG)ᵀ, of which each block of rows fills its own columns."""
        S = self.values
        out = np.zeros((len(G), len(S)), S.dtype)

        def block(span: Span) -> None:
            if F is None:
                dense.dots(G, S, out, *span, lanes(S, 1))
            elif len(G) <= dense_ratio_thin.MOST_COMPONENTS:
                dense_ratio_thin.dots((F, G, S, self.tiny), out, *span, lanes(S, 1), (0,) * len(G))
            else:
                sums = aligned_zeros((len(G), 2 * len(lanes(S, 2))), S.dtype)
                dense_ratio.dots((F, G, S, self.tiny), out, sums, *span, lanes(S, 2))

        in_order(block, self.spans, threads)
        return out

    def log_ratio(self, F: ndarray, G: ndarray, threads: int) -> float:
        """Return Σ S ∘ log(S / FᵀG), forming only a few rows of FᵀG at a time."""
        rows_at_once = max(1, 100_000 // G.shape[1])

        def block(span: Span) -> float:
            result = 0.0
            for top in range(*span, rows_at_once):
                rows = slice(top, min(top + rows_at_once, span[1]))
                S = self.values[rows]
                model = np.full_like(S, self.tiny)
                dense.combine(
                    F[:, rows].T.copy(), G, model, 0, len(G), lanes(S, dense.COMBINE_REGISTERS)
                )
                result += inner(S, np.log(np.maximum(S, self.tiny) / model))
            return result

        return self._sum_blocks(block, threads)


class SparseProducts(Products):
    """The products of a matrix in compressed rows."""

    @property
    def parts(self) -> tuple[ndarray, ndarray, ndarray]:
        """The matrix as the kernels take it."""
        return self.values.indptr, self.values.indices, self.entries[0]

    def _lanes(self, k: int) -> Lanes:
        """Return the padded width for rank k. Ranks that share it share a compiled kernel."""
        # A row that ends within a cache line makes the next row's load wait for its store.
        unit = 4 if k <= 4 else 8 if k <= 8 else CACHE_LINE // self.entries.itemsize
        return (0,) * (-(-k // unit) * unit)

    def _blank(self, length: int, k: int) -> ndarray:
        return aligned_zeros((length, len(self._lanes(k))), self.entries.dtype)

    def _padded(self, X: ndarray, threads: int) -> ndarray:
        out = self._blank(X.shape[1], len(X))

        def block(span: Span) -> None:
            out[slice(*span), : len(X)] = X[:, slice(*span)].T

        in_order(block, spans(X.shape[1], 16 * X.size), threads)
        return out

    def _problem(self, F: ndarray, G: ndarray, threads: int) -> sparse.Ratio:
        return self._padded(F, threads), self._padded(G, threads), self.parts, self.tiny

    def _call(
        self,
        kernels: tuple[Kernel, Kernel],
        X: ndarray,
        model: tuple[ndarray, ndarray] | None,
        threads: int,
    ) -> Callable[..., None]:
        """Bind the plain kernel to X, or the ratio's kernel to any `model` (F, G)."""
        (plain, ratio), width = kernels, self._lanes(len(X))
        if model is None:
            padded = self._padded(X, threads)
            return lambda out, span: plain(padded, self.parts, out, *span, width)
        problem = self._problem(model[0], model[1], threads)
        return lambda out, span: ratio(problem, out, *span, width)

    def combine(self, F: ndarray, G: ndarray | None, threads: int) -> ndarray:
        """Return F·S or F·(S / FᵀG), as a sum over blocks of rows."""
        call = self._call(
            (sparse.combine, sparse.ratio_combine), F, None if G is None else (F, G), threads
        )

        def block(span: Span) -> ndarray:
            out = self._blank(self.values.shape[1], len(F))
            call(out, span)
            return out

        return self._sum_blocks(block, threads)[:, : len(F)].T.copy()

    def dots(self, G: ndarray, F: ndarray | None, threads: int) -> ndarray:
        """Return G·Sᵀ or G·(S / FᵀG)ᵀ, of which each block of rows fills its own columns."""
        call = self._call(
            (sparse.dots, sparse.ratio_dots), G, None if F is None else (F, G), threads
        )
        padded = self._blank(self.values.shape[0], len(G))
        out = np.empty((len(G), len(padded)), padded.dtype)

        def block(span: Span) -> None:
            call(padded, span)
            out[:, slice(*span)] = padded[slice(*span), : len(G)].T

        in_order(block, self.spans, threads)
        return out

    def log_ratio(self, F: ndarray, G: ndarray, threads: int) -> float:
        """Return Σ S ∘ log(S / FᵀG) over the non-zeros."""
        problem, width = self._problem(F, G, threads), self._lanes(len(F))
        return self._sum_blocks(lambda span: sparse.log_ratio(problem, *span, width), threads)
