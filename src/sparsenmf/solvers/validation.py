"""Checks at the boundary, so that the solvers need none."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import MatrixLike, Values, is_sparse
from sparsenmf.solvers.matrix import Matrix

# The range of the largest value within which squares and their products stay finite.
_SAFE_RANGE = {"float64": (1e-50, 1e50), "float32": (1e-6, 1e9)}


def whole_number(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """Return a value if it is a whole number within the bounds, or else refuse it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        bounds = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise InputError(f"{name} must be a whole number, {bounds}; got {value!r}.")
    return int(value)


def number(name: str, value: Any, high: float = math.inf) -> float:
    """Return a value if it is a finite number from 0 to `high`, or else refuse it."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not is_number or not 0 <= value <= high:
        bounds = "at least 0" if high == math.inf else f"from 0 to {high:g}"
        raise InputError(f"{name} must be a finite number, {bounds}; got {value!r}.")
    return float(value)


def checked_rank(k: object, A: Matrix) -> int:
    """Return k if A can be factorized at that rank, or else refuse it."""
    m, n = A.shape
    return whole_number(f"The rank k of a {m} × {n} matrix", k, 1, min(m, n))


def as_floats(A: Any, dtype: np.dtype) -> Values:
    """Convert any matrix that a user may give to an array, or to compressed rows or columns."""
    if hasattr(A, "obs_names"):
        raise InputError(
            "A is an AnnData, whose counts need preparing first. Call "
            '`sparsenmf.analyze(adata, preset="single-cell")`, or pass `adata.X.T` if X is ready.'
        )
    if hasattr(A, "feature_columns"):  # from read_matrix
        A = A.values
    if hasattr(A, "sparse") and hasattr(A, "columns"):  # a DataFrame of sparse columns
        fill_values = [each.fill_value for each in A.dtypes]
        A = A.sparse.to_coo() if all(value == 0 for value in fill_values) else A
    if np.ma.is_masked(A):
        raise InputError("A has masked (missing) values. Fill or drop them first.")
    try:
        values: Values = A if is_sparse(A) else np.asarray(A)
        if values.dtype.kind in "cmM":
            raise TypeError(f"its values are of type {values.dtype}")
        values = values.astype(dtype, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"A must be a matrix of real numbers: {error}.") from None
    if values.ndim != 2:
        raise InputError(f"A must have 2 dimensions, features × samples; it has {values.ndim}.")
    if is_sparse(values):
        values = sparse.csr_array(values) if values.format == "csr" else sparse.csc_array(values)
        if not values.has_canonical_format:
            values = values.copy()
            values.sum_duplicates()
    return values


def _refuse_values(values: Values) -> None:
    entries = sparse.coo_array(values)
    for cause, bad in (
        ("NaN (missing)", np.isnan(entries.data)),
        ("infinite", np.isinf(entries.data)),
        ("negative", entries.data < 0),
    ):
        if bad.any():
            first = bad.argmax()
            raise InputError(
                f"A has {bad.sum():,} {cause} values (first: row {entries.row[first]}, column "
                f"{entries.col[first]}, {entries.data[first]:g}). "
                "NMF needs finite, non-negative data."
            )


def checked_matrix(
    A: "MatrixLike | Matrix", dtype: DTypeLike = "float64", threads: int = 1
) -> Matrix:
    """Wrap an array, a sparse matrix or a DataFrame, or say why it cannot be factorized."""
    if isinstance(A, Matrix):
        return A
    name = dtype if isinstance(dtype, str) else getattr(dtype, "__name__", str(dtype))
    if name not in _SAFE_RANGE:
        raise InputError(f"dtype must be 'float64' or 'float32'; got {dtype!r}.")
    values = as_floats(A, np.dtype(name))
    if 0 in values.shape:
        raise InputError(f"A is empty: its shape is {values.shape}.")
    matrix = Matrix.from_values(values, whole_number("threads", threads, 1))
    largest = matrix.storage.largest
    if matrix.storage.has_negatives or not math.isfinite(matrix.storage.total):
        _refuse_values(values)
    if largest == 0:
        raise InputError("A is all zero: there is nothing to factorize.")
    low, high = _SAFE_RANGE[name]
    if not low <= largest <= high:
        raise InputError(
            f"A's largest value is {largest:g}, which would overflow or underflow in {name}. "
            f"Rescale A so that it lies between {low:g} and {high:g}."
        )
    return matrix
