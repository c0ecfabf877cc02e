"""Whether another cohort's features lie where a model's did, and moving them there."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.model.first_cohort import limit
from sparsenmf.analysis.model.projection import prepared
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.read import feature_names
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.analysis.steps import cleaning, suitability
from sparsenmf.analysis.steps.suitability import Scale
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.data.limits import require_memory
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values

FEWEST_TO_RECENTRE = 20
SHIFTED_FROM = 0.25  # standard deviations, beyond what the numbers of samples explain
_WIDEST_LOGARITHMS = 1000  # whatever their base
_LAST_STEPS = ("`baseline`", "`max_deviations`")  # their notes follow that of recentring


@dataclass(frozen=True)
class FittedFeatures:
    """A cohort's fitted features before any baseline, with each gap at the cohort's own mean.

    `present` has the features' places among the model's fitted ones.
    """

    matrix: LabelledMatrix
    present: ndarray

    @classmethod
    def from_matrix(cls, model: Model, matrix: LabelledMatrix) -> Self:
        """Prepare a cohort as far as the baseline."""
        if model.preparation.steps.missing != "zero" and np.isnan(entries(matrix.values)).any():
            filled = cleaning.without_gaps(
                replace(matrix, notes=[]), "impute", cleaning.feature_means(matrix.values)
            )
            matrix = replace(matrix, values=filled.values)
        done = prepared(model, matrix)
        fitted = replace(done.matrix, values=done.before_baseline)
        return cls(fitted.with_features(done.feature_scale > 0), model.fitted_places(done))


def _refusal(model: Model, matrix: LabelledMatrix) -> str:
    """Say why a cohort cannot be recentred, or nothing if it can."""
    if model.first_cohort is None:
        return "this model was saved without its features' spreads, so it must be fitted again"
    if model.first_cohort.kind in ("topics", "signatures"):
        return f"in {model.first_cohort.kind}, a cohort's own rates are its result"
    if len(matrix.samples) < FEWEST_TO_RECENTRE:
        return f"it takes {FEWEST_TO_RECENTRE} samples, and here are {len(matrix.samples)}"
    return ""


def _question(model: Model, matrix: LabelledMatrix, cause: str) -> InputError:
    remedy = (
        "Set `recentre: true` to bring each feature to the model's centre and spread, which "
        "assumes that both cohorts have a similar mix of samples."
    )
    if refusal := _refusal(model, matrix):
        remedy = f"Give data in the model's units. `recentre: true` cannot help: {refusal}."
    return InputError(
        f"{matrix.source}: {cause}.\n{remedy} To score the values as they are, set "
        "`recentre: false`."
    )


def require_like_scale(model: Model, matrix: LabelledMatrix) -> None:
    """Stop, and ask for `recentre`, if a cohort is on another scale."""
    steps = model.preparation.steps
    if cause := suitability.other_scale(matrix, model.preparation.statistics, steps):
        raise _question(model, matrix, cause)


def require_unshifted(model: Model, matrix: LabelledMatrix, fitted: FittedFeatures) -> None:
    """Stop, and ask for `recentre`, if neither chance nor the mix explains the genes' means."""
    first = model.first_cohort
    if first is None or first.kind != "genes":
        return
    shift = first.shift(fitted.matrix.values, fitted.present)
    by_chance = np.sqrt(1 / len(matrix.samples) + 1 / len(first.confidence))
    if shift >= SHIFTED_FROM + by_chance:
        cause = (
            f"its features are shifted. The median one lies {shift:.2g} standard deviations from "
            "any mix of the model's samples"
        )
        raise _question(model, matrix, cause)


def require_mostly_explained(model: Model, matrix: LabelledMatrix, excess: ndarray) -> None:
    """Stop, and ask for `recentre`, if most of a cohort has a surplus that the model's had not."""
    if _refusal(model, matrix) or model.first_cohort is None:
        return
    share = (excess > limit(len(model.first_cohort.confidence))).any(axis=0).mean()
    if share > 0.5:
        cause = (
            f"{share:.0%} of its samples have features far above what the components explain. "
            "Either those features are shifted, as in another batch, or the types are new"
        )
        raise _question(model, matrix, cause)


def for_this_scale(model: Model, matrix: LabelledMatrix) -> Model:
    """Return the model with steps that suit the cohort, since `clip` and `log` assume a scale."""
    if refusal := _refusal(model, matrix):
        raise InputError(
            f"{matrix.source}: `recentre: true` cannot be used: {refusal}.\nGive data in the "
            "model's units, and set `recentre: false`."
        )
    steps = model.preparation.steps
    if steps.log == "given":
        low, high = matrices.extremes(matrix.values)
        if np.nan_to_num(high - low).max() > _WIDEST_LOGARITHMS:
            raise InputError(
                f"{matrix.source}: its values are too far apart for logarithms, which the model "
                "was fitted to. Take their logarithms first."
            )
        return model
    new = Scale.measured(matrix.values)
    first = Scale(**model.preparation.statistics["scale"])
    if steps.log and suitability.looks_unlike_in_logarithms(new, first):
        as_given = Steps(steps.duplicates, steps.missing, log="given", baseline=steps.baseline)
        return replace(model, adjustment=None).with_steps(**vars(as_given))
    ratio = suitability.mean_ratio(matrix, model.preparation.statistics)
    if steps.log_base or not ratio:
        return model
    return model.with_steps(multiply=(steps.multiply or 1) / ratio)


def _with_gaps_again(values: Values, features: list[str], matrix: LabelledMatrix) -> ndarray:
    as_read = feature_names.unsplit(feature_names.Names(features, {})).features
    rows = pd.Index(matrix.features).get_indexer(features)
    rows = np.where(rows >= 0, rows, pd.Index(matrix.features).get_indexer(as_read))
    return np.where(np.isnan(matrices.dense(matrix.values[rows])), np.nan, values)


def recentred(model: Model, matrix: LabelledMatrix) -> tuple[Model, LabelledMatrix]:
    """Return the model with only its last steps, and the fitted features moved to suit it."""
    first = model.first_cohort
    assert first
    fitted = FittedFeatures.from_matrix(model, matrix)
    require_memory(32 * len(fitted.present) * len(matrix.samples), "`recentre: true`")
    means, variances = matrices.means_and_variances(fitted.matrix.values)
    scale = np.where(
        variances > 0, first.spreads[fitted.present] * matrices.reciprocal(np.sqrt(variances)), 0
    )
    values = (matrices.dense(fitted.matrix.values) - means[:, None]) * scale[:, None]
    values += first.centres[fitted.present, None]
    steps = model.preparation.steps
    values = values if steps.baseline else values.clip(0)
    if steps.missing == "drop":
        values = _with_gaps_again(values, fitted.matrix.features, matrix)
    note = (
        f"Each of {len(values):,} fitted {SLOT.features} was given the mean and spread that it "
        f"had in the model's data (`recentre`). That assumes that both cohorts have a similar "
        f"mix of {SLOT.samples}, so it hides any difference in that mix."
    )
    last = Steps(
        missing=steps.missing,
        log="given",
        baseline=steps.baseline,
        max_deviations=steps.max_deviations,
    )
    notes = [each for each in fitted.matrix.notes if not each.startswith(_LAST_STEPS)]
    moved = replace(fitted.matrix, values=values, notes=[*notes, note])
    return replace(model, adjustment=None).with_steps(**vars(last)), moved
