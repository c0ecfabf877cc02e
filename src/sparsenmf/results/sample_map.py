"""A map of the samples in two dimensions, from H."""

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.data.prepared import Prepared
from sparsenmf.results.solution import Solution
from sparsenmf.runs.likeness import nearest
from sparsenmf.solvers.seeds import sample_of

EMBEDDED_FROM = 300  # samples
_LANDMARKS = 1000
_LANDMARKS_A_GROUP = 15
_NEIGHBOURS = 4


def _principal(points: ndarray) -> ndarray:
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :2]
    axes *= np.sign(axes[abs(axes).argmax(axis=0), range(axes.shape[1])])
    return np.pad(centred @ axes, ((0, 0), (0, 2 - axes.shape[1])))


def _embedded(points: ndarray, groups: ndarray, seed: int) -> ndarray:
    """t-SNE places some samples, with a few of every group, and they place the rest."""
    from sklearn.manifold import TSNE

    chosen = [sample_of(len(points), _LANDMARKS, seed)]
    for members in (np.flatnonzero(groups == group) for group in range(groups.max() + 1)):
        chosen.append(members[sample_of(len(members), _LANDMARKS_A_GROUP, seed)])
    landmarks = np.unique(np.concatenate(chosen))
    start = _principal(points[landmarks])
    start *= 1e-4 / max(start.std(), 1e-12)
    tsne = TSNE(init=start, max_iter=500, random_state=seed % 2**32)
    placed = tsne.fit_transform(points[landmarks]).astype(float)
    places = nearest(points, points[landmarks], _NEIGHBOURS)
    around = placed[places]
    # A neighbour in another island must not draw a sample into the sea between.
    apart = np.linalg.norm(around - around[:, :1], axis=2)
    gaps = np.stack(
        [np.linalg.norm(points - points[landmarks[each]], axis=1) for each in places.T], 1
    )
    weights = (apart <= 0.15 * np.ptp(placed)) / (gaps + 1e-9) ** 2
    weights /= weights.sum(axis=1, keepdims=True)
    found = np.einsum("jn,jnd->jd", weights, around)
    found[landmarks] = placed
    return found


def map_table(data: Prepared, solution: Solution, groups: ndarray, seed: int) -> pd.DataFrame:
    """Near samples have a like make-up. One with no make-up is left out."""
    placed = np.flatnonzero(groups >= 0)
    points = solution.model.positions(solution.H)[placed]
    is_crowded = len(points) >= EMBEDDED_FROM and points.shape[1] > 3
    x, y = (_embedded(points, groups[placed], seed) if is_crowded else _principal(points)).T
    return pd.DataFrame(
        {"sample": [data.samples[place] for place in placed], "x": x.round(4), "y": y.round(4)}
    )
