"""New samples, scored with a saved model."""

from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.groups.positions import Neighbours
from sparsenmf.analysis.model import first_cohort, old_formats
from sparsenmf.analysis.model.new_samples import aligned_batches, prepared, with_absent_zeros
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.steps.cleaning import unique_ids
from sparsenmf.analysis.steps.preparation import Transformed, fitted_part
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, entries

_BY_SAMPLE = ("H", "groups", "cosine", "confidence", "excess", "unexplained")


@dataclass(frozen=True)
class Projection:
    """The scores and groups of new samples, and how well the model fits each.

    `groups` is levels × samples, with the level that the model's answer showed first.
    `excess` has the measures of `novelty`, relative to those of the model's own samples.
    `confidence` and `unexplained` are NaN for a model without a first cohort.
    `notes` say how the samples were prepared.
    """

    H: ndarray
    groups: ndarray
    cosine: ndarray
    confidence: ndarray
    excess: ndarray
    unexplained: ndarray
    samples: list[str]
    notes: list[str]


def _cosines(model: Model, done: Transformed, H: ndarray) -> ndarray:
    """Return the cosine between each sample and its column of WH, in the fitted values."""
    values = fitted_part(done.matrix.values, done.feature_scale)
    W = fitted_part(model.W[model.places(done)], done.feature_scale)
    squares = matrices.sums(values, 0, power=2) * (H * (W.T @ W @ H)).sum(axis=0)
    return ((H * (W.T @ values)).sum(axis=0) * matrices.reciprocal(np.sqrt(squares))).clip(0, 1)


def _excess(model: Model, done: Transformed, H: ndarray, voters: Neighbours) -> ndarray:
    """Measure the samples' relative excess. A new batch is a cohort of its own."""
    first = model.first_cohort
    assert first
    places = model.places(done)
    batches = aligned_batches(model, done.matrix)
    others = ~np.any([np.zeros(H.shape[1], bool), *batches], axis=0)
    found = np.zeros((2, H.shape[1]))
    for own in (each for each in (*batches, others) if each.any()):
        values = done.matrix.with_samples(own).values
        found[:, own] = first_cohort.excess(values, model.W[places], H[:, own], first.units[places])
    found = first_cohort.relative(found, first.excess, voters)
    for own in batches:
        found[:, own] = first_cohort.beyond_the_median(found[:, own])
    return found


def _project(model: Model, matrix: LabelledMatrix) -> Projection:
    done = prepared(model, matrix)
    H = model.scores(done)
    confidence = np.full(H.shape[1], np.nan)
    excess = np.zeros((0, H.shape[1]))
    if model.atlas is None or model.surveyed_groups is None:
        levels = old_formats.groups_by_centres(model, H)
    else:
        values = fitted_part(done.matrix.values, done.feature_scale)
        voters = model.atlas.neighbours(values, model.fitted_places(done))
        levels = list(map(voters.vote, model.surveyed_groups))
        if first := model.first_cohort:
            excess = _excess(model, done, H, voters)
            confidence = voters.confidence(model.surveyed_groups[0], first.confidence)
    return Projection(
        H=H / done.sample_scale,
        groups=np.array(levels, int).reshape(-1, H.shape[1]),
        cosine=_cosines(model, done, H),
        confidence=confidence,
        excess=excess,
        unexplained=np.full(H.shape[1], np.nan),
        samples=done.matrix.samples,
        notes=done.matrix.notes,
    )


def _each_without_its_gaps(model: Model, matrix: LabelledMatrix) -> Projection:
    """Score the samples apart, so that one's gap does not take a feature from the others."""
    matrix = unique_ids(matrix, model.preparation.steps.duplicates)
    _, patterns = np.unique(np.isnan(matrices.dense(matrix.values)).T, axis=0, return_inverse=True)
    patterns = patterns.ravel()
    parts = [_project(model, matrix.with_samples(patterns == each)) for each in np.unique(patterns)]
    order = np.argsort(np.argsort(patterns, kind="stable"))
    joined = {
        name: np.concatenate([getattr(part, name) for part in parts], axis=-1)[..., order]
        for name in _BY_SAMPLE
    }
    note = (
        f"Each {SLOT.sample} was scored without the {SLOT.features} that it lacks (`missing: "
        "drop`)."
    )
    return replace(parts[0], **joined, samples=matrix.samples, notes=[*matrix.notes, note])


def project(model: Model, matrix: LabelledMatrix, is_recentred: bool = False) -> Projection:
    """Score new samples, whose features have the model's names. The unexplained get no group."""
    matrix = with_absent_zeros(model, matrix)
    has_gaps = model.preparation.steps.missing == "drop" and np.isnan(entries(matrix.values)).any()
    scored = (_each_without_its_gaps if has_gaps else _project)(model, matrix)
    if model.first_cohort is None:
        return scored
    excess = first_cohort.beyond_the_median(scored.excess) if is_recentred else scored.excess
    unexplained = (excess > first_cohort.limit(len(model.first_cohort.confidence))).any(axis=0)
    unexplained |= scored.groups[0] < 0
    return replace(
        scored,
        groups=np.where(unexplained, -1, scored.groups),
        confidence=np.where(unexplained, 0, scored.confidence),
        unexplained=unexplained,
    )
