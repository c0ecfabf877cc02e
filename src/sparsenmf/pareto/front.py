"""Trace a front: by annealing, by the budget path, or by sweeping a method's penalty."""

from __future__ import annotations  # so that help() shows the names of the types

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import ndarray

from sparsenmf.errors import InputError, unknown
from sparsenmf.pareto import SEARCH_OPTIONS
from sparsenmf.pareto.annealing import anneal
from sparsenmf.pareto.dominance import Point, measured, non_dominated
from sparsenmf.solvers.arrays import MatrixLike
from sparsenmf.solvers.factors import gram, scale_to_unit_length
from sparsenmf.solvers.least_squares import nnls, nnls_within
from sparsenmf.solvers.loop import Fit, run
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.methods.budget import Budget, budget_of
from sparsenmf.solvers.own import OwnMethod
from sparsenmf.solvers.registry import Options, solver_class
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.starts import starting_factors
from sparsenmf.solvers.validation import checked_matrix, checked_rank, whole_number

Trial = tuple[Options, Callable[[], tuple[Fit, list[str]]]]  # a setting, and the way to fit it
_ROUND_SHARES = (0.05, 0.1, 0.2, 0.5)
_MAX_STEPS = 30
_STARTS = 4  # as many as the budget path has
_REFIT_ROUNDS = 30


def _budgets(k: int, n: int, points: int) -> list[int]:
    """Return budgets that are even on a log scale, with the shares that readers look up."""
    shares = [*np.geomspace(0.05 / k, 1, points), 1 / k, *_ROUND_SHARES]
    return sorted({budget_of(max(share, 1 / (k * n)), k * n) for share in shares}, reverse=True)


def _settle(solver: Budget, budget: int) -> Point:
    solver.move_to(budget)
    error = np.inf
    for _ in range(_MAX_STEPS):
        solver.step()
        error, previous = solver.objective(), error
        if previous - error <= 1e-5 * (solver.A.squared_norm - error):
            break
    return measured(solver.A, solver.Wt, solver.H)


def budget_path(A: Matrix, k: int, seed: int, points: int = 36, starts: int = 4) -> list[Point]:
    """Lower the budget of non-zeros from several plain fits, then go back up from each best fit."""
    budgets = _budgets(k, A.shape[1], whole_number("points", points, 2))
    best: dict[int, Point] = {}

    def visit(solver: Budget, budget: int) -> None:
        point = _settle(solver, budget)
        if budget not in best or point.distance < best[budget].distance:
            best[budget] = point

    for start in range(whole_number("starts", starts, 1)):
        rng = generator(seed, k, start)
        Wt, H = starting_factors(A, k, "random", rng)
        solver = Budget(A, Wt, H, rng, nonzero=1.0)
        for budget in budgets:
            visit(solver, budget)
    for budget in [*reversed(budgets), *budgets]:
        visit(solver, budget)
        solver.Wt, solver.H = best[budget].W.T.copy(), best[budget].H.copy()
    return list(best.values())


def _refit_on_support(A: Matrix, H: ndarray, support: ndarray) -> tuple[ndarray, ndarray]:
    """Alternate least squares with H's zeros kept, which undoes a penalty's shrinkage."""
    H = np.ascontiguousarray(H * support)
    Wt = None
    for _ in range(_REFIT_ROUNDS):
        Wt = nnls(gram(H), A.T.project(H), Wt)
        scale_to_unit_length(Wt)
        H = nnls_within(gram(Wt), A.project(Wt), support)
    assert Wt is not None
    return Wt, H


def _front_of(A: Matrix, fits: list[Trial], zero_below: float) -> tuple[list[Point], list[str]]:
    """Make each fit, and refit it on its support, so that shrinkage does not count against it.

    The second result says which fits failed.
    """
    points = []
    failures = []
    for options, make in fits:
        try:
            fit, _ = make()
        except InputError as error:  # a weight too large for the data leaves the other points
            failures.append(f"A fit with {options} failed: {error}")
            continue
        H = fit.H * scale_to_unit_length(fit.W.T.copy())[:, None]
        points.append(measured(A, *_refit_on_support(A, H, zero_below < fit.H)))
    if not points:
        raise InputError(failures[0])
    return non_dominated(points), failures


def sweep(
    A: Matrix, k: int, seed: int, method: str, settings: list[Options], stopping: Options
) -> tuple[list[Point], list[str]]:
    """Fit each setting from a random start and from a good plain fit, for its best showing."""
    plain = (
        run(A, k, generator(seed, k, start), "hals", **stopping)[0] for start in range(_STARTS)
    )
    best = min(plain, key=lambda fit: A.squared_error(fit.W.T, fit.H))
    fits: list[Trial] = []
    for index, options in enumerate(settings):
        for init in ("random", (best.W, best.H)):
            rng = generator(seed, k, index)
            fits.append(
                (options, partial(run, A, k, rng, method, **stopping, init=init, **options))
            )
    return _front_of(A, fits, solver_class(method).zero_below)


def own_sweep(
    A: Matrix, k: int, seed: int, own: OwnMethod, settings: list[Options]
) -> tuple[list[Point], list[str]]:
    """Fit each setting twice, as `sweep` does. A user's method takes no start, so it gets seeds."""
    fits: list[Trial] = [
        (options, partial(own.run, A, k, generator(seed, k, index, start), options))
        for index, options in enumerate(settings)
        for start in range(2)
    ]
    return _front_of(A, fits, zero_below=0)


_SEARCHES: dict[str, Callable[..., list[Point]]] = {"budget": budget_path, "psa": anneal}


def pareto_front(
    A: MatrixLike, k: int, method: str = "budget", *, seed: int = 0, **options: Any
) -> list[Point]:
    """Trace what sparsity in H costs in fit.

    Parameters
    ----------
    A : array, sparse matrix or DataFrame of shape (features, samples)
        Or what `read_matrix` returns.
    k : int
    method : {"budget", "psa"}
        The budget path takes `points` and `starts`. Pareto simulated annealing takes
        `iterations`, `solutions`, `mutation_rate` and `move` ("guided" or "blind").
    seed : int

    Returns
    -------
    list of Point
        From the sparsest to the best fit, none dominating another. Each has `W`, `H`,
        `distance` (‖A − WH‖) and `nonzero` (the share of non-zeros in H).

    References
    ----------
    Foley, Greene and Cunningham, Optimizing conflicting objectives in NMF using Pareto simulated
    annealing. Nadisic et al., Matrix-wise ℓ0-constrained sparse nonnegative least squares.
    """
    if method not in _SEARCHES:
        raise unknown("method", method, _SEARCHES)
    known = SEARCH_OPTIONS[method]
    for name in options.keys() - set(known):
        raise unknown(f"option for {method}:", name, known)
    matrix = checked_matrix(A)
    k, seed = checked_rank(k, matrix), whole_number("seed", seed, 0)
    return non_dominated(_SEARCHES[method](matrix, k, seed, **options))
