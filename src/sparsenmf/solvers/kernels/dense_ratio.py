"""The products of `dense`, with S / (FᵀG + tiny) in place of S. That ratio is never stored."""

from numpy import ndarray

from sparsenmf.solvers.kernels.jit import inlined, kernel
from sparsenmf.solvers.kernels.simd import Floats, Lanes, fma, load, store, total, zeros

Ratio = tuple[ndarray, ndarray, ndarray, float]  # F, G, S and tiny
_ROWS_AT_ONCE = 8
_COLUMNS_AT_ONCE = 512


@inlined
def _two_ratios(
    problem: Ratio, i: int, last: int, j: int, count: int, lanes: Lanes
) -> tuple[Floats, Floats, int]:
    """Return the ratio in rows i and i + 1, which share loads of G. A row past the end is zero."""
    F, G, S, tiny = problem
    below = min(i + 1, last - 1)
    upper = lower = zeros(S, lanes) + tiny
    for q in range(F.shape[0]):
        factor = load(G, q, j, count, lanes)
        upper, lower = fma(F[q, i], factor, upper), fma(F[q, below], factor, lower)
    second = load(S, below, j, count, lanes) if below > i else zeros(S, lanes)
    return load(S, i, j, count, lanes) / upper, second / lower, below


@inlined
def _combine_step(
    problem: Ratio, out: ndarray, top: int, bottom: int, j: int, count: int, lanes: Lanes
) -> None:
    F = problem[0]
    for i in range(top, bottom, 2):
        upper, lower, below = _two_ratios(problem, i, bottom, j, count, lanes)
        for q in range(F.shape[0]):
            sums = fma(F[q, i], upper, load(out, q, j, count, lanes))
            store(out, q, j, count, fma(F[q, below], lower, sums))


@kernel
def combine(problem: Ratio, out: ndarray, first: int, last: int, lanes: Lanes) -> None:
    """Add F · ratio to `out` (k × c)."""
    width, columns = len(lanes), out.shape[1]
    tail = columns - columns % width
    for top in range(first, last, _ROWS_AT_ONCE):
        bottom = min(top + _ROWS_AT_ONCE, last)
        for j in range(0, tail, width):
            _combine_step(problem, out, top, bottom, j, width, lanes)
        if tail < columns:
            _combine_step(problem, out, top, bottom, tail, columns - tail, lanes)


@inlined
def _dots_step(
    problem: Ratio, sums: ndarray, i: int, last: int, j: int, count: int, lanes: Lanes
) -> None:
    G, width = problem[1], len(lanes)
    upper, lower, _ = _two_ratios(problem, i, last, j, count, lanes)
    for q in range(G.shape[0]):
        factor = load(G, q, j, count, lanes)
        store(sums, q, 0, width, fma(factor, upper, load(sums, q, 0, width, lanes)))
        store(sums, q, width, width, fma(factor, lower, load(sums, q, width, width, lanes)))


@kernel
def dots(problem: Ratio, out: ndarray, sums: ndarray, first: int, last: int, lanes: Lanes) -> None:
    """Add G · ratioᵀ to `out` (k × r). `sums` is zeroed scratch space, of k × 2 vectors."""
    width, columns = len(lanes), problem[1].shape[1]
    for left in range(0, columns, _COLUMNS_AT_ONCE):
        right = min(left + _COLUMNS_AT_ONCE, columns)
        tail = right - (right - left) % width
        for i in range(first, last, 2):
            for j in range(left, tail, width):
                _dots_step(problem, sums, i, last, j, width, lanes)
            if tail < right:
                _dots_step(problem, sums, i, last, tail, right - tail, lanes)
            for q in range(out.shape[0]):
                for offset in range(min(2, last - i)):
                    out[q, i + offset] += total(load(sums, q, offset * width, width, lanes))
                    store(sums, q, offset * width, width, zeros(sums, lanes))
