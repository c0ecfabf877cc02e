"""A front from a penalised method, by sweeping its penalty."""

import numpy as np
from numpy import ndarray

from sparsenmf.errors import InputError
from sparsenmf.pareto.dominance import Point, measured
from sparsenmf.solvers.factors import gram, scale_to_unit_length
from sparsenmf.solvers.least_squares import nnls, nnls_within
from sparsenmf.solvers.loop import run
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options, solver_class
from sparsenmf.solvers.seeds import generator

_STARTS = 4  # as many as the budget path has
_REFIT_ROUNDS = 30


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


def sweep(
    A: Matrix,
    k: int,
    seed: int,
    method: str,
    settings: list[Options],
    stopping: Options,
) -> tuple[list[Point], list[str]]:
    """Fit each setting from a random start and from a good plain fit, for its best showing.

    Every fit is refitted on its support, so that shrinkage does not count against it. The
    second result says which fits failed.
    """
    plain = (
        run(A, k, generator(seed, k, start), "hals", **stopping)[0] for start in range(_STARTS)
    )
    best = min(plain, key=lambda fit: A.squared_error(fit.W.T, fit.H))
    points = []
    failures = []
    for index, options in enumerate(settings):
        for init in ("random", (best.W, best.H)):
            rng = generator(seed, k, index)
            try:
                fit, _ = run(A, k, rng, method, init=init, **stopping, **options)
            except InputError as error:  # a weight too large for the data leaves the other points
                failures.append(f"A fit with {options} failed: {error}")
                continue
            support = solver_class(method).zero_below < fit.H
            H = fit.H * scale_to_unit_length(fit.W.T.copy())[:, None]
            points.append(measured(A, *_refit_on_support(A, H, support)))
    if not points:
        raise InputError(failures[0])
    return points, failures
