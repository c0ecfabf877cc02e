"""Trace a front by one of the searches."""

from __future__ import annotations  # so that help() shows the names of the types

from collections.abc import Callable
from typing import Any

from sparsenmf.errors import unknown
from sparsenmf.pareto import SEARCH_OPTIONS
from sparsenmf.pareto.annealing import anneal
from sparsenmf.pareto.budget_path import budget_path
from sparsenmf.pareto.dominance import Point, non_dominated
from sparsenmf.solvers.arrays import MatrixLike
from sparsenmf.solvers.validation import checked_matrix, checked_rank, whole_number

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
