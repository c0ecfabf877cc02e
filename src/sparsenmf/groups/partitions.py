"""The rule that parts samples into groups, given their positions."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt

import numpy as np
from numpy import ndarray
from scipy import sparse

from sparsenmf.groups import graph
from sparsenmf.groups.graph import membership

RESOLUTIONS = [0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0]
_K_MEANS_STARTS = 3


def silhouette(positions: ndarray, groups: ndarray) -> float:
    """Return the mean silhouette by squared distance, which takes only linear time."""
    members = membership(groups)
    sizes = members.sum(axis=0)
    if len(sizes) < 2:
        return 0.0
    squares = (positions.astype(float) ** 2).sum(axis=1)
    sums = np.outer(squares, sizes) + squares @ members - 2 * positions @ (positions.T @ members)
    own = (np.arange(len(groups)), groups)
    within = sums[own] / np.maximum(sizes[groups] - 1, 1)
    sums[own] = np.inf
    between = (sums / sizes).min(axis=1)
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-12)
    return float((widths * (sizes[groups] > 1)).mean())


def with_own_groups(groups: ndarray, types: list[ndarray]) -> ndarray:
    """Return the groups with each type's members in a group of their own."""
    groups = groups.copy()
    for members in types:
        groups[members] = groups.max() + 1
    return np.unique(groups, return_inverse=True)[1]


@dataclass(frozen=True)
class Partitions:
    """The ways to part some samples, at any number of groups."""

    positions: ndarray
    seed: int

    @cached_property
    def _graph(self) -> sparse.csr_matrix:
        return graph.neighbour_graph(self.positions, ceil(sqrt(len(self.positions))))

    @cached_property
    def _merged(self) -> dict[int, ndarray]:
        return graph.merged(self._graph)

    @cached_property
    def most(self) -> int:
        """The number of distinct positions, which no number of groups can exceed."""
        return len(np.unique(self.positions, axis=0))

    @cached_property
    def communities(self) -> dict[int, ndarray]:
        """The graph's communities over the resolutions, by their count, if that is 2 or more."""
        found = [graph.communities(self._graph, resolution) for resolution in RESOLUTIONS]
        found.sort(key=self._silhouette)  # so that the best of each count is kept
        return {int(groups.max()) + 1: groups for groups in found if groups.any()}

    def _silhouette(self, groups: ndarray) -> float:
        return silhouette(self.positions, groups)

    def _k_means(self, count: int, start: ndarray | None = None) -> ndarray:
        from sklearn.cluster import KMeans

        k_means = KMeans(count, n_init=_K_MEANS_STARTS, random_state=self.seed % 2**32)
        if start is not None:
            members = membership(start)
            k_means.set_params(init=(members / members.sum(axis=0)).T @ self.positions, n_init=1)
        return np.unique(k_means.fit_predict(self.positions), return_inverse=True)[1]

    def at(self, count: int) -> ndarray:
        """Return so many groups: the candidate with the best silhouette."""
        candidates = [self._k_means(min(count, self.most))]
        if count in self._merged and count <= self.most:
            candidates.append(self._k_means(count, self._merged[count]))
        if count in self.communities:
            candidates.append(self.communities[count])
        return max(candidates, key=self._silhouette)

    def best(self) -> ndarray:
        """Return the communities with the best silhouette, or two groups if there are none."""
        return max(self.communities.values() or [self.at(2)], key=self._silhouette)
