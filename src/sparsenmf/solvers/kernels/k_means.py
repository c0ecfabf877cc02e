"""Lloyd's k-means, on centred points that are the columns of X.

An analysis makes hundreds of small fits, in which scikit-learn's checks take most of the time.
These are plain loops, since each of NumPy's functions would take a while to compile.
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
    found = np.zeros((len(centres), len(squares)), np.float32)
    dense.combine(centres, X, found, np.intp(0), len(X), lanes)
    for q in range(len(centres)):
        own = np.float32(0)
        for i in range(len(X)):
            own += centres[q, i] ** 2
        for j in range(len(squares)):
            found[q, j] = max(squares[j] + own - 2 * found[q, j], 0)
    return found


@helper
def _drawn(chances: ndarray, target: float) -> int:
    for j in range(len(chances)):
        target -= chances[j]
        if target <= 0:
            break
    return j


@allocating_kernel
def starts(X: ndarray, squares: ndarray, draws: ndarray, centres: ndarray, lanes: Lanes) -> None:
    """Choose the `centres` by greedy k-means++ (Arthur and Vassilvitskii 2007).

    Each row of `draws` has the uniform numbers that pick one centre's candidates.
    """
    candidates = np.zeros((draws.shape[1], len(X)), np.float32)
    nearest = np.zeros((1, len(squares)), np.float32)[0]
    nearest[:] = 1  # every point is as likely to be the first
    least = float(len(squares))
    for q in range(len(draws)):
        for c in range(len(candidates)):
            place = _drawn(nearest, draws[q, c] * least)
            for i in range(len(X)):
                candidates[c, i] = X[i, place]
        trials = _distances(candidates, X, squares, lanes)
        best, least = 0, np.inf
        for c in range(len(candidates)):
            error = 0.0
            for j in range(len(squares)):
                trials[c, j] = min(trials[c, j], nearest[j]) if q else trials[c, j]
                error += trials[c, j]
            if error < least:
                best, least = c, error
        nearest = trials[best]
        for i in range(len(X)):
            centres[q, i] = candidates[best, i]


@helper
def _assign(distances: ndarray, groups: ndarray) -> float:
    """Give each point its nearest centre, and return the sum of their squared distances."""
    nearest = distances[0]
    groups[:] = 0
    for q in range(1, len(distances)):
        for j in range(len(groups)):
            groups[j] = q if distances[q, j] < nearest[j] else groups[j]
            nearest[j] = min(nearest[j], distances[q, j])
    for q in range(len(distances)):
        if q not in groups:  # a centre without points takes the farthest
            farthest = nearest.argmax()
            groups[farthest], nearest[farthest] = q, 0
    return nearest.sum()


@allocating_kernel
def fit(
    X: ndarray, squares: ndarray, centres: ndarray, tolerance: float, lanes: Lanes
) -> tuple[ndarray, float]:
    """Move the `centres` until their squared shifts sum to `tolerance`, or less.

    Return each point's group, and the sum of the squared distances.
    """
    k, dimensions = centres.shape
    sums = np.zeros((k + 1, dimensions + 1))  # the last column counts the points
    groups, before = np.zeros(len(squares), np.intp), np.zeros(len(squares), np.intp)
    before[:] = k  # a spare row
    shift = np.inf
    for _ in range(_MOST_STEPS):
        error = _assign(_distances(centres, X, squares, lanes), groups)
        if shift <= tolerance:
            break
        for j in range(len(groups)):
            if groups[j] != before[j]:  # after the first steps, few points move
                for i in range(dimensions + 1):
                    value = X[i, j] if i < dimensions else 1
                    sums[groups[j], i] += value
                    sums[before[j], i] -= value
                before[j] = groups[j]
        shift = 0.0
        for q in range(k):
            for i in range(dimensions):
                mean = sums[q, i] / max(sums[q, dimensions], 1)
                shift += (mean - centres[q, i]) ** 2
                centres[q, i] = mean
    return groups, error
