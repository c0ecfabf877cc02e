"""The one iteration loop with its stopping rules, and `factorize` on top of it.

A stopping rule is called after every iteration, and says whether to stop.
"""

from __future__ import annotations  # so that help() shows the names of the types

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import DTypeLike

from sparsenmf.errors import InputError, unknown
from sparsenmf.solvers.arrays import MatrixLike
from sparsenmf.solvers.base import Solver
from sparsenmf.solvers.factors import winners
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options, check_option_names, solver_class
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.starts import Init, starting_factors
from sparsenmf.solvers.validation import checked_matrix, checked_rank, number, whole_number

Rule = Callable[[Solver], bool]
_NEARLY_EXACT = 1e-4  # an objective on its way to zero never settles as a share of itself
_WORTH_HAVING = 1e-4  # of the objective
MAX_ITER = 10_000
TOL = 1e-8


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


@dataclass(frozen=True)
class Fit:
    """One factorization, A ≈ W @ H. `converged` says whether the stopping rule ended the fit.

    `dead` counts the components that are all zero.
    """

    W: ndarray = field(repr=False)
    H: ndarray = field(repr=False)
    n_iter: int
    converged: bool
    dead: int = 0


def check_options(method: str, options: Options) -> None:
    """Refuse options that the method lacks, and values that are no numbers from 0 up."""
    check_option_names(method, options)
    for name, value in options.items():
        is_unset = value is None and getattr(solver_class(method), name) is None
        if not is_unset and not (name == "eta" and value == "max"):
            number(name, value)


def without_dead(Wt: ndarray, H: ndarray) -> tuple[int, list[str]]:
    """Clear what is left of dead components, which could win an argmax. Count and note them."""
    is_dead = ~(Wt.any(axis=1) & H.any(axis=1))
    Wt[is_dead] = 0
    H[is_dead] = 0
    count = int(is_dead.sum())
    note = f"{count} of {len(H)} components are all zero. Lower k or the penalty."
    return count, [note] if count else []


def run(
    A: Matrix,
    k: int,
    rng: np.random.Generator,
    method: str = "snmf_r",
    stop: str | None = "tolerance",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    init: Init = "random",
    **options: Any,
) -> tuple[Fit, list[str]]:
    """Fit once, and return the fit with the solver's notes."""
    check_options(method, options)
    k = checked_rank(k, A)
    max_iter = whole_number("max_iter", max_iter, 1)
    should_stop = stopping_rule(stop, number("tol", tol))
    converged = False
    with np.errstate(all="ignore"):
        Wt, H = starting_factors(A, k, init, rng)
        solver = solver_class(method)(A, Wt, H, rng, **options)
        while solver.iteration < max_iter and not converged:
            solver.step()
            solver.iteration += 1
            converged = should_stop(solver)
        solver.finish()
    Wt, H = solver.Wt, solver.H
    if not (np.isfinite(Wt).all() and np.isfinite(H).all()):
        raise InputError(f"{method} diverged. Lower its penalty, or use another method.")
    notes = solver.notes()
    dead, on_the_dead = without_dead(Wt, H)
    if dead == k:
        weights = ", ".join(f"{name} = {value}" for name, value in options.items())
        raise InputError(
            f"{method} collapsed to zero: its penalty ({weights or 'the default'}) outweighs data "
            f"whose largest value is {A.storage.largest:.3g}. Lower it, or scale the data up."
        )
    return Fit(Wt.T, H, solver.iteration, converged, dead), notes + on_the_dead


def factorize(
    A: MatrixLike,
    k: int,
    method: str = "snmf_r",
    *,
    seed: int = 0,
    stop: str | None = "tolerance",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    init: Init = "random",
    dtype: DTypeLike = "float64",
    threads: int = 1,
    **options: Any,
) -> Fit:
    """Factorize a non-negative matrix as A ≈ WH.

    Parameters
    ----------
    A : array, sparse matrix or DataFrame of shape (features, samples)
        Or what `read_matrix` returns. Sparse input is never made dense.
    k : int
        The rank, from 1 to min(A.shape).
    method : str
        "snmf_r", "snmf_l", "anls", "hals", "mu", "dur", "kl", "pgd", "cnmf", "gdcls", "lnmf",
        "snmf_liu", "budget" or "budget_kl". Its options, such as `beta`, are passed by name.
    seed : int
        The same seed gives the same bits, with any number of threads.
    stop : {"tolerance", "bicluster", "connectivity", None}
        None runs exactly `max_iter` iterations.
    max_iter : int
    tol : float
        The relative change of the objective per iteration at which "tolerance" stops.
    init : {"random", "nndsvd"} or a pair (W, H)
    dtype : {"float64", "float32"}
    threads : int

    Returns
    -------
    Fit
        `W` of shape (features, k), `H` of shape (k, samples), `n_iter`, `converged`, and the
        number of `dead` components. With "lnmf", WH does not approximate A.

    Examples
    --------
    >>> fit = factorize([[1, 2], [2, 4], [3, 6]], 1, "hals")
    >>> (fit.W @ fit.H).round(3).tolist()
    [[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]]

    References
    ----------
    Kim and Park, Sparse non-negative matrix factorizations via alternating
    non-negativity-constrained least squares.
    """
    matrix = checked_matrix(A, dtype, threads)
    k = checked_rank(k, matrix)
    rng = generator(whole_number("seed", seed, 0), k, 0)
    fit, notes = run(matrix, k, rng, method, stop, max_iter, tol, init, **options)
    if stop is not None and not fit.converged:
        notes.append(f"{method} did not converge in {max_iter} iterations; raise max_iter.")
    for note in notes:
        warnings.warn(note, RuntimeWarning, stacklevel=2)
    return fit
