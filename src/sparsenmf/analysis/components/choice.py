"""The rule for the number of components: where the merging starts, and where it stops."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sparsenmf.analysis.components.held_out import dimensions, held_out_errors
from sparsenmf.analysis.components.overfit import Overfit
from sparsenmf.analysis.components.resampling import in_own_order
from sparsenmf.analysis.settings.stages import Survey, rank_list
from sparsenmf.analysis.settings.thresholds import (
    HALVED_FROM,
    HIGHEST_START,
    STABLE_FROM,
    USUAL_START,
    largest_rank,
)
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Fitting
from sparsenmf.progress import announce
from sparsenmf.solvers.registry import method_named

_LOWEST_START = 8
_SPARE = 4  # components, at the least, to merge away
# Either is a sign of more components than the start has room for.
_NEARLY_ALL = 0.9  # of the starting components come back
_STEEP = 0.5  # as a `min_gain` that every dimension passes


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
            f"{data.source}: it cannot have {k} components, with {values.shape[0]:,} fitted "
            f"features and {values.shape[1]:,} distinct samples. Lower `k` or `ranks`."
        )
    rank = min(_too_many(k, values.shape[1]), max(k + _SPARE, USUAL_START), *values.shape)
    return Overfit.fit(values, rank, overfit.method, fitting.seed, overfit.errors, threads)
