"""One search for a front."""

import time

import numpy as np

from sparsenmf.analysis.settings.stages import Fitting
from sparsenmf.experiments.runs import Run
from sparsenmf.experiments.scores import largest_component
from sparsenmf.pareto.dominance import Point, non_dominated
from sparsenmf.pareto.front import pareto_front
from sparsenmf.pareto.sweep import sweep
from sparsenmf.solvers.matrix import Matrix

_BRIEF = {"psa": {"iterations": 1}, "budget": {"points": 2, "starts": 1}}


def _search(
    A: Matrix, fitting: Fitting, k: int, seed: int, brief: bool = False
) -> tuple[list[Point], list[str]]:
    if "settings" not in fitting.options:
        options = fitting.options | (_BRIEF[fitting.method] if brief else {})
        return pareto_front(A, k, fitting.method, seed=seed, **options), []
    stopping = {
        "stop": fitting.stop,
        "tol": fitting.tol,
        "max_iter": 1 if brief else fitting.max_iter,
    }
    settings = fitting.options["settings"][: 1 if brief else None]
    points, notes = sweep(A, k, seed, fitting.method, settings, stopping)
    return non_dominated(points), notes


def load_kernels(A: Matrix, fitting: Fitting, k: int) -> None:
    """Run a brief search, so that no clock counts the loading of its kernels."""
    _search(A, fitting, k, 0, brief=True)


def trace(A: Matrix, fitting: Fitting, k: int, number: int) -> Run:
    """Search for a front once, and record its points.

    A sweep's `fitting.options["settings"]` lists the method's options for each of its fits.
    """
    started = time.perf_counter()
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
