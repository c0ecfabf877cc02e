"""Small sets of samples that lie apart from all the others."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy import ndarray
from scipy.cluster.hierarchy import linkage
from sklearn.decomposition import PCA
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize

from sparsenmf.data.prepared import Prepared
from sparsenmf.runs.covering import SMALLEST_KIND
from sparsenmf.runs.likeness import nearest
from sparsenmf.solvers.seeds import sample_of

_MOST_SEARCHED = 5000  # samples: the tree needs every distance
_DIMENSIONS = 30
_LARGEST = 0.03  # of the samples: more win a component of their own
_NEIGHBOURS = SMALLEST_KIND - 1
_GAP = 1.5  # the distance to the nearest outsiders, over that to the nearest members


def _points(values: Any, searched: ndarray, seed: int) -> ndarray:
    """Square roots keep one large value from setting a sample apart, and angles ignore depth."""
    roots = values.T**0.5
    axes = PCA(_DIMENSIONS, svd_solver="arpack", random_state=seed % 2**32)
    return normalize(axes.fit(roots[searched]).transform(roots)).astype(float)


def _small_branches(points: ndarray) -> Iterator[list[int]]:
    branches = [[place] for place in range(len(points))]
    for left, right, _, size in linkage(points, "ward"):
        is_small = size <= _LARGEST * len(points)
        branches.append(branches[int(left)] + branches[int(right)] if is_small else [])
        if len(branches[-1]) >= SMALLEST_KIND:
            yield branches[-1]


def _gap(points: ndarray, members: list[int]) -> float:
    distances = euclidean_distances(points[members], points)
    inside = np.sort(distances[:, members])[:, 1 : _NEIGHBOURS + 1]
    distances[:, members] = np.inf
    outside = np.partition(distances, _NEIGHBOURS)[:, :_NEIGHBOURS]
    return outside.mean() / (inside.mean() + 1e-3)  # or rounding would part equal samples


def with_islands(data: Prepared, seed: int) -> Prepared:
    """Those that share no sample with a kind that is known, the most isolated first."""
    filled = np.flatnonzero(data.values.sum(axis=0))
    searched = filled[sample_of(len(filled), _MOST_SEARCHED, seed)]
    if _LARGEST * len(searched) < SMALLEST_KIND or data.values.shape[0] <= _DIMENSIONS:
        return data
    everyone = _points(data.values, searched, seed)
    points = everyone[searched]
    gaps = [(_gap(points, branch), branch) for branch in _small_branches(points)]
    stand_ins = nearest(everyone[filled], points, 1)[:, 0]
    for gap, branch in sorted(gaps, reverse=True):
        if gap < _GAP:
            break
        members = filled[np.isin(stand_ins, branch)].tolist()
        if all(set(members).isdisjoint(known) for known in data.rare_kinds):
            data = replace(data, islands=[*data.islands, members])
    return data
