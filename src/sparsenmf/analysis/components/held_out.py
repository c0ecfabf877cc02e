"""How many dimensions predict held-out data, by Owen and Perry's bi-cross-validation of the SVD."""

from functools import partial

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.components.resampling import PARTS, held_out
from sparsenmf.data import matrices
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import in_order
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.starts import leading_svd

_EXACT = 1e-10  # of the sum of squares: below it, an error is rounding
_STANDARD_ERRORS = 2


def _fold_errors(values: Values, rank: int, seed: int, fold: int) -> ndarray:
    """Return the error in one held-out corner, with each number of singular vectors."""
    rows = held_out(values.shape[0], seed, fold, axis=0)
    columns = held_out(values.shape[1], seed, fold, axis=1)
    kept, hidden = values[:, ~columns], values[:, columns]
    Ut, SVt = leading_svd(Matrix.of(kept[~rows]), rank, generator(seed, rank, fold), spare=8)
    left = kept[rows] @ SVt.T * matrices.reciprocal((SVt**2).sum(axis=1))
    right = Ut @ hidden[~rows]
    corner = hidden[rows]
    total = matrices.sums(corner, 0, power=2).sum() or 1.0
    matched = ((left.T @ corner) * right).sum(axis=1).cumsum()
    products = (left.T @ left) * (right @ right.T)
    predicted = products.cumsum(axis=0).cumsum(axis=1).diagonal()
    return np.maximum(1 + (predicted - 2 * matched) / total, _EXACT)


def held_out_errors(
    values: Values, rank: int, are_counts: bool, seed: int, threads: int
) -> ndarray:
    """Return folds × ranks from 1 up: the held-out error, as a share of rank 1's."""
    if min(values.shape) < 2:
        return np.ones((PARTS, 1))
    values = values.astype(float, copy=False)
    if are_counts:  # this evens out Poisson noise, and keeps the rank
        rows, columns = (
            np.sqrt(matrices.reciprocal(matrices.sums(values, axis))) for axis in (1, 0)
        )
        values = matrices.scaled(values, rows, columns)
    folds = in_order(partial(_fold_errors, values, rank, seed), range(PARTS), threads)
    reached = min(map(len, folds))
    return np.array([errors[:reached] / errors[0] for errors in folds])


def dimensions(errors: ndarray, min_gain: float) -> int:
    """Go up from rank 1, to each rank that predicts clearly better than the last one that did.

    Each further dimension must also gain `min_gain` of what the earlier ones did on average.
    """
    best = 1
    for rank in range(2, errors.shape[1] + 1):
        before, after = errors[:, best - 1], errors[:, rank - 1]
        gains = (before - after) / (before + after)
        noise = _STANDARD_ERRORS * gains.std(ddof=1) / np.sqrt(len(gains))
        further = (before - after).mean() / (rank - best)
        earlier = (1 - before.mean()) / max(best - 1, 1)
        if gains.mean() > max(noise, 1e-6) and further >= min_gain * earlier:
            best = rank
    return best
