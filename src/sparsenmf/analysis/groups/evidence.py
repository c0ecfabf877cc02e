"""How sure groups are: whether resamples find them again, and whether a gap parts them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy import ndarray
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

from sparsenmf.analysis.groups.graph import membership
from sparsenmf.analysis.settings.thresholds import CLEAR_FROM, SUPPORTED_FROM
from sparsenmf.data import matrices
from sparsenmf.solvers.arrays import Values

_GAP = 4  # standard deviations; the two halves of an even spread are √12 apart
_LUCK = 2  # widens that for few samples


def crossed(first: ndarray, second: ndarray) -> ndarray:
    """Return how many samples each pair of groups shares. A negative number is no group."""
    both = (first >= 0) & (second >= 0)
    counts = np.zeros((max(first.max(), 0) + 1, max(second.max(), 0) + 1))
    np.add.at(counts, (first[both], second[both]), 1)
    return counts


def comes_back(shared: ndarray) -> ndarray:
    """Return a mask of the groups that some other group matches, from what `crossed` counts."""
    jaccard = shared / (np.add.outer(shared.sum(axis=1), shared.sum(axis=0)) - shared)
    return jaccard.max(axis=1) >= SUPPORTED_FROM


def agreeing(reference: ndarray, other: ndarray) -> ndarray:
    """Return a mask of the samples that keep their group, once the groups are matched."""
    ours, theirs = linear_sum_assignment(crossed(reference, other), maximize=True)
    renamed = np.full(other.max() + 1, -1)
    renamed[theirs] = ours
    return renamed[other] == reference


def separations(values: Values, groups: ndarray) -> ndarray:
    """Return groups × groups: each pair's distance in standard deviations (Ashman's D).

    It is measured in the data, on the line between the two means, since positions always clump.
    """
    members = membership(groups)
    sizes = members.sum(axis=0)
    means = values @ (members / sizes)
    squares = matrices.sums(values, 0, power=2)[:, None] - 2 * (values.T @ means)
    squares += (means**2).sum(axis=0)
    # A sample is left out of its own group's mean, or noise in many features would look like a gap.
    own = squares[np.arange(len(groups)), groups] * (sizes / np.maximum(sizes - 1, 1))[groups] ** 2
    margin = squares - own[:, None]
    centres = (members / sizes).T @ margin
    variances = members.T @ (margin - centres[groups]) ** 2 / np.maximum(sizes - 1, 1)[:, None]
    found = (centres + centres.T) * matrices.reciprocal(np.sqrt((variances + variances.T) / 2))
    np.fill_diagonal(found, 0)
    return np.where(np.outer(sizes > 1, sizes > 1), found.clip(0), 0)


def gap_from(samples: ndarray) -> ndarray:
    """Return the separation that an even spread of so many samples hardly ever reaches."""
    return _GAP * np.exp(_LUCK / np.sqrt(np.maximum(samples - 3, 1)))


@dataclass(frozen=True)
class Evidence:
    """The evidence for one level: for the whole of it, for each sample, and for each group.

    `replication` is the resamples' mean adjusted Rand index against these groups, and `confidence`
    the share of resamples in which a sample keeps its group.

    `recovery` is the share of resamples in which the group comes back. `separation` is from the
    nearest other group. `mixes_with` is the group that it is least distinct from, or -1 if the
    group is solid: it comes back, and a gap parts it from every other.
    """

    replication: float
    confidence: ndarray
    recovery: ndarray
    separation: ndarray
    is_solid: ndarray
    mixes_with: ndarray

    @property
    def replicates(self) -> bool:
        """Whether resamples agree with the groups well enough to support them."""
        return self.replication >= SUPPORTED_FROM

    @property
    def is_clear(self) -> bool:
        """Whether every group is solid, and resamples agree with them closely."""
        return bool(self.is_solid.all() and self.replication >= CLEAR_FROM)

    @classmethod
    def measured(cls, values: Values, groups: ndarray, resampled: list[ndarray]) -> Self:
        """Judge `groups` by the same samples' groups in each resample, and by their `values`."""
        sizes = np.bincount(groups)
        others = ~np.eye(len(sizes), dtype=bool)
        recovered = []
        together = np.zeros(others.shape)
        for other in resampled:
            shared = crossed(groups, other)
            recovered.append(comes_back(shared))
            together += shared @ shared.T / np.outer(sizes, sizes)
        recovery = np.mean(recovered, axis=0)
        separation = separations(values, groups)
        gaps = np.where(others, separation / gap_from(sizes[:, None] + sizes), np.inf)
        is_solid = (recovery >= CLEAR_FROM) & (gaps.min(axis=1) >= 1) & others.any()
        # The partner of a group that does not come back is the one that resamples join it to most.
        joined = np.where(others, together, -np.inf)
        is_most_joined = joined == joined.max(axis=1, keepdims=True)
        most_joined = np.where(is_most_joined, gaps, np.inf).argmin(axis=1)
        partner = np.where(recovery >= CLEAR_FROM, gaps.argmin(axis=1), most_joined)
        nearest = np.where(others, separation, np.inf).min(axis=1)
        return cls(
            replication=float(np.mean([adjusted_rand_score(groups, each) for each in resampled])),
            confidence=np.mean([agreeing(groups, each) for each in resampled], axis=0),
            recovery=recovery,
            separation=np.where(others.any(), nearest, np.nan),
            is_solid=is_solid,
            mixes_with=np.where(is_solid | ~others.any(), -1, partner),
        )
