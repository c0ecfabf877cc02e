"""The compiled inner step of Pareto simulated annealing: mutate, then accept or undo.

A side is (X, its Gram matrix, the compressed rows of A that go with X's rows), where X is W
(m × k) or Hᵀ (n × k). A solution's `score` holds ‖A − WH‖² and the number of non-zeros in H.
"""

from numpy import exp, ndarray, sqrt

from sparsenmf.solvers.kernels.jit import inlined, kernel
from sparsenmf.solvers.kernels.sparse import Rows

Side = tuple[ndarray, ndarray, Rows]
ZEROING_MOVES = 0.2  # of the blind moves on H


@inlined
def acceptance(distance_change: float, nonzero_change: float, weight: float, T: float) -> float:
    """Return Foley et al.'s equation 3, on relative changes weighed by 1 − weight and weight."""
    return exp(min(0.0, -((1 - weight) * distance_change + weight * nonzero_change) / T))


@kernel
def acceptance_map(changes: ndarray, weight: float, T: float, out: ndarray) -> None:
    """Fill `out` with the probability of acceptance for every pair of changes."""
    for row in range(len(changes)):
        for column in range(len(changes)):
            out[row, column] = acceptance(changes[row], changes[column], weight, T)


@inlined
def _descent(side: Side, other: Side, row: int, q: int) -> float:
    """Return minus half the derivative of ‖A − WH‖² by X[row, q]."""
    (X, _, (indptr, indices, data)), (Y, other_gram, _) = side, other
    result = 0.0
    for entry in range(indptr[row], indptr[row + 1]):
        result += data[entry] * Y[indices[entry], q]
    for p in range(X.shape[1]):
        result -= X[row, p] * other_gram[p, q]
    return result


@inlined
def _assign(X: ndarray, gram: ndarray, row: int, q: int, value: float) -> None:
    change = value - X[row, q]
    for p in range(X.shape[1]):
        gram[p, q] += change * X[row, p]
        gram[q, p] += change * X[row, p]
    gram[q, q] += change * change
    X[row, q] = value


@inlined
def _move(
    side: Side,
    other: Side,
    score: ndarray,
    rule: tuple[bool, bool, float, float],
    draws: tuple[ndarray, ndarray, float, float],
    undo: ndarray,
) -> None:
    """Mutate the entries `places` of one side, and keep the result by `acceptance`."""
    (X, gram, _), other_gram, k = side, other[1], side[0].shape[1]
    (is_H, guided, weight, T), (places, noise, zeroing_draw, verdict) = rule, draws
    error, nonzeros = score[0], score[1]
    # The fall in squared error that pays for one more non-zero, by the same rule.
    price = 2 * weight / (1 - weight) * error / max(nonzeros, 1) if is_H else 0.0
    for step in range(len(places)):
        row, q = divmod(places[step], k)
        old, curvature = X[row, q], other_gram[q, q]
        undo[step] = old
        if curvature <= 1e-9:  # a dead component, where the running sums are only drift
            continue
        descent = _descent(side, other, row, q)
        if guided:
            best = max(0.0, old + descent / curvature)
            value = max(0.0, best * (1 + noise[step])) if curvature * best**2 > price else 0.0
        elif is_H and zeroing_draw < ZEROING_MOVES:
            value = 0.0
        else:
            value = max(0.0, old + noise[step] * sqrt(max(gram[q, q], 0.0) / len(X)))
        error += (value - old) * ((value - old) * curvature - 2 * descent)
        nonzeros += int(value > 0) - int(old > 0) if is_H else 0
        _assign(X, gram, row, q, value)
    error = max(error, 1e-300)
    changes = sqrt(error / score[0]) - 1, (nonzeros - score[1]) / max(score[1], 1)
    if nonzeros > 0 and verdict < acceptance(changes[0], changes[1], weight, T):
        score[0], score[1] = error, nonzeros
        return
    for step in range(len(places) - 1, -1, -1):
        row, q = divmod(places[step], k)
        _assign(X, gram, row, q, undo[step])


@kernel
def advance(
    sides: tuple[Side, Side],
    score: ndarray,
    rule: tuple[bool, float, float],
    draws: tuple[ndarray, ...],
    undo: ndarray,
) -> None:
    """Make a series of moves; move t takes the draws from bounds[t] to bounds[t + 1]."""
    (guided, weight, T), (on_H, bounds, places, noise, uniform) = rule, draws
    for t in range(len(on_H)):
        side, other = (sides[1], sides[0]) if on_H[t] else sides
        own = slice(bounds[t], bounds[t + 1])
        mutation = (places[own], noise[own], uniform[t, 0], uniform[t, 1])
        _move(side, other, score, (on_H[t], guided, weight, T), mutation, undo)
