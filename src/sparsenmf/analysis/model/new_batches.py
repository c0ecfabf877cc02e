"""Prepare new samples as a model's were, with the factors of their batches if it adjusts."""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.model import old_formats
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.prepare.batch_correction import LogScale, aligned
from sparsenmf.analysis.steps.batches import Batches, batch_of_each
from sparsenmf.analysis.steps.preparation import Transformed, fitted_part
from sparsenmf.data.labelled import LabelledMatrix, some_of
from sparsenmf.solvers.seeds import sample_of

_SMALLEST_NEW_BATCH = 5


def _new_factors(model: Model, plain: Transformed, members: ndarray) -> ndarray:
    """Return the factors that move one new batch onto the model's reference."""
    assert model.batch_reference is not None
    places = model.places(plain)
    factors = np.ones(len(model.features))
    factors[places], _ = aligned(
        plain.cleaned.values[:, members],
        replace(model.batch_reference, means=model.batch_reference.means[:, places]),
        LogScale(**model.statistics["batch_scale"]),
        plain.feature_scale > 0,
    )
    return factors


def _new_factors_in_version_2(
    model: Model, raw: LabelledMatrix, members: ndarray, samples: int
) -> ndarray:
    """Return one new batch's factors, found in turn with its H."""
    assert model.anchors is not None
    factors = np.ones((len(model.features), 1))
    members = members[sample_of(len(members), old_formats.MOST_SAMPLES, 0)]
    for _ in range(old_formats.ROUNDS):
        done = model.preparation.apply(
            raw, Batches(np.zeros(samples, int), model.features, factors)
        )
        done = replace(done, matrix=done.matrix.with_samples(members))
        places = model.places(done)
        factors[places, 0] = old_formats.next_factors(
            factors[places, 0],
            done.matrix.values,
            model.scores(done),
            model.W[places],
            model.anchors,
            fitted_part(model.W[places], done.feature_scale),
            model.steps["log"],
        )
    return factors[:, 0]


def _batch_of_each(model: Model, matrix: LabelledMatrix) -> list[str]:
    if set(model.adjust) <= set(matrix.sample_columns):
        return batch_of_each(matrix.sample_columns, model.adjust, matrix.samples)
    return [matrix.source] * len(matrix.samples)


def aligned_batches(model: Model, matrix: LabelledMatrix) -> list[ndarray]:
    """Return a mask for each new batch whose factors are estimated from its own samples."""
    of_each = np.array(_batch_of_each(model, matrix) if model.adjust else [])
    masks = (of_each == name for name in sorted(set(of_each) - set(model.batch_names)))
    return [mask for mask in masks if mask.sum() >= _SMALLEST_NEW_BATCH]


def _batches(model: Model, matrix: LabelledMatrix, done: Transformed) -> tuple[Batches, list[str]]:
    assert model.batch_factors is not None
    notes = []
    plain = done.cleaned
    if not set(model.adjust) <= set(plain.sample_columns):
        notes.append(
            f"The model adjusts for {some_of(model.adjust)}, which these samples lack, so they "
            "count as one new batch. To say otherwise, set `sample_sheet`."
        )
    names, codes = np.unique(_batch_of_each(model, plain), return_inverse=True)
    factors = np.ones((len(model.features), len(names)))
    for code, name in enumerate(names):
        members = np.flatnonzero(codes == code)
        if name in model.batch_names:
            factors[:, code] = model.batch_factors[:, model.batch_names.index(name)]
        elif len(members) < _SMALLEST_NEW_BATCH:
            notes.append(
                f'The batch "{name}" is new and too small to be adjusted, so it was left as it is.'
            )
        else:
            if model.anchors is None:
                factors[:, code] = _new_factors(model, done, members)
            else:
                factors[:, code] = _new_factors_in_version_2(model, matrix, members, len(codes))
            notes.append(
                f'The batch "{name}" is new. Its factors were estimated from its {len(members):,} '
                "samples, so their scores depend on each other."
            )
    return Batches(codes, model.features, factors), notes


def prepared(model: Model, matrix: LabelledMatrix) -> Transformed:
    """Apply the model's steps. The batches are those in the matrix's own columns."""
    done = model.preparation.apply(matrix)
    if model.adjust:
        batches, notes = _batches(model, matrix, done)
        done = model.preparation.apply(matrix, batches)
        done.matrix.notes.extend(notes)
    return done
