"""New samples, scored with a saved model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import sparse

from sparsenmf.data import feature_names
from sparsenmf.data.labelled import Columns, LabelledMatrix, entries, some_of
from sparsenmf.data.margins import dense
from sparsenmf.data.sample_sheet import sheet_columns
from sparsenmf.errors import InputError
from sparsenmf.model import version_2
from sparsenmf.model.saved_model import Model
from sparsenmf.prepare.batch_correction import LogScale, aligned
from sparsenmf.prepare.batches import Batches, batch_of_each
from sparsenmf.prepare.cleaning import unique_ids
from sparsenmf.prepare.preparation import Transformed, fitted_part
from sparsenmf.settings.stages import Sheets
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.seeds import sample_of

_SMALLEST_NEW_BATCH = 5


@dataclass(frozen=True)
class Projection:
    """The scores and groups of new samples.

    `notes` say how the samples were prepared, and what was lacking.
    `groups` is levels × samples, with the level that the model's answer showed first.
    """

    H: ndarray
    groups: ndarray
    samples: list[str]
    notes: list[str]


def _places(model: Model, done: Transformed) -> ndarray:
    return pd.Index(model.features).get_indexer(done.matrix.features)


def _scores(model: Model, done: Transformed) -> ndarray:
    """Return H in the units of the prepared matrix."""
    if not done.feature_scale.any():
        raise InputError(
            f"{done.matrix.source}: none of its features is one that the model was fitted on. "
            "Check the ids."
        )
    places = _places(model, done)
    values = fitted_part(done.matrix.values, done.feature_scale)
    Wt = fitted_part(model.W[places], done.feature_scale).T
    return model.scorer.scores(Matrix.of(values), Wt)


def _groups(model: Model, done: Transformed, H: ndarray) -> ndarray:
    if model.atlas is None or model.surveyed_groups is None:
        H = H * model.fitted_sums[:, None]
        levels = [version_2.nearest_centre(H, np.array(centres)) for centres in model.centres]
    else:
        among_fitted = np.cumsum(model.feature_scale > 0) - 1
        present = among_fitted[_places(model, done)[done.feature_scale > 0]]
        values = fitted_part(done.matrix.values, done.feature_scale)
        levels = list(map(model.atlas.neighbours(values, present).vote, model.surveyed_groups))
    return np.array(levels, int).reshape(-1, H.shape[1])


def _absence(model: Model, present: ndarray) -> list[str]:
    count = len(model.features)
    if len(present) == count:
        return []
    lacking = (model.W.sum(axis=0) - model.W[present].sum(axis=0)).clip(0)
    shares = ", ".join(f"{n} {share:.1%}" for n, share in zip(model.names, lacking, strict=True))
    notes = [
        f"{count - len(present):,} of the model's {count:,} features are absent. Each component's "
        f"weight on them: {shares}."
    ]
    if model.steps["library_size"] is True and "library_shares" not in model.statistics:
        notes.append(
            "This model was saved without its features' shares of the library, so those that are "
            "present were scaled to the whole of it. Fit it again to score a panel."
        )
    return notes


def in_the_models_names(model: Model, matrix: LabelledMatrix) -> LabelledMatrix:
    """Give each feature the name that the model has for it. The others keep theirs."""
    known = feature_names.unsplit(model) if model.steps["negatives"] == "split" else model
    match = feature_names.match(known, matrix)
    name_of = dict(zip(match.keys[0], known.features, strict=True))
    taken = set(known.features)
    features = [
        name_of.get(key, f"{own} (another)" if own in taken else own)
        for key, own in zip(match.keys[1], matrix.features, strict=True)
    ]
    notes = [*matrix.notes, match.note("the model's")]
    return replace(matrix, features=features, feature_columns={}, notes=notes)


def _with_unused_words(model: Model, matrix: LabelledMatrix) -> LabelledMatrix:
    """Add a count of zero for each of the model's words that the new documents do not use."""
    usual = "zero" if model.steps["tfidf"] or matrix.are_words else "unmeasured"
    known = model.statistics.get("means") or model.statistics["kept"]
    unused = sorted(set(known) - set(matrix.features))
    if (model.steps.get("absent") or usual) != "zero" or not unused:
        return matrix
    if len(unused) == len(known) and not matrix.are_words:
        return matrix  # preparing refuses it
    zeros = sparse.csc_array((len(unused), len(matrix.samples)))
    return replace(
        matrix,
        values=sparse.vstack([sparse.csc_array(matrix.values), zeros], "csc"),
        features=matrix.features + unused,
        feature_columns={},
    )


def _new_factors(model: Model, plain: Transformed, members: ndarray) -> ndarray:
    """Return the factors that move one new batch onto the model's reference."""
    assert model.batch_reference is not None
    places = _places(model, plain)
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
    members = members[sample_of(len(members), version_2.MOST_SAMPLES, 0)]
    for _ in range(version_2.ROUNDS):
        done = model.preparation.apply(
            raw, Batches(np.zeros(samples, int), model.features, factors)
        )
        done = replace(done, matrix=done.matrix.with_samples(members))
        places = _places(model, done)
        factors[places, 0] = version_2.next_factors(
            factors[places, 0],
            done.matrix.values,
            _scores(model, done),
            model.W[places],
            model.anchors,
            fitted_part(model.W[places], done.feature_scale),
            model.steps["log"],
        )
    return factors[:, 0]


def _batches(
    model: Model, matrix: LabelledMatrix, done: Transformed, sheet: Columns
) -> tuple[Batches, list[str]]:
    assert model.batch_factors is not None
    notes = []
    plain = done.cleaned
    columns = plain.sample_columns | sheet
    if set(model.adjust) <= set(columns):
        of_each = batch_of_each(columns, model.adjust, plain.samples)
    else:
        of_each = [plain.source] * len(plain.samples)
        notes.append(
            f"The model adjusts for {some_of(model.adjust)}, which these samples lack, so they "
            "count as one new batch. To say otherwise, set `sample_sheet`."
        )
    names, codes = np.unique(of_each, return_inverse=True)
    factors = np.ones((len(model.features), len(names)))
    for code, name in enumerate(names):
        members = np.flatnonzero(codes == code)
        if name in model.batch_names:
            factors[:, code] = model.batch_factors[:, model.batch_names.index(name)]
        elif len(members) < _SMALLEST_NEW_BATCH:
            notes.append(f'The batch "{name}" is new, and too small to be adjusted. It was not.')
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


def _project(model: Model, matrix: LabelledMatrix, sheets: Sheets) -> Projection:
    done = model.preparation.apply(matrix)
    notes: list[str] = []
    if model.adjust:
        sheet = sheet_columns("sample_sheet", sheets, done.matrix.samples, notes)
        batches, about_batches = _batches(model, matrix, done, sheet)
        done = model.preparation.apply(matrix, batches)
        notes += about_batches
    H = _scores(model, done) / done.sample_scale
    notes = done.matrix.notes + notes + _absence(model, _places(model, done))
    return Projection(H, _groups(model, done, H), done.matrix.samples, notes)


def project(model: Model, matrix: LabelledMatrix, sheets: Sheets | None = None) -> Projection:
    """Score new samples. `sheets` is needed only by a model that adjusts for batches."""
    sheets = sheets or Sheets()
    matrix = _with_unused_words(model, matrix)
    if model.steps["missing"] != "drop" or not np.isnan(entries(matrix.values)).any():
        return _project(model, matrix, sheets)
    # One sample's gap must not take a feature from the others.
    matrix = unique_ids(matrix, model.steps["duplicates"])
    _, gap_patterns = np.unique(np.isnan(dense(matrix.values)).T, axis=0, return_inverse=True)
    H = np.zeros((len(model.names), len(matrix.samples)))
    groups = np.zeros((len(model.level_counts), len(matrix.samples)), int)
    for pattern in range(gap_patterns.max() + 1):
        alike = gap_patterns.ravel() == pattern
        scored = _project(model, matrix.with_samples(alike), sheets)
        H[:, alike] = scored.H
        groups[:, alike] = scored.groups
    note = "`missing: drop` scored each sample without the features that it lacks."
    return Projection(H, groups, matrix.samples, [*matrix.notes, note])
