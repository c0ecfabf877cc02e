"""The consensus of labels: how often two samples share a cluster (Brunet et al. 2004)."""

from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from sparsenmf.solvers.seeds import generator, sample_of

MAX_SAMPLES = 2000  # the matrix is quadratic, so above this it is built on a sample
DRAWN_SAMPLES = 500  # in the consensus figure of a user's data
_MAX_SAMPLES_OF_A_SPREAD = 300
_TIE_BREAK = 1e-9


@dataclass(frozen=True)
class Connectivity:
    """A consensus matrix and its measures.

    It covers the samples at `places`, in the tree's order.
    """

    matrix: ndarray
    places: ndarray
    cophenetic: float
    dispersion: float

    def thinned(self, most: int, seed: int) -> "Connectivity":
        """Return this with the matrix cut to a size that can be drawn."""
        kept = sample_of(len(self.places), most, seed)
        return replace(self, matrix=self.matrix[np.ix_(kept, kept)], places=self.places[kept])

    def silhouette(self, clusters: ndarray) -> float:
        """Return the mean silhouette width of all the samples' `clusters`, with distance 1 − C."""
        from sklearn.metrics import silhouette_score

        own = clusters[self.places]
        if not 1 < len(set(own)) < len(own):
            return 0.0
        return float(silhouette_score(1 - self.matrix, own, metric="precomputed"))


def silhouettes(within: ndarray, nearest: ndarray) -> ndarray:
    """Return silhouette widths, from the distances to the own and to the nearest other cluster."""
    return (nearest - within) / np.maximum(np.maximum(within, nearest), 1e-12)


def connectivity(labels: ndarray, seed: int = 0, most: int = MAX_SAMPLES) -> Connectivity:
    """Build the consensus of runs × samples labels, on at `most` so many assigned samples."""
    assigned = np.flatnonzero((labels >= 0).any(axis=0))
    places = assigned[sample_of(len(assigned), most, seed)]
    clusters = np.arange(labels.max(initial=0) + 1)
    members = np.hstack([run[:, None] == clusters for run in labels[:, places]], dtype=np.float32)
    matrix = (members @ members.T).astype(float) / len(labels)
    np.fill_diagonal(matrix, 1)
    if len(places) < 2:
        return Connectivity(matrix, places, 1.0, 1.0)
    distances = squareform(1 - matrix, checks=False)
    # Among many equal distances, rounding can make scipy merge one cluster twice.
    tree = hierarchy.average(distances + _TIE_BREAK * generator(0).random(len(distances)))
    heights = hierarchy.cophenet(tree)
    order = hierarchy.leaves_list(tree)
    if np.allclose(heights, distances, rtol=0, atol=2 * _TIE_BREAK):
        cophenetic = 1.0  # also where every distance is the same, and a correlation undefined
    else:
        cophenetic = float(np.corrcoef(heights, distances)[0, 1]) if np.ptp(heights) else 0.0
    dispersion = float((4 * (matrix - 0.5) ** 2).mean())
    return Connectivity(matrix[np.ix_(order, order)], places[order], cophenetic, dispersion)


def cophenetic_spread(labels: ndarray, draws: int = 200) -> tuple[float, float]:
    """Return the range that holds 95% of the correlations when the runs are drawn again."""
    labels = labels[:, sample_of(labels.shape[1], _MAX_SAMPLES_OF_A_SPREAD, 0)]
    picks = generator(0).integers(len(labels), size=(draws, len(labels)))
    correlations = [connectivity(labels[pick]).cophenetic for pick in picks]
    low, high = np.quantile(correlations, [0.025, 0.975])
    return float(low), float(high)
