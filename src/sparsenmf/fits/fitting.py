"""One fit, and one restart. Its random numbers depend on the seed, k and its number alone."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from sparsenmf.errors import InputError
from sparsenmf.fits.records import Run
from sparsenmf.fits.scores import UNASSIGNED, cluster_weights, largest_component
from sparsenmf.settings.stages import Fitting
from sparsenmf.solvers import loop
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options, solver_class
from sparsenmf.solvers.seeds import generator

_STARTS = ("nndsvd", "random", "random")
_RACE_TOLERANCE = 100  # times the fit's own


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


def best_of_starts(A: Matrix, fitting: Fitting, k: int, *identity: int) -> tuple[loop.Fit, Run]:
    """Race several starts to a loose tolerance, and finish the best.

    Resamples fitted from one start each would differ by the solver's luck as well as by the data.
    """
    loss = solver_class(fitting.method).loss
    race = {"stop": "tolerance", "tol": _RACE_TOLERANCE * fitting.tol}
    fits = [
        fit_once(A, fitting, k, *identity, place, init=init, **race)[0]
        for place, init in enumerate(_STARTS if k > 1 else _STARTS[-1:])
    ]
    best = min(fits, key=lambda fit: loss.value(A, fit.W.T, fit.H))
    return fit_once(A, fitting, k, *identity, init=(best.W, best.H))


def restart(
    A: Matrix,
    fitting: Fitting,
    k: int,
    number: int,
    as_fitted: bool = False,
    perturbed: Matrix | None = None,
) -> Run:
    """Fit from a random start, to `perturbed` if that is given, and measure the fit against A.

    With `as_fitted`, a sample's cluster is its largest entry of H, however W is scaled.
    """
    solver = solver_class(fitting.method)
    if perturbed:
        fit, run = best_of_starts(perturbed, fitting, k, number)
    else:
        fit, run = fit_once(A, fitting, k, number)
    Wt, H = fit.W.T, fit.H
    run.Wt = Wt
    run.error = float(np.sqrt(A.squared_error(Wt, H)))
    run.loss = float(solver.loss.value(A, Wt, H))
    run.zeros_W = float((solver.zero_below >= Wt).mean())
    run.zeros_H = float((solver.zero_below >= H).mean())
    weights = np.ones(k) if as_fitted else cluster_weights(Wt, H, fitting.cluster_scaling)
    run.clusters = np.where(A.column_sums > 0, largest_component(H, weights), UNASSIGNED)
    return run


def attempt(make: Callable[[], Run], number: int) -> Run:
    """Make a run, and record its failure if it finds no fit, so that the other runs go on."""
    try:
        return make()
    except InputError as error:
        return Run(number, failure=str(error))
