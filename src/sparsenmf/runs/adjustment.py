"""Batch factors, fitted in turn with W and H.

A batch's samples are set against WH of their mutual neighbours in the other batches. Their own WH
would not do: it can take a batch's mark for a share of some component, and so keep it.
"""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from sparsenmf.data.batches import Batches
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.data.preparation import Preparation, Statistics, Transformed, fitted_part
from sparsenmf.data.prepared import Prepared, prepared_from
from sparsenmf.errors import InputError
from sparsenmf.runs.fitting import fit_once
from sparsenmf.runs.likeness import directions, mutual_neighbours
from sparsenmf.settings.stages import Fitting, Steps
from sparsenmf.solvers.losses import FROBENIUS
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.seeds import sample_of

ROUNDS = 12  # a strong response in one kind of sample is taken up only slowly
_MOST_COMPONENTS = 15
MOST_SAMPLES = 5000
_ENOUGH_OF_A_BATCH = 500
_PRIOR = 5  # small values, added to both sides of a ratio: a rare feature's factor stays near 1
_MOST_FOLD = 100
_SMALLEST_BATCH = 3


def _shrunk(observed: ndarray, expected: ndarray, factors: ndarray, values: ndarray) -> ndarray:
    """The prior draws the whole factor to 1. Were it on this step alone, the steps would add up."""
    numbers = entries(values)
    prior = _PRIOR * np.quantile(numbers[numbers > 0], 0.1) if numbers.any() else 1
    return (observed * factors + prior) / (expected + prior)


def next_factors(
    factors: ndarray,
    values: ndarray,
    H: ndarray,
    W: ndarray,
    others: ndarray,
    fitted_W: ndarray,
    logged: bool,
) -> ndarray:
    """One batch's, from those that its `values` were divided by.

    `values` and H are the batch's, and `others` is H of samples outside it. `fitted_W` is W on the
    features and the scale that were fitted.
    """
    ours, theirs = mutual_neighbours(directions(fitted_W, H), directions(fitted_W, others))
    # Every matched sample counts once, however many partners it has.
    partners = np.bincount(ours, minlength=H.shape[1])
    observed = values @ (partners > 0).astype(float)
    expected = W @ (others[:, theirs] @ (1 / partners[ours]))
    if logged:
        found = factors * 2 ** ((observed - expected) / np.count_nonzero(partners))
    else:
        found = _shrunk(observed, expected * observed.sum() / expected.sum(), factors, values)
    return found.clip(1 / _MOST_FOLD, _MOST_FOLD)


def _centred(factors: ndarray, batches: Batches) -> Batches:
    """Only the ratios between batches mean anything, so keep each feature's overall level."""
    shares = np.bincount(batches.codes) / len(batches.codes)
    return replace(batches, factors=factors / (factors @ shares)[:, None])


def _refitted(done: Transformed, batches: Batches, steps: Steps, seed: int) -> Batches:
    most = max(MOST_SAMPLES // len(batches.members), _ENOUGH_OF_A_BATCH)
    members = [each[sample_of(len(each), most, seed)] for each in batches.members]
    places = np.concatenate(members)
    values = done.matrix.values[:, places]
    A = Matrix.of(fitted_part(values, done.feature_scale))
    k = min(max(2, min(A.shape) // 5), _MOST_COMPONENTS, *A.shape)
    fit, _ = fit_once(A, Fitting("hals", tol=1e-4, seed=seed), k, init="nndsvd")
    H = fit.H
    W = FROBENIUS.refit(Matrix.of(values).T, H).T
    moved = []
    for code, factors in enumerate(batches.factors.T):
        inside = batches.codes[places] == code
        found = next_factors(
            factors, values[:, inside], H[:, inside], W, H[:, ~inside], fit.W, steps.log
        )
        # The other batches come the rest of the way.
        moved.append(factors * (found / factors) ** (1 - inside.mean()))
    return _centred(np.stack(moved, axis=1), batches)


def adjusted(
    matrix: LabelledMatrix,
    plain: Prepared,
    of_each: list[str],
    adjust: list[str],
    seed: int,
    known: Statistics,
) -> Prepared:
    """`matrix` prepared again, with a factor for the batch `of_each` sample. `plain` has none."""
    steps = plain.preparation.steps
    names, codes, sizes = np.unique(of_each, return_inverse=True, return_counts=True)
    if sizes.min() < _SMALLEST_BATCH:
        raise InputError(
            f'`adjust`: the batch "{names[sizes.argmin()]}" has {sizes.min()} of the samples, and '
            "its factors would erase what they have of their own. Join it to another batch."
        )
    if len(names) == 1:
        raise InputError(f'`adjust`: every sample is in the batch "{names[0]}". Leave it out.')
    batches = Batches(codes, plain.features, np.ones((len(plain.features), len(names))))
    first, _ = Preparation.learn(steps, matrix, batches, known)
    chosen = known | ({"chosen": first.statistics["chosen"]} if steps.top_features else {})
    for _ in range(ROUNDS):
        _, done = Preparation.learn(steps, matrix, batches, chosen)
        batches = _refitted(done, batches, steps, seed)
    preparation, done = Preparation.learn(steps, matrix, batches, chosen)
    done.matrix.notes.append(
        f"`adjust` divided each feature by a factor for each of {len(names)} batches of "
        f"{' and '.join(adjust)}."
    )
    data = prepared_from(preparation, done, plain.digest)
    return replace(
        data,
        adjust=adjust,
        batch_names=names.tolist(),
        batch_codes=codes,
        batch_factors=batches.factors,
    )
