"""A whole fit by `hals`'s steps to a matrix that is given as leftᵀ·right.

It is one kernel because such steps take less time than Python takes to call them.
"""

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.kernels import columns
from sparsenmf.solvers.kernels.jit import allocating_kernel, helper
from sparsenmf.solvers.kernels.simd import Lanes

_CYCLES = 2


@helper
def _improved(
    gram: ndarray, projected: ndarray, X: ndarray, scratch: ndarray, lanes: Lanes
) -> ndarray:
    X = X.copy()
    columns.descend((gram, projected, _CYCLES), X, scratch, (0, X.shape[1]), lanes)
    return X


@helper
def _extrapolated(new: ndarray, old: ndarray, momentum: float) -> ndarray:
    out = np.empty_like(new)
    columns.extrapolate(new, old, np.float32(momentum), out)
    return out


@helper
def _inner(X: ndarray, Y: ndarray) -> float:
    result = 0.0
    for q in range(X.shape[0]):
        for j in range(X.shape[1]):
            result += np.float64(X[q, j]) * Y[q, j]
    return result


@allocating_kernel
def fit(
    sketch: tuple[ndarray, ndarray, float],
    start: tuple[ndarray, ndarray],
    tol: float,
    max_iter: int,
    scratch: ndarray,
    lanes: Lanes,
) -> tuple[ndarray, ndarray, float, int]:
    """Return Wᵀ, H, the squared error and the number of iterations."""
    left, right, squared_norm = sketch
    Wt, H = start
    Wt_ahead, H_ahead = best = start
    momentum, ceiling = 0.5, 1.0
    least = last = np.inf
    iteration = settled = 0
    while iteration < max_iter and settled < 2:
        weight = momentum if iteration > 1 else 0.0
        new_Wt = _improved(H_ahead @ H_ahead.T, H_ahead @ right.T @ left, Wt_ahead, scratch, lanes)
        Wt_ahead = _extrapolated(new_Wt, Wt, weight)
        gram = Wt_ahead @ Wt_ahead.T
        projected = Wt_ahead @ left.T @ right
        new_H = _improved(gram, projected, H_ahead, scratch, lanes)
        error = squared_norm - 2 * _inner(projected, new_H) + _inner(gram, new_H @ new_H.T)
        if error <= least:
            best, least = (Wt_ahead, new_H), error
        if error <= last:
            H_ahead = _extrapolated(new_H, H, weight)
            momentum, ceiling = min(ceiling, momentum * 1.05), min(1.0, ceiling * 1.01)
        else:
            Wt_ahead, H_ahead = new_Wt, new_H
            momentum, ceiling = momentum / 1.5, momentum
        settled = settled + 1 if abs(last - error) <= tol * error else 0
        Wt, H, last = new_Wt, new_H, error
        iteration += 1
    return best[0], best[1], least, iteration
