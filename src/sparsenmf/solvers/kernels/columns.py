"""Passes over a k × N factor."""

from numpy import ndarray, sqrt

from sparsenmf.solvers.kernels.jit import kernel
from sparsenmf.solvers.kernels.simd import Lanes, fma, if_greater, load, store, total, zeros


@kernel
def descend(
    problem: tuple[ndarray, ndarray, int],
    X: ndarray,
    scratch: ndarray,
    span: tuple[int, int],
    lanes: Lanes,
) -> None:
    """Improve the columns in `span` by cycles of exact coordinate descent on ½xᵀGx − bᵀx, x ≥ 0."""
    (gram, B, cycles), k, width = problem, len(X), len(lanes)
    for j in range(span[0], span[1], width):
        count = min(width, span[1] - j)
        for q in range(k):
            store(scratch, q, 0, width, load(X, q, j, count, lanes))
        for _ in range(cycles):
            for q in range(k):
                descent = load(B, q, j, count, lanes)
                for p in range(k):
                    descent = fma(-gram[q, p], load(scratch, p, 0, width, lanes), descent)
                step = 1.0 / gram[q, q] if gram[q, q] > 0 else 0.0
                value = fma(descent, step, load(scratch, q, 0, width, lanes))
                store(scratch, q, 0, width, if_greater(value, 0.0, value, 0.0))
        for q in range(k):
            store(X, q, j, count, load(scratch, q, 0, width, lanes))


@kernel
def extrapolate(new: ndarray, old: ndarray, weight: float, out: ndarray) -> None:
    """Set `out` to max(0, new + weight · (new − old))."""
    for q in range(new.shape[0]):
        for j in range(new.shape[1]):
            out[q, j] = max(0.0, new[q, j] + weight * (new[q, j] - old[q, j]))


@kernel
def scale_rows_to_unit_length(X: ndarray, lengths: ndarray, lanes: Lanes) -> None:
    """Scale X's rows in place, and write the lengths that they had into `lengths`."""
    width, columns = len(lanes), X.shape[1]
    for q in range(len(X)):
        squares = zeros(X, lanes)
        for j in range(0, columns, width):
            values = load(X, q, j, columns - j, lanes)
            squares = fma(values, values, squares)
        lengths[q] = sqrt(total(squares))
        inverse = 1.0 / lengths[q] if lengths[q] > 0 else 0.0
        for j in range(columns):
            X[q, j] *= inverse


@kernel
def rescale(X: ndarray, numerator: ndarray, other: ndarray, offset: float, lanes: Lanes) -> None:
    """Take the KL step: X *= numerator / (the row sums of the other factor + offset)."""
    width = len(lanes)
    for q in range(len(X)):
        sums = zeros(X, lanes)
        for j in range(0, other.shape[1], width):
            sums = sums + load(other, q, j, other.shape[1] - j, lanes)
        denominator = total(sums) + offset
        inverse = 1.0 / denominator if denominator > 0 else 0.0
        for j in range(X.shape[1]):
            X[q, j] *= numerator[q, j] * inverse


@kernel
def argmax(X: ndarray, out: ndarray, lanes: Lanes) -> None:
    """Write the first row at which each column is largest into `out` (1 × N, X's type)."""
    for j in range(0, X.shape[1], len(lanes)):
        count = X.shape[1] - j
        largest, place = load(X, 0, j, count, lanes), zeros(X, lanes)
        for q in range(1, len(X)):
            values = load(X, q, j, count, lanes)
            place = if_greater(values, largest, q, place)
            largest = if_greater(values, largest, values, largest)
        store(out, 0, j, count, place)


@kernel
def moments(
    entries: ndarray, span: tuple[int, int], lanes: Lanes
) -> tuple[float, float, float, float]:
    """Return the negative part's sum, the largest, the sum and the squares of entries[0, span]."""
    negative, largest, sums, squares = 0.0, 0.0, 0.0, 0.0
    # Short runs, summed in double precision, keep single-precision data accurate.
    for start in range(span[0], span[1], 16 * len(lanes)):
        low = plain = squared = zeros(entries, lanes)
        stop = min(start + 16 * len(lanes), span[1])
        for j in range(start, stop, len(lanes)):
            values = load(entries, 0, j, stop - j, lanes)
            low = low + if_greater(0.0, values, values, 0.0)
            plain, squared = plain + values, fma(values, values, squared)
            if total(if_greater(values, largest, 1.0, 0.0)) > 0:
                for place in range(j, min(j + len(lanes), stop)):
                    largest = max(largest, entries[0, place])
        negative, sums, squares = (
            negative + total(low),
            sums + total(plain),
            squares + total(squared),
        )
    return negative, largest, sums, squares


@kernel
def extrapolate_ratios(
    X: ndarray, earlier: ndarray, momentum: float, sizes: ndarray, totals: ndarray
) -> None:
    """Multiply X by about (X / earlier) ** momentum, and leave X as it was in `earlier`.

    Each column's sum, with the rows weighted by `sizes`, is added to `totals`.
    """
    for q in range(X.shape[0]):
        for j in range(X.shape[1]):
            now = X[q, j]
            larger = max(now, earlier[q, j])
            smaller = max(min(now, earlier[q, j]), larger / 2)
            growth = 1 + momentum * (larger / smaller - 1) if smaller > 0 else 1.0
            X[q, j] = now * growth if now > earlier[q, j] else now / growth
            earlier[q, j] = now
            totals[j] += now * sizes[q]


@kernel
def raise_to_share(X: ndarray, share: float, sizes: ndarray, totals: ndarray) -> None:
    """Give each row at least `share` of each column's total, with rows weighted by `sizes`."""
    for q in range(X.shape[0]):
        least = share / sizes[q] if sizes[q] > 0 else 0.0
        for j in range(X.shape[1]):
            X[q, j] = max(X[q, j], least * totals[j])
