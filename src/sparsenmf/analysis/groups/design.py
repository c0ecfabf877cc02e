"""The experiment that gives the samples their positions. This is light to import."""

from sparsenmf.analysis.settings.stages import Answering, Survey
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.solvers.registry import method_named

_TOLERANCE = 1e-4
_LARGEST_RANK = 32  # it only sizes the jobs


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
