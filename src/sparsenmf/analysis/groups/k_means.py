"""k-means for some points, at any number of groups."""

from math import log

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.groups.graph import membership
from sparsenmf.solvers.factors import lanes
from sparsenmf.solvers.kernels import k_means
from sparsenmf.solvers.kernels.dense import COMBINE_REGISTERS

_TOLERANCE = 1e-4  # of a coordinate's variance, as in scikit-learn


class KMeans:
    """The ways to part some points by k-means."""

    def __init__(self, points: ndarray) -> None:
        self._X = np.ascontiguousarray((points - points.mean(axis=0)).T, np.float32)
        self._squares = np.einsum("ij,ij->j", self._X, self._X)
        self._tolerance = _TOLERANCE * float(self._squares.mean()) / len(self._X)
        self._lanes = lanes(self._X, COMBINE_REGISTERS)

    def _fit(self, centres: ndarray) -> tuple[ndarray, float]:
        groups, error = k_means.fit(self._X, self._squares, centres, self._tolerance, self._lanes)
        return np.unique(groups, return_inverse=True)[1], error

    def from_groups(self, groups: ndarray) -> ndarray:
        """Return the groups that the means of these lead to."""
        members = membership(groups)
        means = (members / members.sum(axis=0)).T @ self._X.T
        return self._fit(means.astype(np.float32))[0]

    def afresh(self, count: int, starts: int, seed: int) -> ndarray:
        """Return the best groups of some starts, which are drawn as scikit-learn draws them."""
        rng = np.random.RandomState(seed % 2**32)
        candidates = 2 + int(log(count))
        fits = []
        for _ in range(starts):
            draws = np.vstack([rng.rand(1).repeat(candidates), rng.rand(count - 1, candidates)])
            centres = np.empty((count, len(self._X)), np.float32)
            k_means.starts(self._X, self._squares, draws, centres, self._lanes)
            fits.append(self._fit(centres))
        return min(fits, key=lambda fit: fit[1])[0]
