"""The experiment that gives the samples their positions. This is light to import."""

from importlib import import_module
from typing import TYPE_CHECKING

from sparsenmf.analysis.settings.stages import Answering, Fitting, Survey
from sparsenmf.experiments.experiment import Experiment
from sparsenmf.solvers.registry import method_named

if TYPE_CHECKING:
    from sparsenmf.analysis.components.runner import Runner
    from sparsenmf.experiments.runs import Run

_TOLERANCE = 1e-4
_LARGEST_RANK = 32  # it only sizes the jobs


class Ladders(Experiment):
    """A fit at each of many ranks: first to all the samples, and then to each resample."""

    def make_run(self, runner: "Runner", number: int) -> "Run":
        """Fit the ladder of this number."""
        positions = import_module(
            "sparsenmf.analysis.groups.positions"
        )  # planning must not load NumPy
        return positions.ladder_run(runner.data, self.fitting, number)


def ladder_fitting(seed: int, survey_samples: int, method: str = "hals") -> Fitting:
    """Return the settings of a ladder's rough fits."""
    return Fitting(method, tol=_TOLERANCE, seed=seed, survey_samples=survey_samples)


def ladders_for(
    fitting: Fitting, survey: Survey, answering: Answering, tfidf: str | None
) -> Ladders:
    """Return a ladder for the surveyed samples and one for each repeat.

    Their loss is the answer's, except that weighed terms are grouped far better by the KL loss.
    """
    is_kl = tfidf or method_named(answering.final_method or fitting.method).loss == "kl"
    rough = ladder_fitting(fitting.seed, fitting.survey_samples, "kl" if is_kl else "hals")
    return Ladders(rough, _LARGEST_RANK, 1 + survey.repeats, "ladders")
