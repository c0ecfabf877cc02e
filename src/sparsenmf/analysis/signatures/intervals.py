"""The 95% interval of each of a sample's exposures."""

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.signatures.cohort import Selection
from sparsenmf.analysis.signatures.evidence import FLOOR, Sample
from sparsenmf.analysis.signatures.search import walk
from sparsenmf.solvers.seeds import generator

_DRAWS = 600
_STEPS_A_DRAW = 15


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
