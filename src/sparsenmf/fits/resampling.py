"""Fits to perturbed data. A stable solver agrees with itself at any k; only these can choose."""

import numpy as np
from numpy import ndarray

from sparsenmf.data import margins
from sparsenmf.data.labelled import entries
from sparsenmf.errors import InputError
from sparsenmf.fits.fitting import best_of_starts
from sparsenmf.fits.records import Run
from sparsenmf.fits.scores import cluster_weights, largest_component
from sparsenmf.settings.stages import Fitting
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import solver_class
from sparsenmf.solvers.seeds import generator

PARTS = 5  # a fold holds out one part of the features and one of the samples
_FOLDS, _COUNTS = 0, 1  # streams of random numbers; a fit's first key is its rank


def held_out(length: int, seed: int, fold: int, axis: int) -> ndarray:
    """Return a mask of what a fold holds out. It is the same at every rank, to pair the ranks."""
    order = generator(seed, 0, _FOLDS, fold // PARTS, axis).permutation(length)
    return order % min(PARTS, length) == fold % min(PARTS, length)


def held_out_fit(values: Values, copy_codes: ndarray, fitting: Fitting, k: int, fold: int) -> Run:
    """Fit one fold of bi-cross-validation (Owen and Perry 2009), which needs no masked solver.

    Fit the kept rows and columns, extend both factors to the held-out ones by regression, and
    score the corner that none of this has seen. Identical columns are held out together.
    """
    loss = solver_class(fitting.method).loss
    rows = held_out(values.shape[0], fitting.seed, fold, axis=0)
    _, originals = np.unique(copy_codes, return_inverse=True)
    columns = held_out(originals.max() + 1, fitting.seed, fold, axis=1)[originals]
    kept_rows = values[~rows]
    training = kept_rows[:, ~columns]
    if k > min(training.shape) or not entries(training).any():
        raise InputError("the matrix is too small to hold data out at this rank.")
    fit, run = best_of_starts(Matrix.of(training), fitting, k, fold, _FOLDS)
    H = loss.refit(Matrix.of(kept_rows), fit.W.T, rough=True)
    run.Wt = loss.refit(Matrix.of(values[:, ~columns]).T, H[:, ~columns], rough=True)
    run.held_out = loss.prediction_error(
        Matrix.of(values[:, columns][rows]),
        np.ascontiguousarray(run.Wt[:, rows]),
        np.ascontiguousarray(H[:, columns]),
    )
    run.clusters = largest_component(H, cluster_weights(run.Wt, H, fitting.cluster_scaling))
    return run


def recounted(values: Values, rows: ndarray, columns: ndarray, seed: int, number: int) -> Matrix:
    """Draw a Poisson resample of the counts behind `values` = rows × counts × columns."""
    counts = margins.scaled(values, 1 / rows, 1 / columns)
    drawn = generator(seed, 0, _COUNTS, number).poisson(entries(counts))
    resample = margins.scaled(margins.with_entries(counts, drawn), rows, columns)
    return Matrix.of(resample.astype(values.dtype))
