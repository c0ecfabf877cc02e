"""Lawson and Hanson's NNLS on a Gram matrix: slower than pivoting, but it cannot cycle."""

from numpy import ndarray, sqrt

from sparsenmf.solvers.kernels.jit import inlined, kernel
from sparsenmf.solvers.kernels.pivoting import SINGULAR, SLACK, Problem

SCRATCH_VECTORS = 4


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
def solve(problem: Problem, X: ndarray, columns: ndarray, free: ndarray, scratch: ndarray) -> None:
    """Solve the listed columns from scratch."""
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
