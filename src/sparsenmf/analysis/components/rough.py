"""The survey's fits, which go through a sketch of the matrix where that changes little."""

import time
from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np

from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import fit_once
from sparsenmf.experiments.runs import Run
from sparsenmf.solvers.loop import Fit
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import solver_class
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.sketch import FINEST_TOLERANCE, FURTHER_VECTORS, Sketch

# Resamples fitted from one start each would differ by the solver's luck as well as by the data.
RACE = ("nndsvd", "random", "random")
_FLOOR = 0.01  # of a factor's mean
_RACE_TOLERANCE = 1e-3
_SKETCHED_METHODS = ("hals", "anls", "snmf_r", "snmf_l")
_RANKS_OF_ONE_SKETCH = 32
_SKETCHES = 2  # a stream of random numbers, beside those of `resampling`


class RoughFitter:
    """The maker of rough fits to one matrix, which keeps its sketch for every rank.

    `matrix` makes the matrix when it is needed, so that a fitter holds no copy of the data.
    `identity` tells it from the other matrices of a survey.
    """

    def __init__(self, matrix: Callable[[], Matrix], *identity: int) -> None:
        self._matrix = matrix
        self._identity = identity
        self._sketches: dict[int, Sketch] = {}
        self._lock = Lock()

    def _sketch(self, fitting: Fitting, k: int) -> Sketch | None:
        if fitting.method not in _SKETCHED_METHODS or fitting.stop != "tolerance":
            return None
        vectors = max(k, _RANKS_OF_ONE_SKETCH) + FURTHER_VECTORS
        with self._lock:
            if vectors not in self._sketches:
                rng = generator(fitting.seed, 0, _SKETCHES, *self._identity)
                self._sketches[vectors] = Sketch.from_matrix(self._matrix(), vectors, rng)
        return self._sketches[vectors] if self._sketches[vectors].suits(k) else None

    def _race(
        self, fitting: Fitting, k: int, starts: Sequence[str], *identity: int
    ) -> tuple[Fit, Run]:
        A = self._matrix()
        if len(starts) == 1:
            return fit_once(A, fitting, k, *identity, init=starts[0])
        loss = solver_class(fitting.method).loss
        race = {"stop": "tolerance", "tol": _RACE_TOLERANCE}
        fits = [
            fit_once(A, fitting, k, *identity, place, init=init, **race)[0]
            for place, init in enumerate(starts)
        ]
        best = min(fits, key=lambda fit: loss.value(A, fit.W.T, fit.H))
        return fit_once(A, fitting, k, *identity, init=(best.W, best.H))

    def fit(
        self, fitting: Fitting, k: int, starts: Sequence[str], *identity: int
    ) -> tuple[Fit, Run]:
        """Race the `starts` to a loose tolerance, and finish the best.

        `identity` starts with the run's number.
        """
        starts = starts if k > 1 else starts[-1:]
        sketch = self._sketch(fitting, k)
        if sketch is None:
            return self._race(fitting, k, starts, *identity)
        started = time.perf_counter()
        rng = generator(fitting.seed, k, *identity)
        fit, *others = [sketch.start(k, init, rng) for init in starts]
        if others:
            raced = [sketch.fit(each, _RACE_TOLERANCE, fitting.max_iter) for each in (fit, *others)]
            fit, _ = min(raced, key=lambda pair: pair[1])
        fit, _ = sketch.fit(fit, fitting.tol, fitting.max_iter)
        if fitting.method != "hals" or fitting.tol < FINEST_TOLERANCE:  # the sketch is not enough
            return fit_once(self._matrix(), fitting, k, *identity, init=(fit.W, fit.H))
        run = Run(identity[0], iterations=fit.n_iter, converged=fit.converged)
        run.seconds = time.perf_counter() - started
        return fit, run


def lifted(fit: Fit) -> list[np.ndarray]:
    """Return W and H as a start for multiplicative updates, which cannot raise a zero."""
    return [factor + _FLOOR * factor.mean() for factor in (fit.W, fit.H)]
