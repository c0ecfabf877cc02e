"""The experiments of a rank survey, and the ranks that it searches. This is light to import."""

from dataclasses import replace

from sparsenmf.fits.experiment import Experiment, largest_rank
from sparsenmf.settings.stages import Fitting, Survey, rank_list

COARSE_RANKS = [2, 3, 4, 5, 6, 8, 12, 16]
ALWAYS_UP_TO = 8  # a search tries the coarse ranks above this only while they gain
HIGH_RANKS = [20, 24, 32]


def first_ranks(survey: Survey, shape: tuple[int, int] | None = None) -> list[int]:
    """Return the ranks that were given, or else the coarse round's."""
    if survey.ranks is not None:
        return rank_list(survey.ranks)
    return [k for k in COARSE_RANKS if shape is None or k <= largest_rank(shape)] or [1]


def second_ranks(recommended: int, best: int, shape: tuple[int, int]) -> list[int]:
    """Return the fine round's ranks, from the coarse round's choice and its best rank."""
    below = max((k for k in COARSE_RANKS if k < recommended), default=recommended)
    above = min((k for k in COARSE_RANKS if k > recommended), default=recommended)
    wanted = set(range(below + 1, above))
    if best < COARSE_RANKS[-1]:  # the error stopped falling somewhere on the way to the best
        wanted |= set(range(max((k for k in COARSE_RANKS if k < best), default=best) + 1, best))
    ranks = sorted(wanted - set(COARSE_RANKS))
    if best == COARSE_RANKS[-1] and recommended >= COARSE_RANKS[-2]:  # there may be more
        ranks = HIGH_RANKS if recommended == best else [*ranks[-3:], *HIGH_RANKS[:2]]
    return [k for k in ranks if k <= largest_rank(shape)]


def survey_tolerance(fitting: Fitting, survey: Survey) -> float:
    """Return the survey's loose tolerance.

    Too high a rank converges slowly, and decides nothing.
    """
    return max(fitting.tol, survey.survey_tol or 0)


def restarts_at(k: int, fitting: Fitting, survey: Survey, is_whole: bool = True) -> Experiment:
    """Return the experiment that fits all the surveyed data at rank k: whole, or its first runs."""
    loose = replace(fitting, tol=survey_tolerance(fitting, survey))
    runs = survey.restarts if is_whole else min(survey.restarts, survey.first_restarts)
    return Experiment(loose, k, runs, "rough_restarts")


def resamples_at(k: int, fitting: Fitting, survey: Survey, is_whole: bool = True) -> Experiment:
    """Return the experiment that holds data out at rank k: whole, or its first runs."""
    loose = replace(fitting, tol=max(10 * fitting.tol, survey_tolerance(fitting, survey)))
    runs = survey.resamples if is_whole else min(survey.resamples, survey.first_resamples)
    return Experiment(loose, k, runs, "resamples")


def experiments_at(k: int, fitting: Fitting, survey: Survey, is_whole: bool) -> list[Experiment]:
    """Return both experiments at rank k."""
    return [each(k, fitting, survey, is_whole) for each in (resamples_at, restarts_at)]
