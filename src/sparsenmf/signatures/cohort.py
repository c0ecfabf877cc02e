"""Each sample's components, chosen with what the cohort says of how common and large each is."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy import ndarray
from scipy.optimize import nnls

from sparsenmf.signatures.evidence import Sample
from sparsenmf.signatures.problem import Problem
from sparsenmf.signatures.search import climb, walk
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
    def of(cls, shares: ndarray, effect: float = 1.0) -> Self:
        """Summarise samples × components of shares. `effect` is the design effect."""
        doubt = _PRIOR_SAMPLES * effect  # samples that err alike count as fewer
        counts = np.count_nonzero(shares, axis=0)
        weight = counts + doubt
        means = (shares.sum(axis=0) + doubt * _USUAL_SHARE) / weight
        squares = ((shares**2).sum(axis=0) + doubt * 2 * _USUAL_SHARE**2) / weight
        shapes = (means**2 / (squares - means**2)).clip(1, _MOST_SHAPE)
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
    effect: float = 1.0
    counted: dict[int, ndarray] = field(default_factory=dict)

    def _posed(self, place: int) -> tuple[Sample, ndarray]:
        problem = self.problem
        noise = problem.noise(place, self.exposures[place], self.effect)
        prior = self.cohort.prior(problem.totals[place], self.counted.get(place))
        return (problem.values[place], problem.reference, noise), prior

    def improve(self, place: int) -> None:
        """Search from a sample's earlier set, joined by the components that most samples have."""
        earlier = self.exposures[place]
        sample, prior = self._posed(place)
        usual = np.where(prior[0] > 0, 0.1 * prior[1] / prior[2], 0)
        exposures = np.where(
            earlier > min(0.005 * earlier.sum(), earlier.max() / 2), earlier, usual
        )
        climb(sample, prior, exposures)
        self.exposures[place] = exposures

    def learn(self, places: ndarray) -> None:
        """Estimate the cohort's prior from the samples at these places."""
        exposures = self.exposures[places]
        self.counted = dict(zip(places.tolist(), exposures, strict=True))
        self.effect = self.problem.effect(places, exposures)
        self.cohort = Cohort.of(exposures / self.problem.totals[places, None], self.effect)

    def interval(self, place: int, seed: int) -> ndarray:
        """Return the 2.5% and 97.5% points of each exposure, over the sets and within each."""
        exposures = self.exposures[place]
        if not exposures.any():
            return np.zeros((2, len(exposures)))
        rng = generator(seed, place)
        draws = rng.standard_normal((_DRAWS, len(exposures)))
        walk(*self._posed(place), exposures, rng.random((_DRAWS * _STEPS_A_DRAW, 4)), draws)
        return np.quantile(draws, [0.025, 0.975], axis=0)


def select(problem: Problem, seed: int = 0, threads: int = 1) -> Selection:
    """Choose each sample's components, learning the cohort's prior in turn with them."""
    found = np.zeros((len(problem.values), len(problem.reference)))
    for place in np.flatnonzero(problem.totals > 0).tolist():
        weights = problem.weights(place)
        weighted = (problem.reference * weights).T
        found[place], _ = nnls(weighted, problem.values[place] * weights, maxiter=10_000)
    filled = np.flatnonzero(found.any(axis=1))
    learners = filled[sample_of(len(filled), _LEARNT_ON, seed)]
    selection = Selection(problem, found, Cohort.of(found[:0]))
    for _ in range(_ROUNDS):
        in_order(selection.improve, learners, threads)
        selection.learn(learners)
    in_order(selection.improve, np.setdiff1d(filled, learners), threads)  # to settle their noise
    in_order(selection.improve, filled.tolist(), threads)
    return selection
