"""The ratio's products for a small k, where a factor's share and all the sums fit in registers.

`rank` is a tuple of length k, so that k is known when compiling. Six values are always carried;
those past k are never used, and compile to nothing.
"""

from numpy import ndarray

from sparsenmf.solvers.kernels.dense import Place
from sparsenmf.solvers.kernels.dense_ratio import Ratio
from sparsenmf.solvers.kernels.jit import inlined, kernel
from sparsenmf.solvers.kernels.simd import (
    MANY_REGISTERS,
    Floats,
    Lanes,
    fma,
    load,
    store,
    total,
    zeros,
)

Six = tuple[Floats, Floats, Floats, Floats, Floats, Floats]
Scalars = tuple[float, ...]
TwoRows = tuple[Scalars, Scalars]
MOST_COMPONENTS = 6 if MANY_REGISTERS else 4
COMBINE_REGISTERS = 2 if MANY_REGISTERS else 1
_ROWS_AT_ONCE = 20
_COLUMNS_AT_ONCE = 1024


@inlined
def _vectors(X: ndarray, k: int, j: int, count: int, lanes: Lanes) -> Six:
    return (
        load(X, 0, j, count, lanes),
        load(X, min(1, k - 1), j, count, lanes),
        load(X, min(2, k - 1), j, count, lanes),
        load(X, min(3, k - 1), j, count, lanes),
        load(X, min(4, k - 1), j, count, lanes),
        load(X, k - 1, j, count, lanes),
    )


@inlined
def _scalars(F: ndarray, k: int, i: int) -> Scalars:
    return (
        F[0, i],
        F[min(1, k - 1), i],
        F[min(2, k - 1), i],
        F[min(3, k - 1), i],
        F[min(4, k - 1), i],
        F[k - 1, i],
    )


@inlined
def _model(f: Scalars, g: Six, k: int, tiny: float) -> Floats:
    model = fma(f[0], g[0], tiny)
    model = fma(f[1], g[1], model) if k > 1 else model
    model = fma(f[2], g[2], model) if k > 2 else model
    model = fma(f[3], g[3], model) if k > 3 else model
    model = fma(f[4], g[4], model) if k > 4 else model
    return fma(f[5], g[5], model) if k > 5 else model


@inlined
def _added(sums: Six, weights: Six | Scalars, ratio: Floats) -> Six:
    return (
        fma(weights[0], ratio, sums[0]),
        fma(weights[1], ratio, sums[1]),
        fma(weights[2], ratio, sums[2]),
        fma(weights[3], ratio, sums[3]),
        fma(weights[4], ratio, sums[4]),
        fma(weights[5], ratio, sums[5]),
    )


@inlined
def _two_ratios(
    problem: Ratio, f: TwoRows, g: Six, k: int, at: Place, lanes: Lanes
) -> tuple[Floats, Floats]:
    (_, _, S, tiny), (i, below, j, count) = problem, at
    first, second = load(S, i, j, count, lanes), load(S, below, j, count, lanes)
    upper, lower = _model(f[0], g, k, tiny), _model(f[1], g, k, tiny)
    if S.itemsize == 4 or not MANY_REGISTERS:
        return first / upper, second / lower
    # One division for both costs registers, and could underflow in single precision.
    shared = 1.0 / (upper * lower)
    return first * lower * shared, second * upper * shared


@inlined
def _combine_step(problem: Ratio, out: ndarray, k: int, at: Place, lanes: Lanes) -> None:
    (F, G, S, tiny), (top, bottom, j, count) = problem, at
    g, sums = _vectors(G, k, j, count, lanes), _vectors(out, k, j, count, lanes)
    for i in range(top, bottom - 1, 2):
        f = _scalars(F, k, i), _scalars(F, k, i + 1)
        upper, lower = _two_ratios(problem, f, g, k, (i, i + 1, j, count), lanes)
        sums = _added(_added(sums, f[0], upper), f[1], lower)
    if (bottom - top) % 2:
        odd = _scalars(F, k, bottom - 1)
        sums = _added(sums, odd, load(S, bottom - 1, j, count, lanes) / _model(odd, g, k, tiny))
    for q in range(k):
        store(out, q, j, count, sums[q])


@kernel
def combine(problem: Ratio, out: ndarray, first: int, last: int, lanes: Lanes, rank: Lanes) -> None:
    """Add F · ratio to `out` (k × c)."""
    width, columns = len(lanes), out.shape[1]
    tail = columns - columns % width
    for top in range(first, last, _ROWS_AT_ONCE):
        bottom = min(top + _ROWS_AT_ONCE, last)
        for j in range(0, tail, width):
            _combine_step(problem, out, len(rank), (top, bottom, j, width), lanes)
        if tail < columns:
            _combine_step(problem, out, len(rank), (top, bottom, tail, columns - tail), lanes)


@inlined
def _dots_step(
    problem: Ratio, f: TwoRows, sums: tuple[Six, Six], k: int, at: Place, lanes: Lanes
) -> tuple[Six, Six]:
    g = _vectors(problem[1], k, at[2], at[3], lanes)
    upper, lower = _two_ratios(problem, f, g, k, at, lanes)
    return _added(sums[0], g, upper), _added(sums[1], g, lower)


@kernel
def dots(problem: Ratio, out: ndarray, first: int, last: int, lanes: Lanes, rank: Lanes) -> None:
    """Add G · ratioᵀ to `out` (k × r)."""
    F, k, width, columns = problem[0], len(rank), len(lanes), problem[1].shape[1]
    zero = zeros(out, lanes)
    zeros_of_a_row = (zero, zero, zero, zero, zero, zero)
    for left in range(0, columns, _COLUMNS_AT_ONCE):
        right = min(left + _COLUMNS_AT_ONCE, columns)
        tail = right - (right - left) % width
        for i in range(first, last, 2):
            below = min(i + 1, last - 1)
            f = _scalars(F, k, i), _scalars(F, k, below)
            sums = zeros_of_a_row, zeros_of_a_row
            for j in range(left, tail, width):
                sums = _dots_step(problem, f, sums, k, (i, below, j, width), lanes)
            if tail < right:
                sums = _dots_step(problem, f, sums, k, (i, below, tail, right - tail), lanes)
            for q in range(k):
                out[q, i] += total(sums[0][q])
                if below > i:
                    out[q, below] += total(sums[1][q])
