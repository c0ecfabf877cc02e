"""Lee and Seung's KL updates of H alone, a column at a time, whose rows of W fit the cache."""

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.kernels.jit import allocating_kernel, inlined
from sparsenmf.solvers.kernels.simd import Lanes, fma, load, store, total, zeros

_STEPS_A_ROUND = 10
_NEGLIGIBLE = 1e-20  # of a column's total: smaller numbers soon turn subnormal, and slow


@inlined
def _ratios(h: ndarray, rows: ndarray, count: int, tiny: float, lanes: Lanes) -> None:
    """Divide the values by the model. `rows` has k rows of Wᵀ, the values, and then the ratios."""
    k, width = len(h), len(lanes)
    for i in range(0, count, width):
        model = zeros(rows, lanes) + tiny
        for q in range(k):
            model = fma(h[q], load(rows, q, i, width, lanes), model)
        store(rows, k + 1, i, width, load(rows, k, i, count - i, lanes) / model)


@inlined
def _update(h: ndarray, rows: ndarray, count: int, least: float, lanes: Lanes) -> None:
    k, width = len(h), len(lanes)
    for q in range(k):
        if h[q] > 0:
            sums = zeros(rows, lanes)
            for i in range(0, count, width):
                ratios = load(rows, k + 1, i, width, lanes)
                sums = fma(load(rows, q, i, width, lanes), ratios, sums)
            updated = h[q] * total(sums)
            h[q] = updated if updated > least else 0


@allocating_kernel
def improve(
    S: tuple[ndarray, ndarray, ndarray],
    W: ndarray,
    Ht: ndarray,
    rows: ndarray,
    limits: tuple[int, float, float],
    lanes: Lanes,
) -> None:
    """Improve each row of `Ht` for its column of S, which is (indptr, indices, data).

    W's columns sum to 1. `rows` is scratch space. `limits` has the most rounds, the change that
    ends them, and a floor under the model.
    """
    indptr, indices, data = S
    rounds, tolerance, tiny = limits
    k = W.shape[1]
    before = np.empty(k)
    for j, h in enumerate(Ht):
        count = indptr[j + 1] - indptr[j]
        size = 0.0
        for i in range(count):
            weights = W[indices[indptr[j] + i]]
            for q in range(k):
                rows[q, i] = weights[q]
            rows[k, i] = data[indptr[j] + i]
            size += rows[k, i]
        for _ in range(rounds):
            for q in range(k):
                before[q] = h[q]
            for _ in range(_STEPS_A_ROUND):
                _ratios(h, rows, count, tiny, lanes)
                _update(h, rows, count, _NEGLIGIBLE * size, lanes)
            change = fitted = 0.0
            for q in range(k):
                change += abs(h[q] - before[q])
                fitted += h[q]
            if change <= tolerance * fitted:
                break
