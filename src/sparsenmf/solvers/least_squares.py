"""Non-negative least squares for many columns at once, stated by G = CᵀC and B = CᵀA."""

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.factors import aligned_zeros, lanes
from sparsenmf.solvers.kernels import columns
from sparsenmf.solvers.kernels.nnls import (
    SCRATCH_VECTORS,
    WIDTH,
    active_set,
    equilibrate,
    pivot,
    scratch_rows,
)
from sparsenmf.solvers.parallel import Span, in_order, spans

_EXCLUDED = -1e200  # a target so low that its variable never enters


def nnls(gram: ndarray, B: ndarray, start: ndarray | None = None, threads: int = 1) -> ndarray:
    """Return the exact minimiser of ½xᵀGx − bᵀx, x ≥ 0, for every column b of B.

    `start` only suggests the supports, and may be overwritten. G may be singular.
    """
    k, count = B.shape
    X = np.ones((k, count)) if start is None else np.ascontiguousarray(start, np.float64)
    unit_gram, scale, unsolved = np.empty((k, k)), np.empty(k), np.zeros((1, count))
    equilibrate(np.ascontiguousarray(gram, np.float64), unit_gram, scale)
    problem = (unit_gram, scale, np.ascontiguousarray(B, np.float64))

    def block(span: Span) -> None:
        scratch = aligned_zeros((scratch_rows(k), WIDTH), np.float64)
        if pivot(problem, X, unsolved, scratch, span):
            left_over = span[0] + np.flatnonzero(unsolved[0, slice(*span)])
            scratch = np.zeros((SCRATCH_VECTORS + k, k))
            active_set(problem, X, left_over, np.zeros(k, np.intp), scratch)

    in_order(block, spans(count, count * k**3), threads)
    return X.astype(B.dtype, copy=False)


def nnls_within(gram: ndarray, B: ndarray, allowed: ndarray, threads: int = 1) -> ndarray:
    """Solve as `nnls` does, with the entries outside the mask `allowed` held at zero."""
    targets = np.where(allowed, B, np.float64(_EXCLUDED))
    start = np.broadcast_to(allowed, B.shape).astype(np.float64, order="C")
    return nnls(gram, targets, start, threads).astype(B.dtype, copy=False)


def descend(gram: ndarray, B: ndarray, X: ndarray, cycles: int, threads: int = 1) -> None:
    """Move X towards the solution of `nnls`, in place, by cycles of coordinate descent."""
    k, count = B.shape
    problem, width = (gram.astype(X.dtype), B, cycles), lanes(X, 8)

    def block(span: Span) -> None:
        columns.descend(problem, X, aligned_zeros((k, len(width)), X.dtype), span, width)

    in_order(block, spans(count, count * k * k * cycles), threads)
