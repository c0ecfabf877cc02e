"""How sure each sample's cluster is, by a vote of the resamples."""

import numpy as np
from numpy import ndarray

from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import fit_once
from sparsenmf.experiments.scores import largest_component
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import row_lengths, unit_rows
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import in_order
from sparsenmf.solvers.registry import solver_class
from sparsenmf.solvers.scoring import Scorer


def refitted_bases(
    values: Values, Wt: ndarray, fitting: Fitting, is_unseen: ndarray, threads: int
) -> ndarray:
    """Fit each part of the samples from Wᵀ on, and return their Wᵀ at the same lengths."""

    def refitted(unseen: ndarray) -> ndarray:
        part = Matrix.of(values[:, ~unseen])
        H = solver_class(fitting.method).loss.refit(part, Wt, rough=True)
        if len(Wt) > min(part.shape) or not H.any():
            return Wt
        return fit_once(part, fitting, len(Wt), init=(Wt.T, H))[0].W.T

    bases = in_order(refitted, is_unseen.reshape(-1, values.shape[1]), threads)
    return unit_rows(np.array(bases)) * row_lengths(Wt)[:, None]


def votes(A: Matrix, weights: ndarray, bases: ndarray, scorer: Scorer) -> ndarray:
    """Return the samples' clusters under each of the resamples' `bases`, as resamples × samples.

    `weights` scale the rows of H before the largest is taken.
    """
    scores = (scorer.scores(A, basis, rough=True) for basis in bases)
    return np.array([largest_component(H, weights) for H in scores])


def confidence(clusters: ndarray, votes: ndarray) -> ndarray:
    """Return the share of the votes that are for each sample's cluster, or NaN if it has none."""
    return np.where(clusters >= 0, (votes == clusters).mean(axis=0), np.nan)
