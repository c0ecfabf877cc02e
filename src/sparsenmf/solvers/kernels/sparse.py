"""The dense kernels' products for S = (indptr, indices, data) in compressed rows.

Factors and results come transposed and padded here, so that a row of k values is one vector.
"""

from numpy import log, ndarray, uint64

from sparsenmf.solvers.kernels.jit import inlined, kernel
from sparsenmf.solvers.kernels.simd import Lanes, fma, load, prefetch, store, total, zeros

Rows = tuple[ndarray, ndarray, ndarray]  # indptr, indices and data
Ratio = tuple[ndarray, ndarray, Rows, float]  # F, G, S and tiny
_AHEAD = 16  # entries: the factor's rows are visited at random, which the hardware cannot foresee


@inlined
def _column(indices: ndarray, entry: int) -> uint64:
    """Return an entry's column as unsigned, which spares numba's handling of negative indices."""
    return uint64(indices[uint64(entry)])


@inlined
def _fetch_ahead(X: ndarray, indices: ndarray, entry: int, lanes: Lanes) -> None:
    prefetch(X, _column(indices, min(entry + _AHEAD, len(indices) - 1)), lanes)


@kernel
def combine(F: ndarray, S: Rows, out: ndarray, first: int, last: int, lanes: Lanes) -> None:
    """Add F · S to `out`."""
    (indptr, indices, data), width = S, len(lanes)
    for i in range(first, last):
        factor = load(F, i, 0, width, lanes)
        for entry in range(indptr[i], indptr[i + 1]):
            _fetch_ahead(out, indices, entry, lanes)
            j, value = _column(indices, entry), data[uint64(entry)]
            store(out, j, 0, width, fma(value, factor, load(out, j, 0, width, lanes)))


@kernel
def dots(G: ndarray, S: Rows, out: ndarray, first: int, last: int, lanes: Lanes) -> None:
    """Write G · Sᵀ into `out`."""
    (indptr, indices, data), width = S, len(lanes)
    for i in range(first, last):
        sums = zeros(out, lanes)
        for entry in range(indptr[i], indptr[i + 1]):
            _fetch_ahead(G, indices, entry, lanes)
            j, value = _column(indices, entry), data[uint64(entry)]
            sums = fma(value, load(G, j, 0, width, lanes), sums)
        store(out, i, 0, width, sums)


@kernel
def ratio_combine(problem: Ratio, out: ndarray, first: int, last: int, lanes: Lanes) -> None:
    """Add F · (S / FᵀG) to `out`."""
    (F, G, (indptr, indices, data), tiny), width = problem, len(lanes)
    for i in range(first, last):
        factor = load(F, i, 0, width, lanes)
        for entry in range(indptr[i], indptr[i + 1]):
            _fetch_ahead(G, indices, entry, lanes)
            _fetch_ahead(out, indices, entry, lanes)
            j, value = _column(indices, entry), data[uint64(entry)]
            ratio = value / (total(factor * load(G, j, 0, width, lanes)) + tiny)
            store(out, j, 0, width, fma(ratio, factor, load(out, j, 0, width, lanes)))


@kernel
def ratio_dots(problem: Ratio, out: ndarray, first: int, last: int, lanes: Lanes) -> None:
    """Write G · (S / FᵀG)ᵀ into `out`."""
    (F, G, (indptr, indices, data), tiny), width = problem, len(lanes)
    for i in range(first, last):
        factor, sums = load(F, i, 0, width, lanes), zeros(out, lanes)
        for entry in range(indptr[i], indptr[i + 1]):
            _fetch_ahead(G, indices, entry, lanes)
            other, value = load(G, _column(indices, entry), 0, width, lanes), data[uint64(entry)]
            sums = fma(value / (total(factor * other) + tiny), other, sums)
        store(out, i, 0, width, sums)


@kernel
def log_ratio(problem: Ratio, first: int, last: int, lanes: Lanes) -> float:
    """Return Σ s · log(s / model) over the non-zeros."""
    (F, G, (indptr, indices, data), tiny), width = problem, len(lanes)
    result = 0.0
    for i in range(first, last):
        factor = load(F, i, 0, width, lanes)
        for entry in range(indptr[i], indptr[i + 1]):
            if data[entry] > 0:
                model = total(factor * load(G, indices[entry], 0, width, lanes)) + tiny
                result += data[entry] * log(data[entry] / model)
    return result
