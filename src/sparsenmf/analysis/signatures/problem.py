"""Samples and a reference as the search takes them, and the noise in each sample."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.signatures import misfit
from sparsenmf.data.matrices import dense, reciprocal
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.seeds import sample_of

_FEWEST_TO_COMPARE = 10  # samples
_MOST_TO_COMPARE = 300
_CHANNELS_ALIKE = 8  # a misfit is alike in related channels, so about this many count as one
_LARGEST_MISFIT = 0.125  # or a poor fit would lose signatures, and so get poorer still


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

    The rows of `reference` sum to 1, and those of `values` are samples. `effect` says how many
    samples count as one, because the reference errs alike in them. `misfit` is the relative error
    in a typical channel of a typical tumour, and is measured only for counts.
    """

    reference: ndarray
    values: ndarray
    totals: ndarray
    effect: float = field(default=1.0, kw_only=True)
    misfit: float = field(default=0.0, kw_only=True)

    def noise(self, place: int, exposures: ndarray) -> ndarray:
        """Return the two terms of a value's variance in one sample."""
        raise NotImplementedError

    def whole_noise(self, place: int, exposures: ndarray) -> ndarray:
        """Return the noise for an interval, which must allow for any change to the reference."""
        return self.noise(place, exposures)

    def weights(self, place: int) -> ndarray:
        """Return the weights of a sample's values in a first fit by least squares."""
        return np.ones(self.values.shape[1])

    def credited(self, places: ndarray, exposures: ndarray) -> ndarray:
        """Return these samples' exposures, without the components that only mend a misfit."""
        return exposures

    def revised(self, places: ndarray, exposures: ndarray) -> Self:
        """Return the problem with what these samples' exposures say of the reference."""
        return self


@dataclass(frozen=True)
class Counts(Problem):
    """An assignment of counts, whose noise is Poisson's and the reference's misfit.

    `reference` is the `given` one, adjusted to the cohort, and `misfit` is what then remains.
    """

    given: ndarray

    @classmethod
    def of(cls, values: Values, reference: ndarray) -> Self:
        """Pose the problem for features × samples and features × components."""
        rows = np.ascontiguousarray(dense(values).T, float)
        profiles = reference.T.copy()
        return cls(profiles, rows, rows.sum(axis=1), profiles)

    def noise(self, place: int, exposures: ndarray) -> ndarray:
        """Return the dispersion that the cohort's misfit implies, or the tumour's if higher."""
        counts = self.values[place]
        implied = 1 + _CHANNELS_ALIKE * self.misfit**2 * counts.mean()
        own, freedom = misfit.dispersions(counts, exposures, self.reference)
        by_chance = 2 * np.sqrt(2 / freedom)
        return np.array([0, max(implied, own - by_chance)])

    def whole_noise(self, place: int, exposures: ndarray) -> ndarray:
        """Return the noise around the profiles as they were given."""
        return replace(self, reference=self.given).noise(place, exposures)

    def weights(self, place: int) -> ndarray:
        """Weigh each count by the inverse of its standard deviation."""
        return 1 / np.sqrt(self.values[place] + 1)

    def credited(self, places: ndarray, exposures: ndarray) -> ndarray:
        """Take out the signatures that stand out from the misfit in none of these tumours."""
        if not self.misfit:
            return exposures
        stands_out = misfit.stand_out(exposures, self.given, self.misfit)
        has_others = exposures[:, stands_out].any(axis=1, keepdims=True)
        kept = np.where(stands_out | ~has_others, exposures, 0)
        return misfit.refitted(self.values[places], kept, self.reference)

    def revised(self, places: ndarray, exposures: ndarray) -> Self:
        """Adjust the profiles to these tumours, and measure the misfit that remains."""
        counts = self.values[places]
        profiles = misfit.adjusted(counts, exposures, self.reference, self.given)
        remaining = np.sqrt(counts.shape[1] * misfit.excess(counts, exposures, profiles))
        remaining = min(remaining, _LARGEST_MISFIT)
        effect = 1 + (_CHANNELS_ALIKE - 1) * remaining / _LARGEST_MISFIT
        return replace(self, reference=profiles, misfit=remaining, effect=effect)


@dataclass(frozen=True)
class Measurements(Problem):
    """An assignment by least squares, in the reference's own coordinates.

    `outside` is each sample's squared distance from those, over so many dimensions of `freedom`.
    """

    outside: ndarray
    freedom: int

    @classmethod
    def of(cls, values: Values, reference: ndarray) -> Self:
        """Pose the problem for features × samples and features × components."""
        values = values.astype(float, copy=False)
        axes, coordinates = np.linalg.qr(reference)
        inside = np.ascontiguousarray(values.T @ axes)
        outside = ((values * values).sum(axis=0) - (inside**2).sum(axis=1)).clip(0)
        freedom = len(reference) - len(coordinates)
        effect = 1.0
        if freedom and len(inside) >= _FEWEST_TO_COMPARE:
            some = sample_of(len(inside), _MOST_TO_COMPARE, 0)
            residuals = dense(values[:, some]).T - inside[some] @ axes.T
            effect = design_effect(
                residuals * reciprocal(residuals.std(axis=0) + abs(residuals.mean(axis=0)))
            )
        totals = values.sum(axis=0)
        return cls(coordinates.T.copy(), inside, totals, outside, freedom, effect=effect)

    def noise(self, place: int, exposures: ndarray) -> ndarray:
        """Return a constant variance, from the sample's residuals."""
        values = self.values[place]
        squares = ((values - exposures @ self.reference) ** 2).sum() + self.outside[place]
        freedom = max(self.freedom + len(values) - np.count_nonzero(exposures), 1)
        return np.array([self.effect * max(squares, 1e-12 * (values @ values)) / freedom, 0])
