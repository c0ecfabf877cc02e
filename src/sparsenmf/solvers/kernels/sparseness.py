"""Hoyer's projection onto the non-negative rows of unit length and a given L1 norm."""

from numpy import ndarray, sqrt

from sparsenmf.solvers.kernels.jit import kernel

_TIE_BREAK = 1e-13  # ties have no nearest point


@kernel
def project(X: ndarray, order: ndarray, l1: float, out: ndarray) -> None:
    """Write each row's nearest point of unit length and the L1 norm `l1` into `out`.

    `order` lists each row's places from its largest entry down, and `out` holds zeros.
    The answer is an affine function of a row's p largest entries, and zero elsewhere. So take the
    largest p that leaves no entry negative.
    """
    n = X.shape[1]
    for q in range(len(X)):
        top = float(X[q, order[q, 0]])
        spread = top - X[q, order[q, n - 1]]
        scale = 1 / spread if spread > 0 else 1.0
        total, squares = 0.0, 0.0
        kept, kept_mean, kept_slope = 1, 0.0, 0.0
        for size in range(1, n + 1):
            value = (X[q, order[q, size - 1]] - top) * scale - _TIE_BREAK * (size - 1)
            total += value
            squares += value * value
            mean = total / size
            scatter = max(squares - size * mean * mean, 1e-300)
            slope = sqrt(max(1 - l1 * l1 / size, 0.0) / scatter)
            if l1 / size + slope * (value - mean) >= 0:
                kept, kept_mean, kept_slope = size, mean, slope
        for place in range(kept):
            value = (X[q, order[q, place]] - top) * scale - _TIE_BREAK * place
            out[q, order[q, place]] = max(l1 / kept + kept_slope * (value - kept_mean), 0.0)
