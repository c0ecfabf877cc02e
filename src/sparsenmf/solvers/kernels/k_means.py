"""Lloyd's k-means, on centred points that are the columns of X.

An analysis makes hundreds of small fits, in which scikit-learn's checks take most of the time.
"""

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.kernels import dense
from sparsenmf.solvers.kernels.jit import allocating_kernel, helper
from sparsenmf.solvers.kernels.simd import Lanes

_MOST_STEPS = 300


@helper
def _distances(centres: ndarray, X: ndarray, squares: ndarray, lanes: Lanes) -> ndarray:
    """Return centres × points, of squared distances. `squares` are the points' squared lengths."""
    found = np.zeros((len(centres), len(squares)), X.dtype)
    dense.combine(centres, X, found, 0, len(X), lanes)
    for q, centre in enumerate(centres):
        own = np.sum(centre * centre)
        for j in range(len(squares)):
            found[q, j] = max(squares[j] + own - 2 * found[q, j], 0)
    return found


@allocating_kernel
def starts(X: ndarray, squares: ndarray, draws: ndarray, lanes: Lanes) -> ndarray:
    """Choose centres by greedy k-means++ (Arthur and Vassilvitskii 2007).

    Each row of `draws` has the uniform numbers that pick one centre's candidates.
    """
    centres = np.empty((len(draws), len(X)), X.dtype)
    candidates = np.empty((draws.shape[1], len(X)), X.dtype)
    nearest = np.full(len(squares), np.inf)
    for q in range(len(draws)):
        chances = np.cumsum(nearest if q else np.ones(len(squares)))
        for c, draw in enumerate(draws[q]):
            place = min(np.searchsorted(chances, draw * chances[-1]), len(squares) - 1)
            for i in range(len(X)):
                candidates[c, i] = X[i, place]
        trials = np.minimum(_distances(candidates, X, squares, lanes), nearest)
        best = trials.sum(axis=1).argmin()
        nearest = trials[best]
        for i in range(len(X)):
            centres[q, i] = candidates[best, i]
    return centres


@helper
def _assigned(distances: ndarray) -> tuple[ndarray, ndarray]:
    """Return each point's centre and its distance. A centre without points takes the farthest."""
    groups = np.zeros(distances.shape[1], np.intp)
    nearest = distances[0].copy()
    for q in range(1, len(distances)):
        for j in range(len(groups)):
            groups[j] = q if distances[q, j] < nearest[j] else groups[j]
            nearest[j] = min(nearest[j], distances[q, j])
    for q, size in enumerate(np.bincount(groups, minlength=len(distances))):
        if not size:
            farthest = nearest.argmax()
            groups[farthest] = q
            nearest[farthest] = 0
    return groups, nearest


@allocating_kernel
def fit(
    X: ndarray, squares: ndarray, centres: ndarray, tolerance: float, lanes: Lanes
) -> tuple[ndarray, float]:
    """Move the `centres` until their squared shifts sum to `tolerance`, or less.

    Return each point's group, and the sum of the squared distances.
    """
    sums = np.zeros(centres.shape)
    sizes = np.zeros(len(centres))
    before = np.full(len(squares), -1)
    shift = np.inf
    for _ in range(_MOST_STEPS):
        groups, nearest = _assigned(_distances(centres, X, squares, lanes))
        if shift <= tolerance:
            break
        for j in range(len(groups)):
            if groups[j] != before[j]:  # after the first steps, few points move
                for group, sign in ((groups[j], 1), (before[j], -1)):
                    if group >= 0:
                        sizes[group] += sign
                        for i in range(len(X)):
                            sums[group, i] += sign * X[i, j]
        before = groups
        shift = 0.0
        for q in range(len(centres)):
            for i in range(len(X)):
                mean = sums[q, i] / max(sizes[q], 1)
                shift += (mean - centres[q, i]) ** 2
                centres[q, i] = mean
    return groups, nearest.astype(np.float64).sum()
