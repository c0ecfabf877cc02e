"""The rule that parts samples into groups, given their positions."""

from functools import cache, cached_property, partial
from math import ceil, sqrt
from typing import Literal

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.groups import graph
from sparsenmf.analysis.groups.graph import FEWEST_OF_A_RARE_TYPE, membership
from sparsenmf.analysis.groups.k_means import KMeans
from sparsenmf.experiments.connectivity import silhouettes
from sparsenmf.solvers.parallel import in_order

# The communities at a resolution, k-means from the merged fine communities, or k-means afresh.
Way = float | Literal["merged", "k-means"]

RESOLUTIONS = [0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0]
_STARTS = 3


def silhouette(positions: ndarray, groups: ndarray) -> float:
    """Return the mean silhouette by squared distance, which takes only linear time."""
    members = membership(groups)
    sizes = members.sum(axis=0)
    if len(sizes) < 2:
        return 0.0
    positions = positions.astype(float)
    squares = np.einsum("ij,ij->i", positions, positions)
    sums = np.outer(squares, sizes) + squares @ members - 2 * (positions @ (positions.T @ members))
    own = (np.arange(len(groups)), groups)
    within = sums[own] / np.maximum(sizes[groups] - 1, 1)
    sums[own] = np.inf
    between = (sums / sizes).min(axis=1)
    return float(np.where(sizes[groups] > 1, silhouettes(within, between), 0).mean())


def with_own_groups(groups: ndarray, types: list[ndarray]) -> ndarray:
    """Return the groups with each type's members in a group of their own."""
    groups = groups.copy()
    for members in types:
        groups[members] = groups.max() + 1
    return np.unique(groups, return_inverse=True)[1]


class Partitions:
    """The ways to part some samples, at any number of groups."""

    def __init__(self, positions: ndarray, seed: int, threads: int = 1) -> None:
        self.positions = positions
        self._seed = seed
        self._threads = threads
        self._made: dict[tuple[Way, int], ndarray] = {}
        self._k_means = KMeans(positions)
        count = ceil(sqrt(len(positions)))
        self._nearest = graph.nearest(positions, positions, max(count, FEWEST_OF_A_RARE_TYPE))
        self._graph = graph.neighbour_graph(self._nearest[:, :count])
        self._communities = cache(partial(graph.communities, self._graph))
        self._merged = cache(partial(graph.merged, self._graph))
        # No number of groups can exceed that of the distinct positions.
        self.most = len({each.tobytes() for each in positions})

    @cached_property
    def resolutions(self) -> dict[int, float]:
        """The best resolution for each count of communities, if that is 2 or more."""
        widths = in_order(
            lambda each: self._silhouette(self._communities(each)), RESOLUTIONS, self._threads
        )
        ranked = [resolution for _, resolution in sorted(zip(widths, RESOLUTIONS, strict=True))]
        found = {int(self._communities(each).max()) + 1: each for each in ranked}
        return {count: resolution for count, resolution in found.items() if count > 1}

    @cached_property
    def candidates(self) -> dict[int, float]:
        """The silhouette of the best communities at each count that some resolution gives."""
        return {
            count: self._silhouette(self._communities(resolution))
            for count, resolution in self.resolutions.items()
        }

    def rare_types(self) -> list[ndarray]:
        """Return the members of each small, isolated community."""
        return graph.rare_types(self._nearest)

    def _silhouette(self, groups: ndarray) -> float:
        return silhouette(self.positions, groups)

    def by(self, way: Way, count: int) -> ndarray:
        """Return so many groups, made in this way, or by k-means if it gives another number."""
        count = min(count, self.most)
        if count == 1:
            return np.zeros(len(self.positions), int)
        if not isinstance(way, str) and self._communities(way).max() + 1 == count:
            return self._communities(way)
        if (way, count) not in self._made:
            start = None if way == "k-means" else self._merged().get(count)
            if start is None:
                self._made[way, count] = self._k_means.afresh(count, _STARTS, self._seed)
            else:
                self._made[way, count] = self._k_means.from_groups(start)
        return self._made[way, count]

    def best_of(self, ways: list[Way], count: int) -> Way:
        """Return that one of `ways` which gives so many groups with the best silhouette."""
        if len(set(ways)) == 1:
            return ways[0]
        return max(dict.fromkeys(ways), key=lambda way: self._silhouette(self.by(way, count)))

    def way_to(self, count: int) -> Way:
        """Return the best way to so many groups."""
        ways: list[Way] = ["k-means"]
        if count in self._merged():
            ways.append("merged")
        if count in self.resolutions:
            ways.append(self.resolutions[count])
        return self.best_of(ways, count)

    def best_way(self) -> tuple[Way, int]:
        """Return the way to the best communities and their count, or else to two groups."""
        if not self.candidates:
            return self.way_to(2), 2
        count = max(self.candidates, key=self.candidates.__getitem__)
        return self.resolutions[count], count

    def best(self) -> ndarray:
        """Return the communities with the best silhouette, or two groups if there are none."""
        return self.by(*self.best_way())
