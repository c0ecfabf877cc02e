"""The experiments that the keys ask for: ladders, and a survey. This is light to import."""

from dataclasses import replace

from sparsenmf.analysis.settings.stages import Answering, Survey, rank_list
from sparsenmf.analysis.settings.thresholds import largest_rank
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.solvers.registry import method_named

_TOLERANCE = 1e-4
_LARGEST_RANK = 32  # it only sizes the jobs
RESTARTS = 5
RESAMPLES = 10
_RANKS = range(2, 9)


def ladder_fitting(seed: int, survey_samples: int, method: str = "hals") -> Fitting:
    """Return the settings of a ladder's rough fits."""
    return Fitting(method, tol=_TOLERANCE, seed=seed, survey_samples=survey_samples)


def ladders_for(
    fitting: Fitting, survey: Survey, answering: Answering, tfidf: str | None
) -> Experiment:
    """Return a ladder for the surveyed samples and one for each repeat.

    Their loss is the answer's, except that weighed terms are grouped far better by the KL loss.
    """
    is_kl = tfidf or method_named(answering.final_method or fitting.method).loss == "kl"
    rough = ladder_fitting(fitting.seed, fitting.survey_samples, "kl" if is_kl else "hals")
    return Experiment(rough, _LARGEST_RANK, 1 + survey.repeats, "ladders")


def surveyed_ranks(survey: Survey, shape: tuple[int, int] | None = None) -> list[int]:
    """Return the ranks that are surveyed whatever the answer is. By default there are none."""
    if survey.ranks is not None:
        return rank_list(survey.ranks)
    usual = [k for k in _RANKS if shape is None or k <= largest_rank(shape)]
    return usual if survey.is_asked_for else []


def _loose(fitting: Fitting, survey: Survey, times: int) -> Fitting:
    """Loosen the tolerance, since too high a rank converges slowly."""
    return replace(fitting, tol=max(times * fitting.tol, survey.survey_tol or 0))


def resamples_at(k: int, fitting: Fitting, survey: Survey) -> Experiment:
    """Return the experiment that holds data out at rank k."""
    return Experiment(_loose(fitting, survey, 10), k, survey.resamples or RESAMPLES, "resamples")


def experiments_at(k: int, fitting: Fitting, survey: Survey) -> list[Experiment]:
    """Return the resamples and the restarts at rank k."""
    restarts = survey.restarts or RESTARTS
    return [
        resamples_at(k, fitting, survey),
        Experiment(_loose(fitting, survey, 1), k, restarts, "rough_restarts"),
    ]


Task = tuple[Experiment, int]  # and the run's number


def tasks_of(experiments: list[Experiment]) -> list[Task]:
    """List every run once, though several experiments may share it."""
    tasks = {
        (experiment.identity, number): (experiment, number)
        for experiment in experiments
        for number in range(experiment.runs)
    }
    return list(tasks.values())
