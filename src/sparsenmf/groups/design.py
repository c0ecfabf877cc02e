"""The experiment that gives the samples their positions. This is light to import."""

from sparsenmf.fits.experiment import Experiment
from sparsenmf.settings.stages import Answering, Fitting, Survey
from sparsenmf.solvers.registry import method_named

_TOLERANCE = 1e-4
_LARGEST_RANK = 32  # it only sizes the jobs


def ladder_fitting(seed: int, survey_samples: int, method: str = "hals") -> Fitting:
    return Fitting(method, tol=_TOLERANCE, seed=seed, survey_samples=survey_samples)


def ladders_for(fitting: Fitting, survey: Survey, answering: Answering) -> Experiment:
    """Return a ladder for the surveyed samples and one for each resample, by the answer's loss."""
    loss = method_named(answering.final_method or fitting.method).loss
    rough = ladder_fitting(fitting.seed, fitting.survey_samples, "kl" if loss == "kl" else "hals")
    return Experiment(rough, _LARGEST_RANK, 1 + survey.resamples, "ladders")
