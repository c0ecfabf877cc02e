"""How far apart groups are, and how well two groupings agree."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy import ndarray
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from sparsenmf.data import margins

_SHALLOWEST_VALLEY = 0.5  # the density between two groups, as a share of the lower peak's
_FEWEST_ON_A_BRIDGE = 3


def silhouette(values: Any, groups: ndarray) -> float:
    """The mean silhouette by cosine distance in the centred data, in linear time and memory.

    It is taken in the data, since H itself always looks like k tight groups.
    """
    values = values[:, groups >= 0]
    _, groups, sizes = np.unique(groups[groups >= 0], return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return 0.0
    mean = margins.sums(values, 1) / len(groups)
    squares = margins.sums(values, 0, power=2) - 2 * (mean @ values) + mean @ mean
    inverse = margins.reciprocal(np.sqrt(squares.clip(0)))[:, None]
    members = np.eye(len(sizes))[groups] * inverse
    sums = values @ members - np.outer(mean, members.sum(axis=0))
    cosines = (values.T @ sums - mean @ sums) * inverse  # summed over each group's members
    own = (np.arange(len(groups)), groups)
    within = 1 - (cosines[own] - 1) / np.maximum(sizes[groups] - 1, 1)
    cosines[own] = -np.inf
    nearest = 1 - (cosines / sizes).max(axis=1)
    widths = (nearest - within) / np.maximum(np.maximum(within, nearest), 1e-12)
    return float((widths * (sizes[groups] > 1)).mean())


def crossed(first: ndarray, second: ndarray) -> ndarray:
    """How many samples each pair of groups shares."""
    both = (first >= 0) & (second >= 0)
    counts = np.zeros((max(first.max(), 0) + 1, max(second.max(), 0) + 1))
    np.add.at(counts, (first[both], second[both]), 1)
    return counts


def adjusted_rand(first: ndarray, second: ndarray) -> float:
    def pairs(counts: ndarray) -> float:
        return float((counts * (counts - 1) / 2).sum())

    counts = crossed(first, second)
    rows = pairs(counts.sum(axis=1))
    columns = pairs(counts.sum(axis=0))
    by_chance = rows * columns / max(pairs(counts.sum()), 1)
    room = (rows + columns) / 2 - by_chance
    return (pairs(counts) - by_chance) / room if room else 1.0


def renaming(reference: ndarray, other: ndarray, count: int) -> ndarray:
    """For each of `other`'s `count` groups, its match in `reference`, one to one, or else -2."""
    ours, theirs = linear_sum_assignment(crossed(reference, other), maximize=True)
    renamed = np.full(count + 1, -2)  # the last is for a sample with no group
    renamed[theirs] = ours
    return renamed


def agreeing(reference: ndarray, other: ndarray) -> ndarray:
    """The samples that `other` puts in the same group, once its groups are matched."""
    return renaming(reference, other, max(other.max(), 0) + 1)[other] == reference


def _run_together(first: ndarray, second: ndarray) -> bool:
    """Whether there is no valley on the line between two groups' means."""
    start = first.mean(axis=0)
    line = second.mean(axis=0) - start
    along = (np.vstack([first, second]) - start) @ line / max(line @ line, 1e-300)
    near, middle, far = (np.count_nonzero(abs(along - place) < 1 / 6) for place in (0, 0.5, 1))
    return bool(middle > _SHALLOWEST_VALLEY * min(near, far) and middle >= _FEWEST_ON_A_BRIDGE)


def is_continuum(points: ndarray, groups: ndarray) -> bool:
    """Whether every group can be reached from every other without crossing a valley."""
    members = [points[groups == group] for group in np.unique(groups[groups >= 0])]
    bridges = np.zeros((len(members), len(members)), bool)
    for first, second in combinations(range(len(members)), 2):
        bridges[first, second] = _run_together(members[first], members[second])
    return len(members) > 1 and connected_components(bridges, directed=False)[0] == 1
