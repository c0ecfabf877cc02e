"""Lee and Seung's KL updates of H alone, a column at a time, whose rows of W fit the cache."""

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.kernels.jit import allocating_kernel, helper

_STEPS_A_ROUND = 10


@helper
def _update(h: ndarray, Wt: ndarray, values: ndarray, sizes: ndarray, ratio: ndarray) -> None:
    ratio[:] = 1e-150
    for q in range(len(h)):
        if h[q] > 0:
            for i in range(len(ratio)):
                ratio[i] += h[q] * Wt[q, i]
    for i in range(len(ratio)):
        ratio[i] = values[i] / ratio[i]
    for q in range(len(h)):
        if h[q] > 0:
            total = 0.0
            for i in range(len(ratio)):
                total += Wt[q, i] * ratio[i]
            h[q] *= total / sizes[q] if sizes[q] > 0 else 0.0


@helper
def _has_settled(h: ndarray, before: ndarray, sizes: ndarray, tolerance: float) -> bool:
    total = change = 0.0
    for q in range(len(h)):
        total += h[q] * sizes[q]
    for q in range(len(h)):
        if h[q] * sizes[q] < 1e-20 * total:  # subnormal numbers are slow
            h[q] = 0
        change += abs(h[q] - before[q]) * sizes[q]
    return change <= tolerance * total


@allocating_kernel
def improve(
    S: tuple[ndarray, ndarray, ndarray],
    W: ndarray,
    sizes: ndarray,
    Ht: ndarray,
    limits: tuple[int, float],
) -> None:
    """Improve each row of `Ht` for its column of S, which is (indptr, indices, data).

    `sizes` are W's column sums. `limits` has the most rounds, and the change that ends them.
    """
    indptr, indices, data = S
    rounds, tolerance = limits
    for j in range(len(Ht)):
        values = data[indptr[j] : indptr[j + 1]]
        Wt = np.empty((len(sizes), len(values)))
        for i in range(len(values)):
            for q in range(len(sizes)):
                Wt[q, i] = W[indices[indptr[j] + i], q]
        ratio = np.empty(len(values))
        for _ in range(rounds):
            before = Ht[j].copy()
            for _ in range(_STEPS_A_ROUND):
                _update(Ht[j], Wt, values, sizes, ratio)
            if _has_settled(Ht[j], before, sizes, tolerance):
                break
