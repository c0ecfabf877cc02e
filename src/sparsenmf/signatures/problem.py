"""Samples and a reference as the search takes them, and the noise in each sample."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.data.margins import dense, reciprocal
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.seeds import sample_of

FEWEST_TO_COMPARE = 10  # samples
_MOST_TO_COMPARE = 300


def design_effect(residuals: ndarray) -> float:
    """How many features count as one, from how alike the samples' residuals (in rows) are.

    It is 1 for independent noise. A reference that is a little off errs alike in many features and
    samples, and other components would be called in to mend that.
    """
    units = unit_rows(residuals)
    count, features = units.shape
    squares = ((units @ units.T) ** 2).sum() - (units**2).sum()
    return max(1.0, features * squares / (count * (count - 1)))


@dataclass(frozen=True)
class Problem:
    """`reference` has components in rows, each summing to 1, and `values` has samples in rows."""

    reference: ndarray
    values: ndarray
    totals: ndarray

    def noise(self, place: int, exposures: ndarray, effect: float) -> ndarray:
        """The three terms of a value's variance, with the design `effect`."""
        raise NotImplementedError

    def effect(self, places: ndarray, exposures: ndarray) -> float:
        raise NotImplementedError

    def weights(self, place: int) -> ndarray:
        """For a first fit by least squares."""
        return np.ones(self.values.shape[1])


@dataclass(frozen=True)
class Counts(Problem):
    _MOST_EFFECT = 8
    _USUAL_EFFECT = 4

    @classmethod
    def of(cls, values: Values, reference: ndarray) -> Self:
        """From features × samples and features × components."""
        rows = np.ascontiguousarray(dense(values).T, float)
        return cls(reference.T.copy(), rows, rows.sum(axis=1))

    def _excess(self, place: int, exposures: ndarray) -> float:
        """The squared relative error that leaves the residuals two deviations above Poisson's."""
        means = exposures @ self.reference
        squares = (self.values[place] - means) ** 2
        means += 0.1
        freedom = max(len(means) - int(np.count_nonzero(exposures)), 1)
        allowed = freedom + 2 * np.sqrt(2 * freedom)
        excess = 0.0
        for _ in range(12):  # Newton's, on the reciprocal
            terms = squares / (means + excess * means**2)
            if terms.sum() <= 1.01 * allowed:
                break
            slope = (terms * means / (1 + excess * means)).sum()
            excess += (terms.sum() - allowed) * terms.sum() / (allowed * slope)
        return excess

    def noise(self, place: int, exposures: ndarray, effect: float) -> ndarray:
        return np.array([0, 1, effect * self._excess(place, exposures)])

    def effect(self, places: ndarray, exposures: ndarray) -> float:
        if len(places) < FEWEST_TO_COMPARE:
            return self._USUAL_EFFECT
        means = exposures @ self.reference
        excess = np.array(list(map(self._excess, places, exposures)))[:, None]
        residuals = (self.values[places] - means) / np.sqrt(means + excess * means**2 + 0.1)
        return min(design_effect(residuals), self._MOST_EFFECT)

    def weights(self, place: int) -> ndarray:
        return 1 / np.sqrt(self.values[place] + 1)


@dataclass(frozen=True)
class Measurements(Problem):
    """For least squares, in the reference's own coordinates.

    `outside` is each sample's squared distance from those, over so many dimensions of `freedom`.
    """

    outside: ndarray
    freedom: int
    outside_effect: float

    @classmethod
    def of(cls, values: Values, reference: ndarray) -> Self:
        values = values.astype(float, copy=False)
        axes, coordinates = np.linalg.qr(reference)
        inside = np.ascontiguousarray(values.T @ axes)
        outside = ((values * values).sum(axis=0) - (inside**2).sum(axis=1)).clip(0)
        freedom = len(reference) - len(coordinates)
        effect = 1.0
        if freedom and len(inside) >= FEWEST_TO_COMPARE:
            some = sample_of(len(inside), _MOST_TO_COMPARE, 0)
            residuals = dense(values[:, some]).T - inside[some] @ axes.T
            effect = design_effect(
                residuals * reciprocal(residuals.std(axis=0) + abs(residuals.mean(axis=0)))
            )
        return cls(coordinates.T.copy(), inside, values.sum(axis=0), outside, freedom, effect)

    def noise(self, place: int, exposures: ndarray, effect: float) -> ndarray:
        values = self.values[place]
        squares = ((values - exposures @ self.reference) ** 2).sum() + self.outside[place]
        freedom = max(self.freedom + len(values) - np.count_nonzero(exposures), 1)
        return np.array([effect * max(squares, 1e-12 * (values @ values)) / freedom, 0, 0])

    def effect(self, places: ndarray, exposures: ndarray) -> float:
        return self.outside_effect
