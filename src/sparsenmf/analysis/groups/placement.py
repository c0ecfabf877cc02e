"""Any sample gets its group by a vote of the nearest surveyed samples."""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.groups.graph import nearest
from sparsenmf.analysis.groups.positions import Ladder
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.preparation import fitted_part
from sparsenmf.solvers.arrays import Values

_MOST_VOTERS = 15


@dataclass(frozen=True)
class Neighbours:
    """The nearest surveyed samples of each sample, which vote on its group.

    Voters × samples: the voters' places, and weights that sum to 1, or are 0 for no group.
    """

    places: ndarray
    weights: ndarray

    @classmethod
    def of(cls, positions: ndarray, voters: ndarray) -> Self:
        """Weigh by the inverse squared distance, so that a voter decides its own group."""
        count = min(_MOST_VOTERS, ceil(sqrt(len(voters))))
        distances, places = nearest(positions, voters, count)
        weights = 1 / (distances.T**2 + 1e-12)
        return cls(places.T.astype(np.int32), (weights / weights.sum(axis=0)).astype(np.float32))

    def vote(self, groups: ndarray) -> ndarray:
        """Return each sample's group, from the voters' `groups`, or -1 for an empty sample."""
        support = np.zeros((groups.max() + 1, self.places.shape[1]), np.float32)
        samples = np.arange(self.places.shape[1])
        for places, weights in zip(self.places, self.weights, strict=True):
            support[groups[places], samples] += weights
        return np.where(self.weights.any(axis=0), support.argmax(axis=0), -1).astype(np.int16)

    def weights_of_winners(self, groups: ndarray) -> ndarray:
        """Return the weights, with zeros for the voters that were outvoted."""
        return self.weights * (groups[self.places] == self.vote(groups))

    def confidence(self, groups: ndarray, of_voters: ndarray) -> ndarray:
        """Return the mean of the voters' confidence, in which those that were outvoted count 0."""
        weights = self.weights_of_winners(groups)
        return (weights * of_voters[self.places]).sum(axis=0).astype(float).round(3)


@dataclass(frozen=True)
class Atlas(Ladder):
    """A ladder with the positions of the surveyed samples, among which it places any other."""

    FORMAT = name = "atlas"

    surveyed: ndarray

    def neighbours(self, values: Values, present: ndarray | None = None) -> Neighbours:
        """Place the columns of fitted values. `present` is as for `positions`."""
        found = Neighbours.of(self.positions(values, present), self.surveyed)
        return Neighbours(found.places, found.weights * (values.sum(axis=0) > 0))

    def of_shard(self, shards: Shards, number: int) -> dict[str, ndarray]:
        """Find the neighbours of one shard's samples."""
        values, _, _ = shards.prepared(number)
        return vars(self.neighbours(fitted_part(values, shards.sample.feature_scale)))
