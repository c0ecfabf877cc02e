"""A map of the samples in two dimensions, from their positions."""

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.groups.grouping import Grouping
from sparsenmf.analysis.groups.positions import Neighbours
from sparsenmf.analysis.report.tsne import tsne
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data.matrices import reciprocal
from sparsenmf.solvers.seeds import sample_of

EMBEDDED_FROM = 300  # samples
_LANDMARKS = 500
_LANDMARKS_A_GROUP = 15


def _principal(points: ndarray) -> ndarray:
    """Return the first two principal components, each with its largest weight positive."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    axes *= np.sign(axes[abs(axes).argmax(axis=0), range(axes.shape[1])])
    return np.pad(centred @ axes, ((0, 0), (0, 2 - axes.shape[1])))


def _among(neighbours: Neighbours, groups: ndarray, coordinates: ndarray) -> ndarray:
    """Place samples among the voters of their own group, and so never between two groups."""
    weights = neighbours.weights_of_winners(groups)
    weights = weights * reciprocal(weights.sum(axis=0))
    return np.stack([(weights * axis[neighbours.places]).sum(axis=0) for axis in coordinates.T], 1)


def _embedded(points: ndarray, groups: ndarray, seed: int) -> ndarray:
    """Place some samples by t-SNE, with a few of every group, and let them place the rest."""
    chosen = [sample_of(len(points), _LANDMARKS, seed)]
    for members in (np.flatnonzero(groups == group) for group in range(groups.max() + 1)):
        chosen.append(members[sample_of(len(members), _LANDMARKS_A_GROUP, seed)])
    landmarks = np.unique(np.concatenate(chosen))
    placed = tsne(points[landmarks], _principal(points[landmarks]))
    return _among(Neighbours.nearest(points, points[landmarks]), groups[landmarks], placed)


def map_method(grouping: Grouping) -> str:
    """Return how the map is made: "t-SNE" for many samples, and otherwise "PCA"."""
    samples, dimensions = grouping.atlas.surveyed.shape
    return "t-SNE" if samples >= EMBEDDED_FROM and dimensions > 3 else "PCA"


def map_table(data: Prepared, grouping: Grouping, seed: int) -> pd.DataFrame:
    """Tabulate each sample's place on the map, and its total. One with no group is left out."""
    points = grouping.atlas.surveyed.astype(float)
    groups = grouping.shown.surveyed
    is_crowded = map_method(grouping) == "t-SNE"
    surveyed = _embedded(points, groups, seed) if is_crowded else _principal(points)
    placed = np.flatnonzero(grouping.shown.groups >= 0)
    x, y = _among(grouping.source.neighbours, groups, surveyed)[placed].T
    names = [data.samples[place] for place in placed]
    return pd.DataFrame(
        {"sample": names, "x": x.round(4), "y": y.round(4), "total": data.totals[placed]}
    )
