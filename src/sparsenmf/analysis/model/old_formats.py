"""How a model of format 2 reads texts, gives groups and corrects a batch, as when it was saved."""

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.read import words
from sparsenmf.data import matrices
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import entries
from sparsenmf.solvers.arrays import Values

ROUNDS = 12
MOST_SAMPLES = 5000
_PRIOR = 5
_MOST_FOLD = 100
_MUTUAL_NEIGHBOURS = 20
_FARTHEST = 1.1  # times the distance to the nearest


def reading(keys: Plain) -> Plain:
    """Return the reading keys without the stop words of several parts, which had no effect."""
    listed = keys.get("stop_words", words.english_stop_words())
    return keys | {"stop_words": sorted(set(listed) - set(words.compounds(listed)))}


def nearest_centre(H: ndarray, centres: ndarray) -> ndarray:
    """Return each sample's group, by the square roots of its shares of H, or -1 if it has none."""
    positions = np.sqrt(H * matrices.reciprocal(H.sum(axis=0))).T.astype(float)
    closeness = 2 * np.einsum("jq,gq->jg", positions, centres) - (centres**2).sum(axis=1)
    return np.where(positions.any(axis=1), closeness.argmax(axis=1), -1)


def _directions(W: ndarray, H: ndarray) -> ndarray:
    """Return samples × components, at the same angles as the columns of WH."""
    points = np.linalg.qr(W, mode="r") @ H
    return (points * matrices.reciprocal(np.linalg.norm(points, axis=0))).T


def _nearly_nearest(squares: ndarray, count: int) -> ndarray:
    """Return a mask of each row's `count` smallest entries, if they are close to its least."""
    close = squares <= _FARTHEST**2 * squares.min(axis=1, keepdims=True)
    for row in np.flatnonzero(close.sum(axis=1) > count):
        close[row, np.argsort(squares[row], kind="stable")[count:]] = False
    return close


def _mutual_neighbours(ours: ndarray, theirs: ndarray) -> tuple[ndarray, ...]:
    share = min(1 / 3, _MUTUAL_NEIGHBOURS / min(len(ours), len(theirs)))
    squares = -2 * ours @ theirs.T
    squares += (ours**2).sum(axis=1)[:, None] + 1e-12
    squares += (theirs**2).sum(axis=1)
    forth = _nearly_nearest(squares, max(1, round(share * len(theirs))))
    back = _nearly_nearest(squares.T, max(1, round(share * len(ours))))
    return np.nonzero(forth & back.T)


def next_factors(
    factors: ndarray,
    values: Values,
    H: ndarray,
    W: ndarray,
    anchors: ndarray,
    fitted_W: ndarray,
    logged: bool,
) -> ndarray:
    """Return a new batch's next factors, from those that its `values` were divided by.

    Its samples are set against WH of their mutual neighbours among the `anchors`, which are the
    scores of the model's own samples. `fitted_W` is W as it was fitted.
    """
    ours, theirs = _mutual_neighbours(_directions(fitted_W, H), _directions(fitted_W, anchors))
    partners = np.bincount(ours, minlength=H.shape[1])
    observed = values @ (partners > 0).astype(float)
    expected = W @ (anchors[:, theirs] @ (1 / partners[ours]))
    if logged:
        found = factors * 2 ** ((observed - expected) / np.count_nonzero(partners))
    else:
        numbers = entries(values)
        prior = _PRIOR * np.quantile(numbers[numbers > 0], 0.1) if numbers.any() else 1
        expected = expected * observed.sum() / expected.sum()
        found = (observed * factors + prior) / (expected + prior)
    return found.clip(1 / _MOST_FOLD, _MOST_FOLD)
