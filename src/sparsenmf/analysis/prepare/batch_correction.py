"""Batch correction: each batch is moved onto a reference, by a factor for each feature.

A batch is summarised as profiles, which are the means of small clusters. Only those that have a
close partner in the reference set the factors, so a type that one side lacks does not sway them.
"""

from dataclasses import dataclass, replace
from math import ceil, sqrt
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.groups.graph import membership
from sparsenmf.analysis.groups.grouping import crossed
from sparsenmf.analysis.groups.partitions import Partitions
from sparsenmf.analysis.groups.positions import Ladder
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.analysis.settings.thresholds import CLEAR_FROM
from sparsenmf.analysis.steps.batches import Adjustment, Batches, Profiles
from sparsenmf.analysis.steps.preparation import Preparation, Statistics, small_value
from sparsenmf.analysis.steps.prepared import Prepared, prepared_from
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, entries, some_of
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Fitting
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import in_order, one_openmp_thread
from sparsenmf.solvers.seeds import sample_of

_MOST_PROFILES = 100
_DIMENSIONS = 30
_CLOSE_QUANTILE = 0.25  # of the profiles' squared distances to their nearest partners
_TOLERANCE = 3  # times that distance
_STEPS = 6
_PRIOR = 10  # counts, added to both sides of a ratio: a rare feature's factor stays near 1
_SMALLEST_BATCH = 3
_SAMPLES_TO_TELL = 500  # whether the groups are the batches


@dataclass(frozen=True)
class LogScale:
    """The scale on which batches are compared: logarithms of values at an equal `total`.

    `unit` is a small value at that total. Both are None where the values are logarithms already.
    `suits_the_fits` says whether the fits take logarithms too.
    """

    total: float | None
    unit: float | None
    suits_the_fits: bool

    @classmethod
    def measured(cls, values: Values, log: bool | str) -> Self:
        """Find the scale for these values. `log` is the key of that name."""
        if log == "given":
            return cls(None, None, True)
        totals = matrices.sums(values, 0)
        total = float(np.median(totals[totals > 0]))
        equal = matrices.scaled(values, columns=total * matrices.reciprocal(totals))
        return cls(total, small_value(equal), bool(log))

    def logarithms(self, values: Values, factors: ndarray) -> Values:
        """Return the values on this scale, after dividing each feature by its factor."""
        if not self.total or not self.unit:
            return matrices.dense(values) - np.log2(factors)[:, None]
        to_units = self.total / self.unit * matrices.reciprocal(matrices.sums(values, 0))
        units = matrices.scaled(values, 1 / factors, to_units)
        return matrices.with_entries(units, np.log2(1 + entries(units)))

    def brightness(self, values: Values) -> float:
        """Return the factor that all the features of these samples share."""
        median = float(np.median(matrices.sums(values, 0)))
        return median / self.total if self.total and median > 0 else 1.0


def _one_count(logarithms: Values) -> float:
    """Return what one count is worth, as the median feature's variance over its mean."""
    means, variances = matrices.means_and_variances(logarithms)
    ratios = (variances * matrices.reciprocal(means))[variances > 0]
    return float(np.median(ratios)) if len(ratios) else 1.0


def _clusters(logarithms: Values, count: int) -> ndarray:
    """Return samples × clusters of memberships, by k-means on the leading singular vectors."""
    from sklearn.cluster import KMeans
    from sklearn.utils.extmath import randomized_svd

    _, lengths, axes = randomized_svd(
        Matrix.quickest(logarithms).values, _DIMENSIONS, random_state=0
    )
    points = (axes.T * lengths).round(6)  # so that copies stay identical
    count = min(count, _MOST_PROFILES, len(np.unique(points, axis=0)))
    # Not our own k-means, whose single precision would move a saved model's scores for a new batch.
    with one_openmp_thread():
        members = membership(KMeans(count, n_init=1, random_state=0).fit_predict(points))
    return members[:, members.any(axis=0)]


def _pairs(ours: Profiles, theirs: Profiles, is_fitted: ndarray) -> ndarray:
    """Return a weight for each pair of profiles, which is zero unless the two are alike.

    The closest pairs give a first shift. Each step applies it, and then admits further pairs.
    """
    from sklearn.metrics import euclidean_distances

    moving = ours.means[:, is_fitted]
    fixed = theirs.means[:, is_fitted].astype(float)
    noise = np.add.outer(ours.noise / ours.sizes, theirs.noise / theirs.sizes)
    shift = np.zeros(moving.shape[1])
    for tolerance in np.linspace(1, _TOLERANCE, _STEPS):
        squares = euclidean_distances(moving - shift, fixed, squared=True)
        typical = np.quantile((squares - noise).min(axis=1).clip(0), _CLOSE_QUANTILE)
        is_close = squares <= tolerance * (typical + noise) + 1e-9
        weights = np.where(is_close, np.outer(ours.sizes, theirs.sizes), 0)
        weights /= weights.sum()
        shift = weights.sum(axis=1) @ moving - weights.sum(axis=0) @ fixed
    return weights


def clustered(values: Values, scale: LogScale, is_fitted: ndarray) -> ndarray:
    """Return samples × clusters of memberships, for the profiles of one batch."""
    logarithms = scale.logarithms(values, np.ones(values.shape[0]))
    return _clusters(logarithms[is_fitted], ceil(sqrt(values.shape[1])))


def aligned(
    values: Values,
    members: ndarray,
    reference: Profiles | None,
    scale: LogScale,
    is_fitted: ndarray,
) -> tuple[ndarray, Profiles]:
    """Return one batch's factors, and its profiles once it is divided by them."""
    factors = np.ones(values.shape[0])
    logarithms = scale.logarithms(values, factors)
    if reference:
        pairs = _pairs(Profiles.from_clusters(logarithms, members, is_fitted), reference, is_fitted)
        weights = (members / members.sum(axis=0)) @ pairs.sum(axis=1)
        wanted = pairs.sum(axis=0) @ reference.means
        prior = _PRIOR * _one_count(logarithms) * (weights**2).sum()
        # One step equalises the counts. The logarithms of small counts follow only in part.
        for _ in range(_STEPS if scale.suits_the_fits else 1):
            found = logarithms @ weights
            if scale.unit:
                factors = (factors * (2**found - 1) + prior) / (2**wanted - 1 + prior)
            else:
                factors = factors * 2 ** (found - wanted)
            logarithms = scale.logarithms(values, factors)
    return factors * scale.brightness(values), Profiles.from_clusters(
        logarithms, members, is_fitted
    )


def _joined(reference: Profiles, more: Profiles, is_fitted: ndarray) -> Profiles:
    means = np.vstack([reference.means, more.means])
    sizes = np.concatenate([reference.sizes, more.sizes])
    members = _clusters(means[:, is_fitted].T, ceil(sqrt(sizes.sum()))) * sizes[:, None]
    sizes = members.sum(axis=0)
    noise = np.average(
        [reference.noise, more.noise], weights=[reference.sizes.sum(), more.sizes.sum()]
    )
    return Profiles((members / sizes).T @ means, sizes, float(noise))


def batch_factors(
    values: Values, codes: ndarray, scale: LogScale, is_fitted: ndarray, threads: int
) -> tuple[ndarray, Profiles]:
    """Return features × batches of factors, and the reference that a new batch is moved onto.

    The largest batch starts the reference, and each of the others joins it in turn.
    """
    sizes = np.bincount(codes)
    factors = np.ones((values.shape[0], len(sizes)))
    order = np.argsort(-sizes, kind="stable")
    clusters = in_order(
        lambda code: clustered(values[:, codes == code], scale, is_fitted), order, threads
    )
    reference = None
    for code, members in zip(order, clusters, strict=True):
        batch = values[:, codes == code]
        factors[:, code], profiles = aligned(batch, members, reference, scale, is_fitted)
        reference = _joined(reference, profiles, is_fitted) if reference else profiles
    assert reference
    return factors, replace(reference, means=reference.means.astype(np.float32))


def groups_are_batches(plain: Prepared, of_each: list[str], fitting: Fitting) -> bool:
    """Return whether the unadjusted groups part the batches, and leave each of them whole."""
    _, codes = np.unique(of_each, return_inverse=True)
    places = sample_of(len(codes), _SAMPLES_TO_TELL, fitting.seed)
    values = plain.values[:, places]
    positions = Ladder.fit(values, plain.preparation.steps, fitting, number=1).positions(values)
    counts = crossed(codes[places], Partitions(positions, fitting.seed).best())
    is_parted = len(set(counts.argmax(axis=1))) > 1
    return bool(is_parted and counts.max(axis=1).sum() >= CLEAR_FROM * counts.sum())


def _check_batches(names: ndarray, sizes: ndarray) -> None:
    if sizes.min() < _SMALLEST_BATCH:
        raise InputError(
            f'`adjust`: the batch "{names[sizes.argmin()]}" has {sizes.min()} of the samples, and '
            "its factors would erase what they have of their own. Join it to another batch."
        )
    if len(names) == 1:
        raise InputError(f'`adjust`: every sample is in the batch "{names[0]}". Leave it out.')


def adjusted(
    matrix: LabelledMatrix,
    steps: Steps,
    of_each: list[str],
    adjust: list[str],
    known: Statistics,
    threads: int,
) -> Prepared:
    """Prepare `matrix`, with a factor for the batch `of_each` sample."""
    names, codes, sizes = np.unique(of_each, return_inverse=True, return_counts=True)
    _check_batches(names, sizes)
    unadjusted, first = Preparation.learn(steps, matrix, Batches(codes), known)
    values = first.cleaned.values
    scale = LogScale.measured(values, steps.log)
    factors, reference = batch_factors(values, codes, scale, first.feature_scale > 0, threads)
    learnt = unadjusted.statistics
    known = known | {"scale": learnt["scale"], "means": learnt["means"], "batch_scale": vars(scale)}
    batches = Batches(codes, first.cleaned.features, factors)
    preparation, done = Preparation.learn(steps, matrix, batches, known)
    done.matrix.notes.insert(
        len(done.cleaned.notes),
        f"Each {SLOT.feature} was adjusted for the {len(names)} batches of {some_of(adjust)} "
        "(`adjust`).",
    )
    return replace(
        prepared_from(preparation, done),
        adjustment=Adjustment(adjust, names.tolist(), factors, reference),
        batch_codes=codes,
    )
