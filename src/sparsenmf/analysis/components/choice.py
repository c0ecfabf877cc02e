"""The rule for the number of components: where the merging starts, and where it stops."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.components.overfit import Overfit
from sparsenmf.analysis.components.rough import PARTS, held_out, in_own_order
from sparsenmf.analysis.settings.stages import Survey, rank_list
from sparsenmf.analysis.settings.thresholds import (
    HALVED_FROM,
    HIGHEST_START,
    STABLE_FROM,
    USUAL_START,
    largest_rank,
)
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Fitting
from sparsenmf.progress import announce
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import in_order
from sparsenmf.solvers.registry import method_named
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.starts import leading_svd

_EXACT = 1e-10  # of the sum of squares: below it, an error is rounding
_STANDARD_ERRORS = 2
_LOWEST_START = 8
_SPARE = 4  # components, at the least, to merge away
# Either is a sign of more components than the start has room for.
_NEARLY_ALL = 0.9  # of the starting components come back
_STEEP = 0.5  # as a `min_gain` that every dimension passes


def _fold_errors(values: Values, rank: int, seed: int, fold: int) -> ndarray:
    """Return the error in one held-out corner, with each number of singular vectors."""
    rows = held_out(values.shape[0], seed, fold, axis=0)
    columns = held_out(values.shape[1], seed, fold, axis=1)
    kept, hidden = values[:, ~columns], values[:, columns]
    Ut, SVt = leading_svd(
        Matrix.from_values(kept[~rows]), rank, generator(seed, rank, fold), spare=8
    )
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
    """Return folds × ranks from 1 up: the held-out error, as a share of rank 1's.

    This is Owen and Perry's bi-cross-validation of the SVD.
    """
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


@dataclass(frozen=True)
class Recommendation:
    """The recommended rank and its grounds. Without structure, k is 1.

    `dimensions` predict held-out data. `unbounded` is what k would be if `ranks` allowed any.
    """

    k: int
    grounds: Literal["too small", "no structure", "unstable", "bounded", "agreement"]
    dimensions: int
    unbounded: int


def _comes_back(overfit: Overfit, k: int) -> bool:
    return bool(overfit.agreements[k - 1, :k].min() >= STABLE_FROM)


def _stop(overfit: Overfit, most: int, ranks: Sequence[int]) -> int:
    """Return the highest of `ranks`, up to `most`, at which all comes back, or else the lowest."""
    return max((k for k in ranks if k <= most and _comes_back(overfit, k)), default=min(ranks))


def recommend(overfit: Overfit, survey: Survey) -> Recommendation:
    """Recommend the most components that all come back, and that held-out data has room for."""
    most = dimensions(overfit.errors, survey.min_gain)
    if most == 1:
        could_test = overfit.errors.shape[1] > 1
        return Recommendation(1, "no structure" if could_test else "too small", 1, 1)
    unbounded = _stop(overfit, most, range(2, most + 1))
    k = unbounded
    if survey.ranks is not None:
        given = rank_list(survey.ranks)
        k = _stop(overfit, most, [each for each in given if each > 1] or given)
    if k != unbounded:
        return Recommendation(k, "bounded", most, unbounded)
    return Recommendation(k, "agreement" if _comes_back(overfit, k) else "unstable", most, k)


def usual_rank(overfit: Overfit, survey: Survey) -> int:
    """Return the rank that is shown unless `k` is set. Without structure, it is the smallest."""
    smallest = min(2, overfit.rank) if survey.ranks is None else min(rank_list(survey.ranks))
    return max(recommend(overfit, survey).k, smallest)


def _too_many(k: int, samples: int) -> int:
    """Return the rank to merge down from. With few samples, a spare component fits just one."""
    return max(2 * k, k + _SPARE) if samples >= HALVED_FROM else max(k, 2)


def overfit_for(data: Prepared, fitting: Fitting, min_gain: float, threads: int) -> Overfit:
    """Fit too many components, and start higher for as long as that seems too few."""
    values = in_own_order(data.distinct_values(fitting))
    method = "kl" if method_named(fitting.method).loss == "kl" else "hals"
    highest = min(largest_rank(values.shape), HIGHEST_START)
    room = min(max(min(values.shape) // 4, _LOWEST_START), USUAL_START)
    while True:
        room = min(room, highest)
        announce(f"Trying up to k = {room}")
        errors = held_out_errors(values, room, method == "kl", fitting.seed, threads)
        if room == highest or dimensions(errors, _STEEP) < room:
            most = dimensions(errors, min_gain)
            rank = min(room, _too_many(most, values.shape[1]))
            overfit = Overfit.fit(values, rank, method, fitting.seed, errors, threads)
            found = _stop(overfit, most, range(1, most + 1))
            if room == highest or found < _NEARLY_ALL * room:
                return overfit
        room *= 2


def reaching(k: int, overfit: Overfit, data: Prepared, fitting: Fitting, threads: int) -> Overfit:
    """Return fits that can be merged down to k: these, or new ones that start higher."""
    if k <= overfit.rank:
        return overfit
    values = in_own_order(data.distinct_values(fitting))
    if k > min(values.shape):
        raise InputError(
            f"{data.names.source}: it cannot have {k} components, with {values.shape[0]:,} fitted "
            f"features and {values.shape[1]:,} distinct samples. Lower `k` or `ranks`."
        )
    rank = min(_too_many(k, values.shape[1]), max(k + _SPARE, USUAL_START), *values.shape)
    return Overfit.fit(values, rank, overfit.method, fitting.seed, overfit.errors, threads)
