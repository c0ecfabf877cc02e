"""Make any one run of any experiment on a prepared matrix."""

from functools import partial
from threading import Lock

import numpy as np

from sparsenmf.data.limits import require_memory
from sparsenmf.fits import fronts
from sparsenmf.fits.experiment import Experiment
from sparsenmf.fits.fitting import attempt, fit_once, restart
from sparsenmf.fits.records import Run
from sparsenmf.fits.resampling import held_out_fit, recounted
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.settings.stages import Fitting
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.validation import checked_matrix

_WORKING_COPIES = 20  # of the factors, in a solver


class Runner:
    """The maker of runs. It keeps what they share: the surveyed columns, and the loaded kernels."""

    def __init__(self, data: Prepared) -> None:
        self.data = data
        self._surveyed: dict[tuple[int, int], tuple[Values, Matrix]] = {}
        self._loaded: set[tuple[str, str, int]] = set()
        self._lock = Lock()

    def _columns(self, fitting: Fitting) -> tuple[Values, Matrix]:
        key = (fitting.survey_samples, fitting.seed)
        with self._lock:
            if key not in self._surveyed:
                values = self.data.surveyed_values(fitting)
                self._surveyed[key] = values, checked_matrix(values, values.dtype)
        return self._surveyed[key]

    def _is_first(self, experiment: Experiment) -> bool:
        key = (experiment.run_type, experiment.fitting.method, experiment.k)
        is_first = key not in self._loaded
        self._loaded.add(key)
        return is_first

    def _restart(self, experiment: Experiment, number: int) -> Run:
        fitting = experiment.fitting
        values, A = self._columns(fitting)
        perturbed = None
        if fitting.resampling == "counts":
            rows = self.data.feature_scale[self.data.feature_scale > 0]
            columns = self.data.sample_scale[self.data.surveyed(fitting)]
            perturbed = recounted(values, rows, columns, fitting.seed, number)
        return restart(A, fitting, experiment.k, number, perturbed=perturbed)

    def _resample(self, experiment: Experiment, number: int) -> Run:
        values, _ = self._columns(experiment.fitting)
        copy_codes = self.data.copy_codes[self.data.surveyed(experiment.fitting)]
        return held_out_fit(values, copy_codes, experiment.fitting, experiment.k, number)

    def _trial(self, experiment: Experiment, number: int) -> Run:
        _, A = self._columns(experiment.fitting)
        if self._is_first(experiment):  # load the kernels before any clock runs
            fit_once(A, experiment.fitting, experiment.k, max_iter=5)
        run = restart(A, experiment.fitting, experiment.k, number, as_fitted=True)
        run.Wt = np.zeros(0)
        return run

    def _front(self, experiment: Experiment, number: int) -> Run:
        values, A = self._columns(experiment.fitting)
        if A.dtype != np.float64:
            A = Matrix.of(values.astype(np.float64))
        if experiment.runs > 1 and self._is_first(experiment):  # such searches are compared in time
            fronts.load_kernels(A, experiment.fitting, experiment.k)
        return fronts.trace(A, experiment.fitting, experiment.k, number)

    def fit(self, experiment: Experiment, number: int) -> Run:
        """Make one run, in the way that the experiment's `run_type` names."""
        make = {
            "restarts": self._restart,
            "resamples": self._resample,
            "trials": self._trial,
            "fronts": self._front,
        }[experiment.run_type]
        return make(experiment, number)

    def run(self, experiment: Experiment, number: int) -> Run:
        """Make one run if the memory allows it, and record any failure in it."""
        shape = self._columns(experiment.fitting)[1].shape
        require_memory(
            8 * min(experiment.k, *shape) * sum(shape) * _WORKING_COPIES,
            f"Fitting rank {experiment.k}",
            "Lower `top_features`",
        )
        return attempt(partial(experiment.make_run, self, number), number)
