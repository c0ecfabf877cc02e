"""How sure each sample's cluster is, by a vote of the resamples."""

import numpy as np
from numpy import ndarray

from sparsenmf.fits.scores import largest_component
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.scoring import Scorer


def votes(A: Matrix, weights: ndarray, bases: ndarray, scorer: Scorer) -> ndarray:
    """Return the samples' clusters under each of the resamples' `bases`, as resamples × samples.

    `weights` scale the rows of H before the largest is taken.
    """
    scores = (scorer.scores(A, basis, rough=True) for basis in bases)
    return np.array([largest_component(H, weights) for H in scores])


def confidence(clusters: ndarray, votes: ndarray) -> ndarray:
    """Return the share of the votes that are for each sample's cluster, or NaN if it has none."""
    return np.where(clusters >= 0, (votes == clusters).mean(axis=0), np.nan)
