"""Make any one run of any experiment on a prepared matrix."""

from functools import cache, partial
from threading import Lock

import numpy as np

from sparsenmf.analysis.components.resampling import Fold, recounted
from sparsenmf.analysis.components.rough import RACE, RoughFitter
from sparsenmf.analysis.settings.stages import Fitting
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data.limits import available_memory, require_memory
from sparsenmf.experiments import front_search
from sparsenmf.experiments.experiment import Experiment
from sparsenmf.experiments.fitting import attempt, fit_once, measured, restart
from sparsenmf.experiments.runs import Run
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.validation import checked_matrix

_WORKING_COPIES = 20  # of the factors, in a solver


class _Surveyed:
    """The surveyed columns, with the sketches of them and of their folds."""

    def __init__(self, data: Prepared, fitting: Fitting) -> None:
        self.values = data.surveyed_values(fitting)
        self.A = checked_matrix(self.values, self.values.dtype)
        self.quickest = A = Matrix.quickest(self.A.values)
        self.fitter = RoughFitter(lambda: A)
        self.fold = cache(partial(Fold, A, data.copy_codes[data.surveyed(fitting)], fitting.seed))


class Runner:
    """The maker of runs. It keeps what they share: the surveyed columns, and the loaded kernels."""

    def __init__(self, data: Prepared) -> None:
        self.data = data
        self._surveyed: dict[tuple[int, int], _Surveyed] = {}
        self._loaded: set[tuple[str, str, int]] = set()
        self._lock = Lock()
        self._free_memory = available_memory()

    def _columns(self, fitting: Fitting) -> _Surveyed:
        key = (fitting.survey_samples, fitting.seed)
        with self._lock:
            if key not in self._surveyed:
                self._surveyed[key] = _Surveyed(self.data, fitting)
        return self._surveyed[key]

    def _is_first(self, experiment: Experiment) -> bool:
        key = (experiment.run_type, experiment.fitting.method, experiment.k)
        is_first = key not in self._loaded
        self._loaded.add(key)
        return is_first

    def _restart(self, experiment: Experiment, number: int) -> Run:
        A = self._columns(experiment.fitting).A
        return restart(A, experiment.fitting, experiment.k, number)

    def _rough_restart(self, experiment: Experiment, number: int) -> Run:
        fitting = experiment.fitting
        surveyed = self._columns(fitting)
        if fitting.resampling == "counts":
            rows = self.data.feature_scale[self.data.feature_scale > 0]
            columns = self.data.sample_scale[self.data.surveyed(fitting)]
            redrawn = recounted(surveyed.values, rows, columns, fitting.seed, number)
            found = RoughFitter(lambda: redrawn).fit(fitting, experiment.k, RACE, number)
        else:
            found = surveyed.fitter.fit(fitting, experiment.k, ["random"], number)
        return measured(surveyed.quickest, fitting, *found)

    def _resample(self, experiment: Experiment, number: int) -> Run:
        return self._columns(experiment.fitting).fold(number).fit(experiment.fitting, experiment.k)

    def _trial(self, experiment: Experiment, number: int) -> Run:
        A = self._columns(experiment.fitting).A
        if self._is_first(experiment):  # load the kernels before any clock runs
            fit_once(A, experiment.fitting, experiment.k, max_iter=5)
        run = restart(A, experiment.fitting, experiment.k, number, as_fitted=True)
        run.Wt = np.zeros(0)
        return run

    def _front(self, experiment: Experiment, number: int) -> Run:
        A = self._columns(experiment.fitting).A
        if A.dtype != np.float64:
            A = Matrix.of(A.values.astype(np.float64))
        if experiment.runs > 1 and self._is_first(experiment):  # such searches are compared in time
            front_search.load_kernels(A, experiment.fitting, experiment.k)
        return front_search.trace(A, experiment.fitting, experiment.k, number)

    def fit(self, experiment: Experiment, number: int) -> Run:
        """Make one run, in the way that the experiment's `run_type` names."""
        make = {
            "restarts": self._restart,
            "rough_restarts": self._rough_restart,
            "resamples": self._resample,
            "trials": self._trial,
            "fronts": self._front,
        }[experiment.run_type]
        return make(experiment, number)

    def run(self, experiment: Experiment, number: int) -> Run:
        """Make one run if the memory allows it, and record any failure in it."""
        shape = self._columns(experiment.fitting).A.shape
        needed = 8 * min(experiment.k, *shape) * sum(shape) * _WORKING_COPIES
        if needed > self._free_memory / 2:  # asking the system takes as long as a small fit
            require_memory(needed, f"Fitting rank {experiment.k}", "Lower `top_features`")
        return attempt(partial(experiment.make_run, self, number), number)
