"""One fit, and one restart. Its random numbers depend on the seed, k and its number alone."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from sparsenmf.analysis.settings.stages import Fitting
from sparsenmf.errors import InputError
from sparsenmf.experiments.runs import Run
from sparsenmf.experiments.scores import UNASSIGNED, cluster_weights, largest_component
from sparsenmf.solvers import loop
from sparsenmf.solvers.losses import FROBENIUS
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options, solver_class
from sparsenmf.solvers.seeds import generator

_FLOOR = 0.01  # of a factor's mean


def fit_once(
    A: Matrix, fitting: Fitting, k: int, *identity: int, **changes: Any
) -> tuple[loop.Fit, Run]:
    """Fit once. `identity` starts with the run's number, and `changes` are keywords of the loop."""
    stopping: Options = {
        "stop": fitting.stop,
        "tol": fitting.tol,
        "max_iter": fitting.max_iter,
    }
    rng = generator(fitting.seed, k, *identity)
    started = time.perf_counter()
    fit, notes = loop.run(A, k, rng, fitting.method, **stopping | fitting.options | changes)
    return fit, Run(
        number=identity[0] if identity else 0,
        iterations=fit.n_iter,
        converged=fit.converged or fitting.stop is None,
        seconds=time.perf_counter() - started,
        notes=notes,
    )


def lifted(fit: loop.Fit) -> list[np.ndarray]:
    """Return W and H as a start for multiplicative updates, which cannot raise a zero."""
    return [factor + _FLOOR * factor.mean() for factor in (fit.W, fit.H)]


def measured(A: Matrix, fitting: Fitting, fit: loop.Fit, run: Run, as_fitted: bool = False) -> Run:
    """Return the run with the fit's basis and clusters, and its measures against A.

    With `as_fitted`, a sample's cluster is its largest entry of H, however W is scaled.
    """
    solver = solver_class(fitting.method)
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


def restart(A: Matrix, fitting: Fitting, k: int, number: int, as_fitted: bool = False) -> Run:
    """Fit from a random start, and measure the fit."""
    return measured(A, fitting, *fit_once(A, fitting, k, number), as_fitted)


def attempt(make: Callable[[], Run], number: int) -> Run:
    """Make a run, and record its failure if it finds no fit, so that the other runs go on."""
    try:
        return make()
    except InputError as error:
        return Run(number, failure=str(error))
