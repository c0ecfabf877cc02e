"""Exact NNLS on a Gram matrix: block principal pivoting, and where that fails an active set.

Every lane factorizes the Gram matrix on its own support: a variable outside the support gets an
inverse pivot of zero, and so drops out of the same instructions that all the lanes run.
"""

from numpy import ndarray, sqrt

from sparsenmf.solvers.kernels.jit import inlined, kernel
from sparsenmf.solvers.kernels.simd import (
    Floats,
    fma,
    if_greater,
    lanes_of,
    load,
    store,
    total,
    zeros,
)

Problem = tuple[ndarray, ndarray, ndarray]  # the unit Gram matrix, its scale, and the targets
LANES = lanes_of(itemsize=8, registers=2)
WIDTH = len(LANES)
SINGULAR = 1e-13  # a smaller pivot of the unit-diagonal Gram matrix is rounding error
SLACK = 1e-13  # and so is a smaller descent, relative to the column's largest target
_MAX_EXCHANGES = 12
SCRATCH_VECTORS = 4


@inlined
def _get(scratch: ndarray, row: int) -> Floats:
    return load(scratch, row, 0, WIDTH, LANES)


@inlined
def _put(scratch: ndarray, row: int, vector: Floats) -> None:
    store(scratch, row, 0, WIDTH, vector)


def scratch_rows(k: int) -> int:
    """Return the number of vectors of scratch space that `pivot` needs at rank k."""
    return 5 * k + k * (k + 1) // 2


@inlined
def _solve_on_support(gram: ndarray, scratch: ndarray) -> None:
    """Solve by L·D·Lᵀ. `lower` holds −L·D, a row after the other; `row` holds one row of L."""
    k = len(gram)
    target, support, x, inverse = scratch, scratch[k:], scratch[2 * k :], scratch[3 * k :]
    row, lower = scratch[4 * k :], scratch[5 * k :]
    zero = zeros(gram, LANES)
    for p in range(k):
        pivot, forward = zero + gram[p, p], _get(target, p)
        for q in range(p):
            above = q * (q + 1) // 2
            entry = zero + gram[p, q]
            for r in range(q):
                entry = fma(_get(row, r), _get(lower, above + r), entry)
            multiplier, negated = entry * _get(inverse, q), zero - entry
            _put(row, q, multiplier)
            _put(lower, p * (p + 1) // 2 + q, negated)
            pivot = fma(multiplier, negated, pivot)
            forward = fma(negated, _get(x, q), forward)
        reciprocal = if_greater(pivot, SINGULAR, _get(support, p) / pivot, 0.0)
        _put(inverse, p, reciprocal)
        _put(x, p, forward * reciprocal)
    for q in range(k - 2, -1, -1):
        correction = zero
        for p in range(k - 1, q, -1):
            correction = fma(_get(lower, p * (p + 1) // 2 + q), _get(x, p), correction)
        _put(x, q, fma(correction, _get(inverse, q), _get(x, q)))


@inlined
def _exchange(gram: ndarray, scratch: ndarray, slack: Floats) -> Floats:
    """Move the variables that break an optimality condition; count them in each lane."""
    k = len(gram)
    target, support, x = scratch, scratch[k:], scratch[2 * k :]
    broken = zeros(gram, LANES)
    for q in range(k):
        descent = _get(target, q)
        for p in range(k):
            descent = fma(-gram[q, p], _get(x, p), descent)
        value = _get(x, q)
        enters = if_greater(descent, slack, 1.0, 0.0)
        broken = broken + if_greater(value, 0.0, 0.0, if_greater(0.0, value, 1.0, enters))
        _put(support, q, if_greater(value, 0.0, 1.0, if_greater(0.0, value, 0.0, enters)))
    return broken


@kernel
def equilibrate(gram: ndarray, unit_gram: ndarray, scale: ndarray) -> None:
    """Scale the Gram matrix to a unit diagonal; a dead component's row stays zero."""
    for q in range(len(gram)):
        scale[q] = 1.0 / sqrt(gram[q, q]) if gram[q, q] > 1e-300 else 0.0
    for q in range(len(gram)):
        for p in range(len(gram)):
            unit_gram[q, p] = gram[q, p] * scale[q] * scale[p]


@kernel
def pivot(
    problem: Problem, X: ndarray, unsolved: ndarray, scratch: ndarray, span: tuple[int, int]
) -> int:
    """Solve the columns in `span`, one in each lane, from X's supports. Flag those that cycle."""
    gram, scale, B = problem
    k, failures = len(gram), 0
    for j in range(span[0], span[1], WIDTH):
        count = min(WIDTH, span[1] - j)
        largest = broken = zeros(gram, LANES)
        for q in range(k):
            target = load(B, q, j, count, LANES) * scale[q]
            largest = if_greater(target, largest, target, largest)
            _put(scratch, q, target)
            _put(scratch, k + q, if_greater(load(X, q, j, count, LANES), 0.0, 1.0, 0.0))
        for _ in range(_MAX_EXCHANGES):
            _solve_on_support(gram, scratch)
            broken = _exchange(gram, scratch, largest * SLACK)
            if total(broken) == 0:
                break
        else:
            store(unsolved, 0, j, count, broken)
            failures += 1
        for q in range(k):
            value = _get(scratch, 2 * k + q)
            store(X, q, j, count, if_greater(value, 0.0, value * scale[q], 0.0))
    return failures


@inlined
def _solve_free(gram: ndarray, free: ndarray, size: int, scratch: ndarray) -> bool:
    """Solve for the first `size` free variables, or return False if they are dependent."""
    target, trial, lower = scratch[0], scratch[2], scratch[SCRATCH_VECTORS:]
    for a in range(size):
        for b in range(a + 1):
            entry = gram[free[a], free[b]]
            for c in range(b):
                entry -= lower[a, c] * lower[b, c]
            if a == b and entry <= SINGULAR * 0.01:
                return False
            lower[a, b] = sqrt(entry) if a == b else entry / lower[b, b]
        trial[a] = target[free[a]]
        for c in range(a):
            trial[a] -= lower[a, c] * trial[c]
        trial[a] /= lower[a, a]
    for a in range(size - 1, -1, -1):
        for c in range(a + 1, size):
            trial[a] -= lower[c, a] * trial[c]
        trial[a] /= lower[a, a]
    return True


@inlined
def _step_to_trial(gram: ndarray, free: ndarray, size: int, scratch: ndarray) -> int:
    """Walk towards the trial point, releasing the variables that reach zero on the way."""
    x, trial = scratch[1], scratch[2]
    while True:
        step, blocking = 1.0, -1
        for a in range(size):
            if trial[a] <= 0 and x[free[a]] / (x[free[a]] - trial[a]) <= step:
                step, blocking = x[free[a]] / (x[free[a]] - trial[a]), a
        kept = 0
        for a in range(size):
            q = free[a]
            x[q] = 0.0 if a == blocking else max(0.0, x[q] + step * (trial[a] - x[q]))
            if x[q] > 0:
                free[kept] = q
                kept += 1
        size = kept
        if blocking < 0 or not _solve_free(gram, free, size, scratch):
            return size


@kernel
def active_set(
    problem: Problem, X: ndarray, columns: ndarray, free: ndarray, scratch: ndarray
) -> None:
    """Solve the listed columns afresh, as Lawson and Hanson do. It is slower, but cannot cycle."""
    gram, scale, B = problem
    k, target, x, trial, refused = len(gram), scratch[0], scratch[1], scratch[2], scratch[3]
    for j in columns:
        size, largest = 0, 0.0
        for q in range(k):
            target[q], x[q], refused[q] = B[q, j] * scale[q], 0.0, -1.0
            largest = max(largest, target[q])
        steps = 0
        while steps < 10 * k:
            entering, steepest = -1, SLACK * largest
            for q in range(k):
                descent = target[q]
                for p in range(k):
                    descent -= gram[q, p] * x[p]
                if x[q] == 0 and refused[q] != steps and descent > steepest:
                    entering, steepest = q, descent
            if entering < 0:
                break
            free[size] = entering
            if _solve_free(gram, free, size + 1, scratch) and trial[size] > 0:
                size = _step_to_trial(gram, free, size + 1, scratch)
                steps += 1
            else:
                refused[entering] = steps
        for q in range(k):
            X[q, j] = x[q] * scale[q]
