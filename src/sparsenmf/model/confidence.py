"""How sure each sample's cluster is, by a vote of the resamples."""

import numpy as np
from numpy import ndarray

from sparsenmf.fits.scores import largest_component
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.scoring import Scorer


def confidence(
    A: Matrix, clusters: ndarray, weights: ndarray, bases: ndarray, scorer: Scorer
) -> ndarray:
    """Return the share of the resamples' `bases` under which each sample keeps its cluster.

    `weights` scale the rows of H before the largest is taken. A sample with no cluster gets NaN.
    """
    votes = np.zeros(len(clusters))
    for basis in bases:
        votes += largest_component(scorer.scores(A, basis, rough=True), weights) == clusters
    return np.where(clusters >= 0, votes / len(bases), np.nan)
