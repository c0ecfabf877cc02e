"""Set each group against all the other samples, and say which features are its markers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy import ndarray
from scipy import stats

from sparsenmf.data.matrices import reciprocal

_LEAST_FOLD = 2  # this keeps out abundant features that every group has, such as ribosomal genes
_LEAST_CORRELATION = 0.2
_FALSE_DISCOVERIES = 0.01


def _is_beyond_chance(correlation: ndarray, samples: int) -> ndarray:
    """Screen each column by a one-sided t-test, with a limit on the false discovery rate."""
    freedom = max(samples - 2, 1)
    t = correlation * np.sqrt(freedom / np.maximum(1 - correlation**2, 1e-12))
    return stats.false_discovery_control(stats.t.sf(t, freedom), axis=0) < _FALSE_DISCOVERIES


@dataclass(frozen=True)
class GroupContrast:
    """Three arrays of features × groups.

    `effect` is the group's mean less that of all other samples, in standard deviations.
    """

    means: ndarray
    effect: ndarray
    is_marker: ndarray

    @classmethod
    def of(cls, sums: ndarray, members: ndarray, means: ndarray, deviations: ndarray) -> Self:
        """Work from each feature's `sums` by group, and its mean and deviation over all samples."""
        samples = members.shape[1]
        sizes = members.sum(axis=1)
        others = samples - sizes
        inside = sums * reciprocal(sizes)
        outside = (samples * means[:, None] - sums) * reciprocal(others)
        effect = (inside - outside) * reciprocal(deviations)[:, None]
        effect[deviations == 0] = 0
        effect[:, (sizes == 0) | (others == 0)] = 0
        correlation = effect * np.sqrt(sizes * others) / samples
        # A feature that only one of a group's n samples has stays under a correlation of 1 / √n.
        least = np.maximum(_LEAST_CORRELATION, np.sqrt(reciprocal(sizes)))
        is_marker = (inside >= _LEAST_FOLD * outside) & (correlation >= least)
        return cls(inside, effect, is_marker & _is_beyond_chance(correlation, samples))

    @property
    def priority(self) -> ndarray:
        """Scores that order each group's markers by effect, and its other features after them."""
        return self.effect + self.is_marker * self.effect.max(initial=0)
