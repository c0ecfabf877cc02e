"""A factor for each feature in each batch, by which the data is divided."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.data import matrices
from sparsenmf.data.labelled import Columns, LabelledMatrix
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse


def batch_of_each(columns: Columns, adjust: list[str], samples: list[str]) -> list[str]:
    """Return each sample's batch: with several columns, its combination of their values."""
    for name in adjust:
        if "" in columns[name]:
            raise InputError(
                f'`adjust`: the sample "{samples[columns[name].index("")]}" has no value in the '
                f'column "{name}". Give every sample its batch.'
            )
    return [" / ".join(cells) for cells in zip(*(columns[name] for name in adjust), strict=True)]


@dataclass(frozen=True)
class Profiles:
    """The `means` of small clusters of samples, as profiles × features, and their `sizes`.

    `noise` is a sample's squared distance from its cluster's mean, over the fitted features.
    """

    means: ndarray
    sizes: ndarray
    noise: float

    @classmethod
    def from_clusters(cls, logarithms: Values, members: ndarray, is_fitted: ndarray) -> Self:
        """Summarise the clusters that `members` gives as samples × clusters."""
        sizes = members.sum(axis=0)
        means = (logarithms @ (members / sizes)).T
        total = matrices.sums(logarithms[is_fitted], 0, power=2).sum()
        within = total - sizes @ (means[:, is_fitted] ** 2).sum(axis=1)
        return cls(means, sizes, max(within, 0) / max(len(members) - len(sizes), 1))


@dataclass(frozen=True)
class Batches:
    """The batches' `factors`, as `features` × batches. `codes` has each sample's column in them.

    Until the factors are learnt, there are none, and nothing is divided.
    """

    codes: ndarray
    features: list[str] = field(default_factory=list)
    factors: ndarray | None = None

    @property
    def members(self) -> list[ndarray]:
        """The places of each batch's samples."""
        return [np.flatnonzero(self.codes == code) for code in np.unique(self.codes)]

    def divide(self, matrix: LabelledMatrix, are_logarithms: bool) -> LabelledMatrix:
        """Divide each sample by its batch's factors.

        Sparse data stays so, unless it is logarithms.
        """
        if self.factors is None:
            return matrix
        known = {name: place for place, name in enumerate(self.features)}
        factors = self.factors[[known[name] for name in matrix.features]]
        values = matrix.values
        if are_logarithms:
            return replace(matrix, values=matrices.dense(values) - np.log2(factors)[:, self.codes])
        if not is_sparse(values):
            return replace(matrix, values=values / factors[:, self.codes])
        divisors = factors[values.indices, self.codes.repeat(np.diff(values.indptr))]
        return replace(matrix, values=matrices.with_entries(values, values.data / divisors))


@dataclass(frozen=True)
class Adjustment:
    """What `adjust` learnt of the batches that its `columns` make.

    `factors` is features × the batches' `names`. A new batch is moved onto `reference`.
    """

    columns: list[str]
    names: list[str]
    factors: ndarray
    reference: Profiles | None
