"""New samples, scored with a saved model."""

from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray

from sparsenmf.data import margins
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.model import novelty, version_2
from sparsenmf.model.new_batches import prepared
from sparsenmf.model.new_features import with_unused_words
from sparsenmf.model.saved_model import Model
from sparsenmf.prepare.cleaning import unique_ids
from sparsenmf.prepare.preparation import Transformed, fitted_part

_BY_SAMPLE = ("H", "groups", "cosine", "confidence", "unexplained")


@dataclass(frozen=True)
class Projection:
    """The scores and groups of new samples, and how well the model fits each.

    `groups` is levels × samples, with the level that the model's answer showed first.
    `confidence` and `unexplained` are NaN for a model without a first cohort.
    `notes` say how the samples were prepared.
    """

    H: ndarray
    groups: ndarray
    cosine: ndarray
    confidence: ndarray
    unexplained: ndarray
    samples: list[str]
    notes: list[str]


def _cosines(model: Model, done: Transformed, H: ndarray) -> ndarray:
    """Return the cosine between each sample and its column of WH, in the fitted values."""
    values = fitted_part(done.matrix.values, done.feature_scale)
    W = fitted_part(model.W[model.places(done)], done.feature_scale)
    squares = margins.sums(values, 0, power=2) * (H * (W.T @ W @ H)).sum(axis=0)
    return ((H * (W.T @ values)).sum(axis=0) * margins.reciprocal(np.sqrt(squares))).clip(0, 1)


def _project(model: Model, matrix: LabelledMatrix) -> Projection:
    done = prepared(model, matrix)
    H = model.scores(done)
    confidence, unexplained = np.full((2, H.shape[1]), np.nan)
    if model.atlas is None or model.surveyed_groups is None:
        weighed = H * model.fitted_sums[:, None]
        levels = [version_2.nearest_centre(weighed, np.array(each)) for each in model.centres]
    else:
        values = fitted_part(done.matrix.values, done.feature_scale)
        voters = model.atlas.neighbours(values, model.fitted_places(done))
        levels = list(map(voters.vote, model.surveyed_groups))
        if first := model.first_cohort:
            places = model.places(done)
            excess = novelty.excess(done.matrix.values, model.W[places], H, first.units[places])
            unexplained = novelty.is_unexplained(excess, first.excess, voters) | ~H.any(axis=0)
            confidence = voters.confidence(model.surveyed_groups[0], first.confidence)
            confidence[unexplained] = 0
            levels = [np.where(unexplained, -1, groups) for groups in levels]
    return Projection(
        H=H / done.sample_scale,
        groups=np.array(levels, int).reshape(-1, H.shape[1]),
        cosine=_cosines(model, done, H),
        confidence=confidence,
        unexplained=unexplained,
        samples=done.matrix.samples,
        notes=done.matrix.notes,
    )


def project(model: Model, matrix: LabelledMatrix) -> Projection:
    """Score new samples, whose features have the model's names."""
    matrix = with_unused_words(model, matrix)
    if model.steps["missing"] != "drop" or not np.isnan(entries(matrix.values)).any():
        return _project(model, matrix)
    # One sample's gap must not take a feature from the others.
    matrix = unique_ids(matrix, model.steps["duplicates"])
    _, patterns = np.unique(np.isnan(margins.dense(matrix.values)).T, axis=0, return_inverse=True)
    patterns = patterns.ravel()
    parts = [_project(model, matrix.with_samples(patterns == each)) for each in np.unique(patterns)]
    order = np.argsort(np.argsort(patterns, kind="stable"))
    joined = {
        name: np.concatenate([getattr(part, name) for part in parts], axis=-1)[..., order]
        for name in _BY_SAMPLE
    }
    note = "`missing: drop` scored each sample without the features that it lacks."
    return replace(parts[0], **joined, samples=matrix.samples, notes=[*matrix.notes, note])
