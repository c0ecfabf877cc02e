"""Small operations on factors. Both are held k × N, so W is held as its transpose, Wt."""

import math
from functools import cache

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.kernels import columns, dense
from sparsenmf.solvers.kernels.simd import Lanes, lanes_of

CACHE_LINE = 64


@cache
def _lanes(itemsize: int, registers: int) -> Lanes:
    return lanes_of(itemsize, registers)


def lanes(array: ndarray, registers: int) -> Lanes:
    """Return the lanes of a vector of the array's type that fills so many registers."""
    return _lanes(array.itemsize, registers)


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype | type) -> ndarray:
    """Return zeros that start on a cache line, since a vector across two lines costs two loads."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.__array_interface__["data"][0] % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def gram(X: ndarray) -> ndarray:
    """Return X·Xᵀ, summed in double precision."""
    out = np.zeros((len(X), len(X)))
    X = X.astype(np.float64, copy=False)
    dense.dots(X, X, out, 0, len(X), lanes(X, 1))
    return out


def multiply(small: ndarray, X: ndarray) -> ndarray:
    """Multiply a factor by a k × k matrix."""
    out = np.zeros_like(X)
    width = lanes(X, dense.COMBINE_REGISTERS)
    dense.combine(np.ascontiguousarray(small, X.dtype), X, out, 0, len(X), width)
    return out


def inner(X: ndarray, Y: ndarray) -> float:
    """Return Σ X ∘ Y, summed in double precision."""
    return float(np.einsum("qj,qj->", X, Y, dtype=np.float64))


def model_total(Wt: ndarray, H: ndarray) -> float:
    """Return the sum of WH's entries."""
    return float((Wt.sum(axis=1) * H.sum(axis=1)).sum())


def row_lengths(X: ndarray) -> ndarray:
    """Return the Euclidean length of each row."""
    return np.sqrt((X**2).sum(axis=-1))


def unit_rows(X: ndarray) -> ndarray:
    """Return a copy with rows of unit length. A row of zeros stays one."""
    lengths = row_lengths(X)[..., None]
    return X / np.where(lengths > 0, lengths, 1)


def scale_to_unit_length(X: ndarray) -> ndarray:
    """Scale the rows in place, and return the lengths that they had."""
    lengths = np.empty(len(X), X.dtype)
    columns.scale_rows_to_unit_length(X, lengths, lanes(X, 4))
    return lengths


def scale_to_unit_sum(X: ndarray) -> ndarray:
    """Scale the rows in place, and return the sums that they had."""
    sums = X.sum(axis=1)
    X /= np.where(sums > 0, sums, 1)[:, None]
    return sums


def winners(X: ndarray) -> ndarray:
    """Return the argmax of each column, as floats."""
    out = np.empty((1, X.shape[1]), X.dtype)
    columns.argmax(X, out, lanes(X, 4))
    return out[0]
