"""Make any one run on a data set's surveyed samples: a survey's, a ladder's or a comparison's."""

from functools import cache, partial

from sparsenmf.analysis.components.rough import RACE, Fold, RoughFitter, recounted
from sparsenmf.analysis.groups.positions import ladder_run
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.experiments.fitting import Runner, measured
from sparsenmf.experiments.runs import Run
from sparsenmf.solvers.matrix import Matrix


class SurveyRunner(Runner):
    """A runner that keeps what its runs share: the sketches of the samples and of their folds."""

    def __init__(self, data: Prepared, fitting: Fitting) -> None:
        self.data = data
        self.values = data.surveyed_values(fitting)
        super().__init__(self.values)
        self.quickest = A = Matrix.quickest(self.A.values)
        self.fitter = RoughFitter(lambda: A)
        self.fold = cache(
            partial(Fold, A, data.selection.copy_codes[data.surveyed(fitting)], fitting.seed)
        )

    def _rough_restart(self, fitting: Fitting, k: int, number: int) -> Run:
        if fitting.resampling == "counts":
            rows = self.data.feature_scale[self.data.feature_scale > 0]
            columns = self.data.sample_scale[self.data.surveyed(fitting)]
            redrawn = recounted(self.values, rows, columns, fitting.seed, number)
            found = RoughFitter(lambda: redrawn).fit(fitting, k, RACE, number)
        else:
            found = self.fitter.fit(fitting, k, ["random"], number)
        return measured(self.quickest, fitting, *found)

    def fit(self, experiment: Experiment, number: int) -> Run:
        """Make one run, in the way that the experiment's `run_type` names."""
        match experiment.run_type:
            case "rough_restarts":
                return self._rough_restart(experiment.fitting, experiment.k, number)
            case "resamples":
                return self.fold(number).fit(experiment.fitting, experiment.k)
            case "ladders":
                return ladder_run(self.data, experiment.fitting, number)
        return super().fit(experiment, number)
