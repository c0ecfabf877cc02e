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
    """Estimate how many features count as one, from how alike the residuals (in rows) are.

    It is 1 for independent noise. A reference that is a little off errs alike in many features and
    samples, and other components would be called in to mend that.
    """
    units = unit_rows(residuals)
    count, features = units.shape
    squares = ((units @ units.T) ** 2).sum() - (units**2).sum()
    return max(1.0, features * squares / (count * (count - 1)))


@dataclass(frozen=True)
class Problem:
    """An assignment to make.

    The rows of `reference` sum to 1, and those of `values` are samples.
    """

    reference: ndarray
    values: ndarray
    totals: ndarray

    def noise(self, place: int, exposures: ndarray, effect: float) -> ndarray:
        """Return the three terms of a value's variance, with the design `effect`."""
        raise NotImplementedError

    def effect(self, places: ndarray, exposures: ndarray) -> float:
        """Return the design effect, given these samples' exposures."""
        raise NotImplementedError

    def weights(self, place: int) -> ndarray:
        """Return the weights of a sample's values in a first fit by least squares."""
        return np.ones(self.values.shape[1])


@dataclass(frozen=True)
class Counts(Problem):
    """An assignment of counts, whose noise is negative binomial."""

    _MOST_EFFECT = 8
    _USUAL_EFFECT = 4

    @classmethod
    def of(cls, values: Values, reference: ndarray) -> Self:
        """Pose the problem for features × samples and features × components."""
        rows = np.ascontiguousarray(dense(values).T, float)
        return cls(reference.T.copy(), rows, rows.sum(axis=1))

    def _excess(self, place: int, exposures: ndarray) -> float:
        """Find the squared relative error that leaves residuals two deviations above Poisson's."""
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
        """Return Poisson's variance, with the sample's excess over it."""
        return np.array([0, 1, effect * self._excess(place, exposures)])

    def effect(self, places: ndarray, exposures: ndarray) -> float:
        """Estimate the design effect from the residuals, if there are samples enough."""
        if len(places) < FEWEST_TO_COMPARE:
            return self._USUAL_EFFECT
        means = exposures @ self.reference
        excess = np.array(list(map(self._excess, places, exposures)))[:, None]
        residuals = (self.values[places] - means) / np.sqrt(means + excess * means**2 + 0.1)
        return min(design_effect(residuals), self._MOST_EFFECT)

    def weights(self, place: int) -> ndarray:
        """Weigh each count by the inverse of its standard deviation."""
        return 1 / np.sqrt(self.values[place] + 1)


@dataclass(frozen=True)
class Measurements(Problem):
    """An assignment by least squares, in the reference's own coordinates.

    `outside` is each sample's squared distance from those, over so many dimensions of `freedom`.
    """

    outside: ndarray
    freedom: int
    outside_effect: float

    @classmethod
    def of(cls, values: Values, reference: ndarray) -> Self:
        """Pose the problem for features × samples and features × components."""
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
        """Return a constant variance, from the sample's residuals."""
        values = self.values[place]
        squares = ((values - exposures @ self.reference) ** 2).sum() + self.outside[place]
        freedom = max(self.freedom + len(values) - np.count_nonzero(exposures), 1)
        return np.array([effect * max(squares, 1e-12 * (values @ values)) / freedom, 0, 0])

    def effect(self, places: ndarray, exposures: ndarray) -> float:
        """Return the design effect of what lies outside the reference's span."""
        return self.outside_effect
