"""Each sample's components and their 95% intervals, given how common each is in the cohort."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy import ndarray
from scipy.optimize import nnls

from sparsenmf.analysis.signatures.problem import Problem
from sparsenmf.analysis.signatures.search import FLOOR, ODDS, RATE, SHAPE, Sample, climb, walk
from sparsenmf.solvers.parallel import in_order
from sparsenmf.solvers.seeds import generator, sample_of

_LEARNT_ON = 300  # samples
_ROUNDS = 5
# What we expect before the cohort is seen, and how many samples that is worth.
_USUAL_NUMBER = 5  # of components in a sample
_USUAL_SHARE = 0.2
_PRIOR_SAMPLES = 2
_MOST_SHAPE = 4
_DRAWS = 600
_STEPS_A_DRAW = 15


@dataclass(frozen=True)
class Cohort:
    """How many of `size` samples have each component, and a gamma fit to their shares of it.

    `doubt` is how many samples our expectation is worth against them.
    """

    counts: ndarray
    size: int
    mean_shares: ndarray
    shapes: ndarray
    doubt: float

    @classmethod
    def from_shares(cls, shares: ndarray, problem: Problem) -> Self:
        """Summarise samples × components of shares."""
        doubt = _PRIOR_SAMPLES * problem.effect
        counts = np.count_nonzero(shares, axis=0)
        means = (shares.sum(axis=0) + doubt * _USUAL_SHARE) / (counts + doubt)
        squares = ((shares**2).sum(axis=0) + doubt * 2 * _USUAL_SHARE**2) / (counts + doubt)
        # What mends a misfit has one share everywhere, and a narrow prior would reward that.
        shapes = (means**2 / (squares - means**2)).clip(1, 1 if problem.misfit else _MOST_SHAPE)
        return cls(counts, len(shares), means, shapes, doubt)

    def prior(self, total: float, own: ndarray | None) -> ndarray:
        """Return a sample's prior.

        `own` is its exposures if it was counted, which are taken out.
        """
        usual = min(0.5, _USUAL_NUMBER / len(self.counts))
        counts = self.counts if own is None else self.counts - (own > 0)
        size = self.size - (own is not None)
        chances = (counts + self.doubt * usual) / (size + self.doubt)
        rates = self.shapes / (self.mean_shares * total)
        return np.array([np.log(chances / (1 - chances)), self.shapes, rates])


@dataclass
class Selection:
    """The exposures so far, as samples × components.

    `counted` has those that `cohort` was made of.
    """

    problem: Problem
    exposures: ndarray
    cohort: Cohort
    counted: dict[int, ndarray] = field(default_factory=dict)

    def prior(self, place: int) -> ndarray:
        """Return what the other samples say of this one."""
        return self.cohort.prior(self.problem.totals[place], self.counted.get(place))

    def improve(self, place: int) -> None:
        """Search from a sample's earlier set, joined by the components that most samples have."""
        earlier = self.exposures[place]
        problem = self.problem
        sample = problem.values[place], problem.reference, problem.noise(place, earlier)
        prior = self.prior(place)
        usual = np.where(prior[ODDS] > 0, 0.1 * prior[SHAPE] / prior[RATE], 0)
        exposures = np.where(
            earlier > min(0.005 * earlier.sum(), earlier.max() / 2), earlier, usual
        )
        climb(sample, prior, exposures)
        self.exposures[place] = exposures

    def learn(self, places: ndarray) -> None:
        """Estimate the cohort's prior and the reference's misfit from the samples at the places."""
        exposures = self.problem.credited(places, self.exposures[places])
        self.exposures[places] = exposures
        self.counted = dict(zip(places.tolist(), exposures, strict=True))
        self.cohort = Cohort.from_shares(
            exposures / self.problem.totals[places, None], self.problem
        )
        self.problem = self.problem.revised(places, exposures)


def select(problem: Problem, seed: int = 0, threads: int = 1) -> Selection:
    """Choose each sample's components, learning from the cohort in turn with them."""
    found = np.zeros((len(problem.values), len(problem.reference)))
    for place in np.flatnonzero(problem.totals > 0).tolist():
        weights = problem.weights(place)
        weighted = (problem.reference * weights).T
        found[place], _ = nnls(weighted, problem.values[place] * weights, maxiter=10_000)
    filled = np.flatnonzero(found.any(axis=1))
    learners = filled[sample_of(len(filled), _LEARNT_ON, seed)]
    selection = Selection(problem, found, Cohort.from_shares(found[:0], problem))
    if len(learners):
        # The misfit is measured before the cohort has a say, or the cohort would amplify it.
        in_order(selection.improve, learners, threads)
        selection.problem = problem.revised(learners, found[learners])
        for _ in range(_ROUNDS):
            in_order(selection.improve, learners, threads)
            selection.learn(learners)
    in_order(selection.improve, np.setdiff1d(filled, learners), threads)  # to settle their noise
    in_order(selection.improve, filled.tolist(), threads)
    return selection


def _unnoticed(sample: Sample, exposures: ndarray) -> ndarray:
    """Return how much of each absent component the sample's own values could be hiding.

    That is its estimate beside the present ones, plus two standard errors. Counts get two more
    mutations, since a Poisson count of zero allows for about that many.
    """
    values, reference, (constant, dispersion) = sample
    means = exposures @ reference
    weighted = reference / (constant + dispersion * (means + FLOOR))
    present = exposures > 0
    shared = weighted[present] @ reference.T
    imitated = (shared * (np.linalg.pinv(shared[:, present]) @ shared)).sum(axis=0)
    whole = (weighted * reference).sum(axis=1)
    information = np.maximum(whole - imitated, 1e-12 * whole)
    estimates = (weighted @ (values - means) / information).clip(0)
    limits = estimates + 2 / np.sqrt(information) + 2 * dispersion
    return np.where(present, 0, limits.clip(max=exposures.sum()))


def interval(selection: Selection, seed: int, place: int) -> ndarray:
    """Return the low and the high ends, with the doubt over which components are present."""
    problem = selection.problem
    exposures = selection.exposures[place]
    if not exposures.any():
        return np.zeros((2, len(exposures)))
    sample = problem.values[place], problem.reference, problem.whole_noise(place, exposures)
    rng = generator(seed, place)
    draws = rng.standard_normal((_DRAWS, len(exposures)))
    chance = rng.random((_DRAWS * _STEPS_A_DRAW, 4))
    walk(sample, selection.prior(place), exposures, chance, draws)
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    # A cohort of small samples can miss a component altogether, and its prior would rule it out.
    high = np.maximum(high, _unnoticed(sample, exposures))
    return np.array([np.minimum(low, exposures), np.maximum(high, exposures)])
