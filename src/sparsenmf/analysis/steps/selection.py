"""Which features to keep."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.solvers.arrays import Values

_FEATURES_A_BIN = 100


def without_copies(values: Values) -> tuple[Values, int]:
    """Return one of each set of identical samples, and how many samples were in such sets."""
    _, firsts, sizes = np.unique(matrices.copy_codes(values), return_index=True, return_counts=True)
    repeated = int(sizes[sizes > 1].sum())
    return values[:, firsts] if repeated else values, repeated


@dataclass(frozen=True)
class Occurrence:
    """In how many of the samples each feature is, and its range in those that are not empty.

    Identical texts count as one sample, and `repeated` says how many of those there were.
    """

    samples: int
    repeated: int
    counts: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def counted(cls, matrix: LabelledMatrix, steps: Steps) -> Self:
        """Count each feature's samples, and for `variation` find its extremes."""
        values, repeated = matrix.values, 0
        if matrix.are_words:  # copies of a text are boilerplate
            values, repeated = without_copies(values)
        low = np.full(values.shape[0], np.inf)
        high = -low
        if steps.variation and (present := matrices.sums(values, 0) > 0).any():
            low, high = matrices.extremes(values[:, present])
        return cls(values.shape[1], repeated, matrices.occurrences(values), low, high)

    def joined(self, other: "Occurrence") -> "Occurrence":
        """Return the occurrence in the samples of both."""
        return Occurrence(
            self.samples + other.samples,
            self.repeated + other.repeated,
            self.counts + other.counts,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
        )

    @property
    def idf(self) -> np.ndarray:
        """Each feature's inverse document frequency."""
        return matrices.inverse_frequencies(self.samples, self.counts)

    def varying(self, fold: float = 1, difference: float = 0) -> np.ndarray:
        """Return a mask of the features that pass the microarray literature's variation filter."""
        return (
            (self.high >= fold * self.low) & (self.high - self.low >= difference) & (self.high > 0)
        )


def _overdispersion(values: Values) -> np.ndarray:
    """Return each feature's variance over its mean, relative to features of a like mean."""
    equalised = matrices.scaled(values, columns=matrices.reciprocal(matrices.sums(values, 0)))
    means, variances = matrices.means_and_variances(equalised)
    fano, by_mean = variances * matrices.reciprocal(means), np.argsort(means, kind="stable")
    by_mean = by_mean[fano[by_mean] > 0]
    for members in np.array_split(by_mean, min(20, max(1, len(by_mean) // _FEATURES_A_BIN))):
        if len(members):
            fano[members] /= np.median(fano[members])
    return fano


def most_variable(
    values: Values, count: int, by: str, batches: list[np.ndarray] | None
) -> np.ndarray:
    """Return a mask of the most variable features, judged within each of any `batches`."""

    def scores_of(part: Values) -> np.ndarray:
        return matrices.means_and_variances(part)[1] if by == "variance" else _overdispersion(part)

    if batches is None:
        scores = scores_of(values)
    else:
        within = np.array([scores_of(values[:, members]) for members in batches])
        floor = np.median(within[within > 0]) / 2 if within.any() else 1
        mean_logs = np.average(np.log(within.clip(floor)), 0, [len(each) for each in batches])
        scores = np.exp(mean_logs) * within.any(axis=0)
    kept = np.zeros(len(scores), bool)
    kept[np.argsort(-scores, kind="stable")[:count]] = True
    return kept & (scores > 0)
