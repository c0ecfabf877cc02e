"""Stopping rules. Each is called after every iteration, and says whether to stop."""

from collections.abc import Callable

import numpy as np

from sparsenmf.errors import unknown
from sparsenmf.solvers.base import Solver
from sparsenmf.solvers.factors import winners

Rule = Callable[[Solver], bool]
_NEARLY_EXACT = 1e-4  # an objective on its way to zero never settles as a share of itself
_WORTH_HAVING = 1e-4  # of the objective


def _unchanged(observe: Callable[[Solver], bytes], interval: int, tests: int) -> Rule:
    previous, streak = b"", 0

    def should_stop(solver: Solver) -> bool:
        nonlocal previous, streak
        if solver.iteration % interval:
            return False
        current = observe(solver)
        previous, streak = current, streak + 1 if current == previous else 0
        return streak >= tests

    return should_stop


def _biclusters(solver: Solver) -> bytes:
    return winners(solver.Wt).tobytes() + winners(solver.H).tobytes()


def _partition(solver: Solver) -> bytes:
    """Return each sample's first fellow in its cluster: the connectivity, in linear space."""
    _, first, group = np.unique(winners(solver.H), return_index=True, return_inverse=True)
    return first[group].tobytes()


def _tolerance(tol: float) -> Rule:
    previous, streak = np.inf, 0

    def should_stop(solver: Solver) -> bool:
        nonlocal previous, streak
        if solver.iteration % solver.test_interval:
            return False
        current = solver.objective()
        scale = solver.loss.scale(solver.A)
        size = current
        is_nearly_exact = current < _NEARLY_EXACT * scale
        if is_nearly_exact:
            # One deep sample can make a poor fit to all the others look nearly exact.
            size = max(current, _NEARLY_EXACT * scale * solver.A.evenness**2)
        rounding = np.finfo(solver.A.dtype).eps * scale / 25
        settled = abs(previous - current) <= max(tol * solver.test_interval * size, rounding)
        previous = current
        streak = streak + 1 if settled else 0
        if streak < 2:  # twice, because not every method's objective is monotonic
            return False
        if is_nearly_exact and solver.has_stalled(max(_WORTH_HAVING * size, 100 * rounding)):
            streak = 0
        return streak > 0

    return should_stop


def stopping_rule(name: str | None, tol: float) -> Rule:
    """Return a new stopping rule by its name."""
    match name:
        case "bicluster":  # Kim & Park, section 4.3
            return _unchanged(_biclusters, interval=5, tests=11)
        case "connectivity":  # Brunet et al.
            return _unchanged(_partition, interval=10, tests=40)
        case "tolerance":
            return _tolerance(tol)
        case None:
            return lambda solver: False
    raise unknown("stopping rule", name, ["bicluster", "connectivity", "tolerance", None])
