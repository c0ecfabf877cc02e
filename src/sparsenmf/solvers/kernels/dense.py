"""Products of a dense S (r × c) with a thin factor, over the rows `first` to `last` of S.

BLAS spends most of such a product copying S into panels. These read S where it lies.
"""

from numpy import ndarray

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

Place = tuple[int, int, int, int]  # each helper names the four as it unpacks them
Three = tuple[Floats, Floats, Floats]
Tile = tuple[Three, Three, Three, Three]
COMBINE_REGISTERS = 3 if MANY_REGISTERS else 2
_ROWS_AT_ONCE = 12  # few enough streams for the hardware to prefetch
_COLUMNS_AT_ONCE = 1024  # keeps the factor's share in the cache


@inlined
def _combine_tile(
    F: ndarray, S: ndarray, out: ndarray, at: Place, height: int, count: int, lanes: Lanes
) -> None:
    q, top, bottom, j = at
    a = load(out, q, j, count, lanes)
    b = load(out, q + 1, j, count, lanes) if height > 1 else a
    c = load(out, q + 2, j, count, lanes) if height > 2 else a
    d = load(out, q + 3, j, count, lanes) if height > 3 else a
    for i in range(top, bottom):
        row = load(S, i, j, count, lanes)
        a = fma(F[q, i], row, a)
        if height > 1:
            b = fma(F[q + 1, i], row, b)
        if height > 2:
            c = fma(F[q + 2, i], row, c)
        if height > 3:
            d = fma(F[q + 3, i], row, d)
    store(out, q, j, count, a)
    if height > 1:
        store(out, q + 1, j, count, b)
    if height > 2:
        store(out, q + 2, j, count, c)
    if height > 3:
        store(out, q + 3, j, count, d)


@kernel
def combine(F: ndarray, S: ndarray, out: ndarray, first: int, last: int, lanes: Lanes) -> None:
    """Add F (k × r) · S to `out` (k × c)."""
    k, width = F.shape[0], len(lanes)
    for top in range(first, last, _ROWS_AT_ONCE):
        bottom = min(top + _ROWS_AT_ONCE, last)
        for j in range(0, S.shape[1], width):
            for q in range(0, k, 4):
                at = (q, top, bottom, j)
                if S.shape[1] - j < width:
                    _combine_tile(F, S, out, at, k - q, S.shape[1] - j, lanes)
                elif k - q >= 4:
                    _combine_tile(F, S, out, at, 4, width, lanes)
                else:
                    _combine_tile(F, S, out, at, k - q, width, lanes)


@inlined
def _add_products(factor: Floats, rows: Three, sums: Three) -> Three:
    return (
        fma(factor, rows[0], sums[0]),
        fma(factor, rows[1], sums[1]),
        fma(factor, rows[2], sums[2]),
    )


@inlined
def _dots_step(
    G: ndarray, S: ndarray, sums: Tile, at: Place, height: int, count: int, lanes: Lanes
) -> Tile:
    q, i, last, j = at
    rows = (
        load(S, i, j, count, lanes),
        load(S, min(i + 1, last - 1), j, count, lanes),
        load(S, min(i + 2, last - 1), j, count, lanes),
    )
    a, b, c, d = sums
    a = _add_products(load(G, q, j, count, lanes), rows, a)
    if height > 1:
        b = _add_products(load(G, q + 1, j, count, lanes), rows, b)
    if height > 2:
        c = _add_products(load(G, q + 2, j, count, lanes), rows, c)
    if height > 3:
        d = _add_products(load(G, q + 3, j, count, lanes), rows, d)
    return a, b, c, d


@inlined
def _add_totals(out: ndarray, q: int, i: int, last: int, sums: Three) -> None:
    if q < out.shape[0]:
        out[q, i] += total(sums[0])
        if i + 1 < last:
            out[q, i + 1] += total(sums[1])
        if i + 2 < last:
            out[q, i + 2] += total(sums[2])


@kernel
def dots(G: ndarray, S: ndarray, out: ndarray, first: int, last: int, lanes: Lanes) -> None:
    """Add G (k × c) · Sᵀ to `out` (k × r)."""
    k, width, zero = G.shape[0], len(lanes), zeros(S, lanes)
    blank = (zero, zero, zero)
    for left in range(0, S.shape[1], _COLUMNS_AT_ONCE):
        right = min(left + _COLUMNS_AT_ONCE, S.shape[1])
        tail = right - (right - left) % width
        for i in range(first, last, 3):
            for q in range(0, k, 4):
                sums = (blank, blank, blank, blank)
                for j in range(left, tail, width):
                    sums = _dots_step(G, S, sums, (q, i, last, j), k - q, width, lanes)
                if tail < right:
                    sums = _dots_step(G, S, sums, (q, i, last, tail), k - q, right - tail, lanes)
                _add_totals(out, q, i, last, sums[0])
                _add_totals(out, q + 1, i, last, sums[1])
                _add_totals(out, q + 2, i, last, sums[2])
                _add_totals(out, q + 3, i, last, sums[3])
