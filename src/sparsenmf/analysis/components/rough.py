"""Rough fits: through a sketch of the matrix where that changes little, and to perturbed data.

A stable solver agrees with itself at any k, so only fits to perturbed data can choose one.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from threading import Lock

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.settings.thresholds import HALVED_FROM, REFITS
from sparsenmf.data import matrices
from sparsenmf.data.labelled import entries
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import fit_once
from sparsenmf.experiments.runs import Run
from sparsenmf.experiments.scores import cluster_weights, largest_component
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.loop import Fit
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options, solver_class
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.sketch import FINEST_TOLERANCE, FURTHER_VECTORS, Sketch

# Resamples fitted from one start each would differ by the solver's luck as well as by the data.
RACE = ("nndsvd", "random", "random")
_FLOOR = 0.01  # of a factor's mean
_RACE_TOLERANCE = 1e-3
_SKETCHED_METHODS = ("hals", "anls", "snmf_r", "snmf_l")
_RANKS_OF_ONE_SKETCH = 32
PARTS = 5  # a fold holds out one part of the features and one of the samples
# Streams of random numbers. A fit's own stream starts with its rank.
_FOLDS, _COUNTS, _SKETCHES, _ORDER, _SPLITS = range(5)
_TOO_SMALL = "the matrix is too small to hold data out at this rank."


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
        race: Options = {"stop": "tolerance", "tol": _RACE_TOLERANCE}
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


def held_out(length: int, seed: int, fold: int, axis: int) -> ndarray:
    """Return a mask of what a fold holds out. It is the same at every rank, to pair the ranks."""
    order = generator(seed, 0, _FOLDS, fold // PARTS, axis).permutation(length)
    return order % min(PARTS, length) == fold % min(PARTS, length)


def in_own_order(values: Values) -> Values:
    """Return the samples in an order that follows from their values alone."""
    direction = generator(0, 0, _ORDER).random(values.shape[0])
    return values[:, np.argsort(direction @ values)]


def unseen_by_parts(samples: int, seed: int) -> ndarray:
    """Return splits × parts × samples: the half that each part leaves out, or of few, the sixth."""
    parts = 2 if samples >= HALVED_FROM else min(REFITS, samples)
    orders = [generator(seed, 0, _SPLITS, n).permutation(samples) for n in range(REFITS // parts)]
    is_unseen = np.array(orders)[:, None] % parts == np.arange(parts)[:, None]
    return is_unseen & (samples > 1)


class Fold:
    """One fold of bi-cross-validation (Owen and Perry 2009), which needs no masked solver.

    Identical columns are held out together.
    """

    def __init__(self, A: Matrix, copy_codes: ndarray, seed: int, number: int) -> None:
        self.A = A
        self.number = number
        self.rows = held_out(A.shape[0], seed, number, axis=0)
        _, originals = np.unique(copy_codes, return_inverse=True)
        self.columns = held_out(int(originals.max()) + 1, seed, number, axis=1)[originals]
        self.fitter = RoughFitter(partial(_training, A.values, self.rows, self.columns), number)

    def fit(self, fitting: Fitting, k: int) -> Run:
        """Fit the kept rows and columns, and score the corner that no step has seen.

        Both factors reach that corner by regression.
        """
        A, rows, columns = self.A, self.rows, self.columns
        if k > min((~rows).sum(), (~columns).sum()):
            raise InputError(_TOO_SMALL)
        loss = solver_class(fitting.method).loss
        fit, run = self.fitter.fit(fitting, k, RACE, self.number, _FOLDS)
        # A zero in the fixed factor keeps its row or column out of a regression.
        Wt = np.zeros((k, len(rows)), A.dtype)
        Wt[:, ~rows] = fit.W.T
        H = loss.refit(A, Wt, rough=True)
        run.Wt = loss.refit(A.T, H * ~columns, rough=True)
        run.held_out = loss.prediction_error(
            Matrix.from_values(A.values[:, columns][rows]),
            np.ascontiguousarray(run.Wt[:, rows]),
            np.ascontiguousarray(H[:, columns]),
        )
        run.clusters = largest_component(H, cluster_weights(run.Wt, H, fitting.cluster_scaling))
        return run


def _training(values: Values, rows: ndarray, columns: ndarray) -> Matrix:
    training = values[:, ~columns][~rows]
    if not entries(training).any():
        raise InputError(_TOO_SMALL)
    return Matrix.from_values(training)


def recounted(values: Values, rows: ndarray, columns: ndarray, seed: int, number: int) -> Matrix:
    """Draw a Poisson resample of the counts behind `values` = rows × counts × columns."""
    counts = matrices.scaled(values, 1 / rows, 1 / columns)
    drawn = generator(seed, 0, _COUNTS, number).poisson(entries(counts))
    resample = matrices.scaled(matrices.with_entries(counts, drawn), rows, columns)
    return Matrix.from_values(resample.astype(values.dtype))
