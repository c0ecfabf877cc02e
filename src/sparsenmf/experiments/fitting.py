"""Make the runs of an experiment. A run depends on the seed, its rank and its number alone."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from sparsenmf.data.limits import available_memory, require_memory
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.experiments.runs import Run
from sparsenmf.experiments.scores import UNASSIGNED, cluster_weights, largest_component
from sparsenmf.pareto.dominance import Point
from sparsenmf.pareto.front import own_sweep, pareto_front, sweep
from sparsenmf.solvers import loop
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.base import Solver
from sparsenmf.solvers.losses import FROBENIUS
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.own import OwnMethod
from sparsenmf.solvers.registry import METHODS, solver_class
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.validation import checked_matrix

log = logging.getLogger(__name__)
_WORKING_COPIES = 20  # of the factors, in a solver
_BRIEF = {"psa": {"iterations": 1}, "budget": {"points": 2, "starts": 1}}


def fit_once(
    A: Matrix,
    fitting: Fitting,
    k: int,
    *identity: int,
    own: OwnMethod | None = None,
    **changes: Any,
) -> tuple[loop.Fit, Run]:
    """Fit once. `identity` starts with the run's number, and `changes` are keywords of the loop."""
    rng = generator(fitting.seed, k, *identity)
    started = time.perf_counter()
    if own:
        fit, notes = own.run(A, k, rng, fitting.options)
    else:
        keywords = fitting.stopping | fitting.options | changes
        fit, notes = loop.run(A, k, rng, fitting.method, **keywords)
    return fit, Run(
        number=identity[0] if identity else 0,
        iterations=fit.n_iter,
        converged=fit.converged or fitting.stop is None,
        seconds=time.perf_counter() - started,
        notes=notes,
    )


def measured(A: Matrix, fitting: Fitting, fit: loop.Fit, run: Run, as_fitted: bool = False) -> Run:
    """Return the run with the fit's basis and clusters, and its measures against A.

    With `as_fitted`, a sample's cluster is its largest entry of H, however W is scaled.
    """
    solver = solver_class(fitting.method) if fitting.method in METHODS else Solver  # a user's own
    Wt, H = (factor.astype(A.dtype, copy=False) for factor in (fit.W.T, fit.H))
    run.Wt = Wt
    squared_error = A.squared_error(Wt, H)
    run.error = float(np.sqrt(squared_error))
    run.loss = float(squared_error if solver.loss is FROBENIUS else solver.loss.value(A, Wt, H))
    run.zeros_W = float((solver.zero_below >= Wt).mean())
    run.zeros_H = float((solver.zero_below >= H).mean())
    weights = np.ones(len(H)) if as_fitted else cluster_weights(Wt, H, fitting.cluster_scaling)
    run.clusters = np.where(A.column_sums > 0, largest_component(H, weights), UNASSIGNED)
    return run


def restart(
    A: Matrix,
    fitting: Fitting,
    k: int,
    number: int,
    as_fitted: bool = False,
    own: OwnMethod | None = None,
) -> Run:
    """Fit from a random start, and measure the fit."""
    return measured(A, fitting, *fit_once(A, fitting, k, number, own=own), as_fitted)


def attempt(make: Callable[[], Run], number: int) -> Run:
    """Make a run, and record its failure if it finds no fit, so that the other runs go on."""
    try:
        return make()
    except InputError as error:
        return Run(number, failure=str(error))


def _search(
    A: Matrix, fitting: Fitting, k: int, seed: int, brief: bool = False
) -> tuple[list[Point], list[str]]:
    if "settings" not in fitting.options:
        options = fitting.options | (_BRIEF[fitting.method] if brief else {})
        return pareto_front(A, k, fitting.method, seed=seed, **options), []
    stopping = fitting.stopping | ({"max_iter": 1} if brief else {})
    settings = fitting.options["settings"][: 1 if brief else None]
    return sweep(A, k, seed, fitting.method, settings, stopping)


def trace(A: Matrix, fitting: Fitting, k: int, number: int, own: OwnMethod | None = None) -> Run:
    """Search for a front once, and record its points.

    A sweep's `fitting.options["settings"]` lists the method's options for each of its fits.
    """
    started = time.perf_counter()
    if own:
        front, notes = own_sweep(A, k, fitting.seed + number, own, fitting.options["settings"])
    else:
        front, notes = _search(A, fitting, k, fitting.seed + number)
    run = Run(number, seconds=time.perf_counter() - started, notes=notes)
    run.nonzero = [point.nonzero for point in front]
    run.distance = [point.distance for point in front]
    run.one_topic = [float(((point.H > 0).sum(axis=0) == 1).mean()) for point in front]
    run.clusters = np.array([largest_component(point.H, np.ones(k)) for point in front])
    if number == 0:
        run.Wt = np.array([point.W.T for point in front])
        run.H = np.array([point.H for point in front])
    return run


class Runner:
    """The maker of any experiment's runs on one matrix."""

    def __init__(self, values: Values) -> None:
        self.A = checked_matrix(values, values.dtype)
        self._loaded: set[tuple[str, str, int]] = set()
        self._free_memory = available_memory()
        self._own_methods: dict[tuple[str, str], OwnMethod] = {}

    def _is_first(self, experiment: Experiment) -> bool:
        """Return whether a run must first load its kernels, so that no clock counts that."""
        key = (experiment.run_type, experiment.fitting.method, experiment.k)
        is_first = key not in self._loaded
        self._loaded.add(key)
        return is_first and not experiment.function  # which could not be told to stop early

    def _own_method(self, experiment: Experiment) -> OwnMethod | None:
        """Return a user's method, whose file is run once for all its settings and ranks."""
        key = experiment.fitting.method, repr(experiment.function)
        if experiment.function and key not in self._own_methods:
            self._own_methods[key] = OwnMethod.load(experiment.function)
        return self._own_methods.get(key)

    def _front(self, experiment: Experiment, number: int, own: OwnMethod | None) -> Run:
        A = (
            self.A
            if self.A.dtype == np.float64
            else Matrix.from_values(self.A.values.astype(np.float64))
        )
        if experiment.runs > 1 and self._is_first(experiment):  # such searches are compared in time
            _search(A, experiment.fitting, experiment.k, seed=0, brief=True)
        return trace(A, experiment.fitting, experiment.k, number, own)

    def fit(self, experiment: Experiment, number: int) -> Run:
        """Make one run, in the way that the experiment's `run_type` names."""
        own = self._own_method(experiment)
        if experiment.run_type == "fronts":
            return self._front(experiment, number, own)
        if experiment.run_type == "restarts":
            return restart(self.A, experiment.fitting, experiment.k, number)
        if self._is_first(experiment):
            fit_once(self.A, experiment.fitting, experiment.k, max_iter=5)
        run = restart(self.A, experiment.fitting, experiment.k, number, as_fitted=True, own=own)
        run.Wt = np.zeros(0)
        return run

    def run(self, experiment: Experiment, number: int) -> Run:
        """Make one run if the memory allows it, and record any failure in it."""
        shape = self.A.shape
        needed = 8 * min(experiment.k, *shape) * sum(shape) * _WORKING_COPIES
        if needed > self._free_memory / 2:  # asking the system takes as long as a small fit
            require_memory(needed, f"Fitting rank {experiment.k}", "Lower `top_features`")
        # Loaded before the attempt, or a missing package would be stored as a failed run.
        self._own_method(experiment)
        run = attempt(partial(self.fit, experiment, number), number)
        outcome = run.failure or f"{run.iterations} iterations, {run.seconds:.3f} s"
        log.info("fitted %s/%d: %s", experiment.identity, number, outcome)
        return run
