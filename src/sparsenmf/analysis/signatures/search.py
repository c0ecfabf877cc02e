"""The evidence for a sample's set of components, by Laplace's method, and the best sets.

A `sample` is (values, the reference with components in rows, noise). A value with the mean μ has
the variance noise[0] + noise[1]·μ. One of the two is zero, so it is Gaussian or quasi-Poisson.
A `prior` has a row each for the log odds of presence, and the shape and rate of a gamma exposure.
An exposure of zero marks a component as absent.
"""

import math

import numpy as np
from numpy import ndarray

from sparsenmf.solvers.kernels.jit import allocating_kernel, helper

Sample = tuple[ndarray, ndarray, ndarray]
ODDS, SHAPE, RATE = range(3)
FLOOR = 1e-3  # of an expected count: a stray mutation must not rule a set out
_MOST_STEPS = 40
_SETTLED = 2e-3  # the gain in log density that a further step would bring
_LEAST_GAIN = 0.01
_SWAPS = 0.4  # of a walk's moves


@helper
def dot(first: ndarray, second: ndarray) -> float:
    """Return the inner product of two vectors."""
    total = 0.0
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@helper
def factor(matrix: ndarray) -> None:
    """Replace the lower triangle of a matrix by its Cholesky factor."""
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for p in range(j):
                rest -= matrix[i, p] * matrix[j, p]
            matrix[i, j] = math.sqrt(max(rest, 1e-300)) if i == j else rest / matrix[j, j]


@helper
def solve_lower(lower: ndarray, vector: ndarray) -> None:
    """Solve L·x = vector in place, for a lower triangular L."""
    for i in range(len(vector)):
        for j in range(i):
            vector[i] -= lower[i, j] * vector[j]
        vector[i] /= lower[i, i]


@helper
def solve_upper(lower: ndarray, vector: ndarray) -> None:
    """Solve Lᵀ·x = vector in place, for a lower triangular L."""
    for i in range(len(vector) - 1, -1, -1):
        for j in range(i + 1, len(vector)):
            vector[i] -= lower[j, i] * vector[j]
        vector[i] /= lower[i, i]


@helper
def members_of(exposures: ndarray) -> ndarray:
    """Return the places of the components that are present."""
    members = np.empty(len(exposures), np.intp)
    count = 0
    for q in range(len(exposures)):
        members[count] = q
        count += exposures[q] > 0
    return members[:count]


@helper
def expand(
    sample: Sample, prior: ndarray, exposures: ndarray, members: ndarray
) -> tuple[ndarray, ...]:
    """Return the means, the slopes, the weights, the weighted rows, and the curvature's factor."""
    values, reference, noise = sample
    size = len(values)
    means = np.full(size, FLOOR if noise[1] else 0.0)
    for q in members:
        for c in range(size):
            means[c] += exposures[q] * reference[q, c]
    slopes = np.empty(size)
    weights = np.empty(size)
    for c in range(size):
        precision = 1 / (noise[0] + noise[1] * means[c])
        slopes[c] = (values[c] - means[c]) * precision
        # Midway between the expected curvature and the observed, which may be zero.
        weights[c] = precision * (1 + noise[1] * slopes[c] / 2)
    weighted = np.empty((len(members), size))
    curvature = np.empty((len(members), len(members)))
    for i, q in enumerate(members):
        for c in range(size):
            weighted[i, c] = reference[q, c] * weights[c]
        for j in range(i + 1):
            curvature[i, j] = dot(weighted[i], reference[members[j]])
        curvature[i, i] += prior[SHAPE, q] / exposures[q] ** 2
    factor(curvature)
    return means, slopes, weights, weighted, curvature


@helper
def _log_likelihood(values: ndarray, means: ndarray, noise: ndarray) -> float:
    total = 0.0
    for c in range(len(values)):
        if noise[0]:
            total -= (values[c] - means[c]) ** 2 / 2
        else:
            total += (values[c] * math.log(means[c]) if values[c] else 0.0) - means[c]
    return total / (noise[0] + noise[1])


@helper
def settle(sample: Sample, prior: ndarray, exposures: ndarray) -> float:
    """Move the present exposures to the mode of their logarithms, and return the log evidence."""
    values, reference, noise = sample
    members = members_of(exposures)
    if not len(members):
        return -1e300
    step = np.empty(len(members))
    for turn in range(_MOST_STEPS):
        means, slopes, _, _, curvature = expand(sample, prior, exposures, members)
        for i, q in enumerate(members):
            step[i] = dot(reference[q], slopes) + prior[SHAPE, q] / exposures[q] - prior[RATE, q]
        solve_lower(curvature, step)
        gain = dot(step, step) / 2
        if gain < _SETTLED or turn == _MOST_STEPS - 1:
            break
        solve_upper(curvature, step)
        length = 1.0
        for i, q in enumerate(members):
            if step[i] < 0:
                length = min(length, -0.9 * exposures[q] / step[i])
        for i, q in enumerate(members):
            exposures[q] += length * step[i]
    evidence = _log_likelihood(values, means, noise)
    for i, q in enumerate(members):
        scaled = prior[RATE, q] * exposures[q]
        evidence += prior[ODDS, q] + prior[SHAPE, q] * math.log(scaled) - scaled
        evidence -= math.lgamma(prior[SHAPE, q])
        evidence += math.log(math.sqrt(2 * math.pi) / (curvature[i, i] * exposures[q]))
    return evidence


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
