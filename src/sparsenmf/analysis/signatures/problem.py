"""Samples and a reference as the search takes them: their noise, and the reference's misfit.

A reference is never exact, and other signatures would be called in to mend it in every tumour.
So the error that the tumours share is moved into the profiles, and the rest counts as noise.
The arrays of that adjustment have the tumours, or the signatures, in rows.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.signatures.search import FLOOR
from sparsenmf.data.matrices import dense, reciprocal
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.seeds import sample_of

_FEWEST_EXPECTED = 0.2  # mutations in a channel, below which Pearson's statistic is erratic
_TUMOURS_A_PROFILE = 3  # how many tumours a profile of the reference is worth
_UPDATES = 10
_HIGH_QUANTILE = 0.95
_LARGE_SHARE = 0.28
_DISTINCT_FROM = 2.25  # times the misfit
_FEWEST_TO_COMPARE = 10  # samples
_MOST_TO_COMPARE = 300
_CHANNELS_ALIKE = 8  # a misfit is alike in related channels, so about this many count as one
_LARGEST_MISFIT = 0.125  # or a poor fit would lose signatures, and so get poorer still


def dispersions(counts: ndarray, exposures: ndarray, profiles: ndarray) -> tuple[ndarray, ndarray]:
    """Return each tumour's variance as a multiple of Poisson's, and its degrees of freedom."""
    means = exposures @ profiles
    is_usable = means > _FEWEST_EXPECTED
    pearson = ((counts - means) ** 2 * reciprocal(means)).sum(axis=-1, where=is_usable)
    freedom = np.maximum(is_usable.sum(axis=-1) - np.count_nonzero(exposures, axis=-1), 1)
    return pearson / freedom, freedom


def excess(counts: ndarray, exposures: ndarray, profiles: ndarray) -> float:
    """Return how much the median tumour's dispersion rises above 1 with each of its mutations."""
    own, freedom = dispersions(counts, exposures, profiles)
    rises = (own - 1) / counts.sum(axis=1)
    telling = rises[freedom > counts.shape[1] / 2]  # a tumour of few mutations shows only noise
    return max(float(np.median(telling)), 0.0) if len(telling) else 0.0


def stand_out(exposures: ndarray, profiles: ndarray, misfit: float) -> ndarray:
    """Return a mask of the signatures that stand out in the tumours that have the most of them.

    One stands out by a large share of the mutations. Or it does so by the share of the profile's
    length that the tumour's other signatures cannot imitate, so a peaked one needs few mutations.
    """
    products = profiles @ profiles.T
    found: list[list[float]] = [[] for _ in profiles]
    for amounts in exposures:
        members = np.flatnonzero(amounts)
        shares = amounts[members] / amounts.sum()
        among = products[np.ix_(members, members)]
        lengths = shares / np.sqrt(np.diag(np.linalg.pinv(among)) * (shares @ among @ shares))
        sizes = np.maximum(shares / _LARGE_SHARE, lengths / (_DISTINCT_FROM * misfit))
        for member, size in zip(members, sizes, strict=True):
            found[member].append(size)
    return np.array([np.quantile(own or [0], _HIGH_QUANTILE) >= 1 for own in found])


def refitted(counts: ndarray, exposures: ndarray, profiles: ndarray) -> ndarray:
    """Return the exposures after multiplicative updates, in which a zero stays zero."""
    for _ in range(_UPDATES):
        exposures = exposures * ((counts / (exposures @ profiles + FLOOR)) @ profiles.T)
    return exposures


def adjusted(counts: ndarray, exposures: ndarray, profiles: ndarray, given: ndarray) -> ndarray:
    """Move the profiles towards the cohort, under a Dirichlet prior around the `given` ones.

    The prior is the stronger the better those fit, so an exact reference stays as it is.
    """
    given_excess = excess(counts, exposures, given)
    if not given_excess:
        return given
    weights = 1 / (1 + excess(counts, exposures, profiles) * counts.sum(axis=1, keepdims=True))
    for _ in range(_UPDATES):
        ratios = weights * counts / (exposures @ profiles + FLOOR)
        profiles = profiles * (exposures.T @ ratios) + given * _TUMOURS_A_PROFILE / given_excess
        profiles /= profiles.sum(axis=1, keepdims=True)
    return profiles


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
    def from_values(cls, values: Values, reference: ndarray) -> Self:
        """Pose the problem for features × samples and features × components."""
        rows = np.ascontiguousarray(dense(values).T, float)
        profiles = reference.T.copy()
        return cls(profiles, rows, rows.sum(axis=1), profiles)

    def noise(self, place: int, exposures: ndarray) -> ndarray:
        """Return the dispersion that the cohort's misfit implies, or the tumour's if higher."""
        counts = self.values[place]
        implied = 1 + _CHANNELS_ALIKE * self.misfit**2 * counts.mean()
        own, freedom = dispersions(counts, exposures, self.reference)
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
        stands_out = stand_out(exposures, self.given, self.misfit)
        has_others = exposures[:, stands_out].any(axis=1, keepdims=True)
        kept = np.where(stands_out | ~has_others, exposures, 0)
        return refitted(self.values[places], kept, self.reference)

    def revised(self, places: ndarray, exposures: ndarray) -> Self:
        """Adjust the profiles to these tumours, and measure the misfit that remains."""
        counts = self.values[places]
        profiles = adjusted(counts, exposures, self.reference, self.given)
        remaining = np.sqrt(counts.shape[1] * excess(counts, exposures, profiles))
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
    def from_values(cls, values: Values, reference: ndarray) -> Self:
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
