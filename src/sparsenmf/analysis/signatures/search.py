"""The best set of components for a sample, and a walk over the sets that are nearly as good."""

import math

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.signatures.evidence import (
    ODDS,
    RATE,
    SHAPE,
    Sample,
    dot,
    expand,
    members_of,
    settle,
    solve_lower,
    solve_upper,
)
from sparsenmf.solvers.kernels.jit import allocating_kernel, helper

_LEAST_GAIN = 0.01
_SWAPS = 0.4  # of a walk's moves


@helper
def _with_likeliest(sample: Sample, prior: ndarray, exposures: ndarray, barred: int) -> ndarray:
    """Return a copy of the exposures with the absent component that promises most."""
    _, reference, _ = sample
    members = members_of(exposures)
    _, slopes, weights, weighted, curvature = expand(sample, prior, exposures, members)
    shared = np.empty(len(members))
    best = -1e300
    result = exposures.copy()
    chosen = -1
    for q in range(len(reference)):
        if exposures[q] > 0 or q == barred:
            continue
        slope = dot(reference[q], slopes) - prior[RATE, q]
        if slope < 0 and prior[ODDS, q] < -2:
            continue
        own = 0.0
        for c in range(len(weights)):
            own += reference[q, c] ** 2 * weights[c]
        for i in range(len(members)):
            shared[i] = dot(weighted[i], reference[q])
        solve_lower(curvature, shared)
        own = max(own - dot(shared, shared), 1e-9 * own + 1e-300)
        shape = prior[SHAPE, q]
        amount = (slope + math.sqrt(slope**2 + 4 * own * shape)) / (2 * own)
        if not amount > 0:
            continue
        promise = prior[ODDS, q] + amount * (slope - own * amount / 2) - math.lgamma(shape)
        promise += shape * math.log(prior[RATE, q] * amount) - math.log(own * amount**2 + shape) / 2
        if promise > best:
            best = promise
            if chosen >= 0:
                result[chosen] = 0
            chosen = q
            result[q] = amount
    return result


@allocating_kernel
def climb(sample: Sample, prior: ndarray, exposures: ndarray) -> float:
    """Add, drop and swap components while the evidence rises. `exposures` is updated."""
    best = settle(sample, prior, exposures)
    count = len(exposures)
    turn = count  # turn `count` adds one; each other drops that component, or swaps it
    unchanged = 0
    while unchanged <= count:
        unchanged += 1
        if turn == count or exposures[turn] > 0:
            trial = exposures.copy()
            evidence = -1e300
            if turn < count:
                trial[turn] = 0
                evidence = settle(sample, prior, trial)
            if not evidence > best + _LEAST_GAIN:
                trial = _with_likeliest(sample, prior, trial, turn)
                evidence = settle(sample, prior, trial)
            if evidence > best + _LEAST_GAIN:
                best = evidence
                for q in range(count):
                    exposures[q] = trial[q]
                unchanged = 0
                if turn == count:
                    continue
        turn = (turn + 1) % (count + 1)
    return best


@allocating_kernel
def walk(sample: Sample, prior: ndarray, start: ndarray, chance: ndarray, draws: ndarray) -> None:
    """Take Metropolis steps over sets, and draw exposures around each one's mode into `draws`.

    `chance` has four uniform numbers for each step, and `draws` comes filled with normal ones.
    """
    exposures = start.copy()
    evidence = settle(sample, prior, exposures)
    stride = len(chance) // len(draws)
    for step in range(stride * len(draws)):
        trial = exposures.copy()
        members = members_of(exposures)
        q = int(chance[step, 0] * len(exposures))
        if exposures[q] > 0:
            trial[q] = 0
        elif chance[step, 1] < _SWAPS:
            other = members[int(chance[step, 2] * len(members))]
            trial[q] = exposures[other]
            trial[other] = 0
        else:
            trial[q] = 0.02 * prior[SHAPE, q] / prior[RATE, q]
        # An absent component is added less often than a present one is dropped.
        odds = (len(members_of(trial)) - len(members)) * -math.log(1 - _SWAPS)
        tried = settle(sample, prior, trial)
        if math.log(chance[step, 3]) < tried - evidence + odds:
            exposures = trial
            evidence = tried
        if (step + 1) % stride == 0:
            members = members_of(exposures)
            draw = draws[step // stride]
            shift = draw[: len(members)].copy()
            solve_upper(expand(sample, prior, exposures, members)[4], shift)
            for q in range(len(draw)):
                draw[q] = 0
            for i, q in enumerate(members):
                draw[q] = abs(exposures[q] + shift[i])
