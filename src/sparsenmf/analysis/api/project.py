"""Score another cohort with a model, and say what of the model is there."""

from __future__ import annotations  # so that help() shows the names of the types

import os
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pandas as pd

from sparsenmf.analysis.model import projection, recentring
from sparsenmf.analysis.model.namesakes import without_namesakes
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.read import inputs, sample_sheet, sources
from sparsenmf.analysis.read.follow_up import time_title
from sparsenmf.analysis.read.inputs import Data
from sparsenmf.analysis.read.sources import ending
from sparsenmf.analysis.report.cohort import cohort_tables
from sparsenmf.analysis.report.cohort_text import VERSION, CohortSummary, cohort_findings
from sparsenmf.analysis.settings.config import checked_project_keys, listing_keys
from sparsenmf.analysis.settings.dataset import (
    CLEANING_KEYS,
    COHORT_FILE_KEYS,
    PROJECT_KEYS,
    Settings,
    sheets_of,
)
from sparsenmf.analysis.settings.nouns import NOUNS, SLOT, nouns_for
from sparsenmf.analysis.settings.stages import Reading, Sheets
from sparsenmf.analysis.settings.typed_keys import ProjectKeys
from sparsenmf.analysis.shards.study import whole_matrix
from sparsenmf.analysis.steps.cleaning import unique_ids, without_gaps
from sparsenmf.data.atomic_files import require_present
from sparsenmf.data.file_record import recorded
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import Annotations, LabelledMatrix
from sparsenmf.errors import InputError
from sparsenmf.experiments.scores import agreement
from sparsenmf.solvers.parallel import same_bits_as_a_job

if TYPE_CHECKING:
    from sparsenmf.analysis.api.answer import Answer

_LASTING_KEYS = ("expect", "kind", "text_column", "ngrams", "stop_words")  # for any format
_UNCHECKED = (
    f"This model was saved by version 0.2 or earlier. It cannot check whether the {SLOT.features} "
    f"are shifted, give a confidence, or tell which {SLOT.samples} are unexplained. To get those, "
    "fit it again."
)


@dataclass(frozen=True, repr=False, eq=False)
class Scored:
    """Another cohort, as `project` scored it.

    Its attributes are `H`, `groups` and `fit`, every table in `tables`, and a `summary`.
    """

    tables: dict[str, pd.DataFrame]
    summary: CohortSummary
    title: str = "Another cohort"

    @property
    def H(self) -> pd.DataFrame:
        """The scores, as samples × components."""
        return self.tables["H"]

    @property
    def groups(self) -> pd.Series:
        """Each sample's group, or an empty text if it is unexplained."""
        return self.tables["groups"].set_index("sample").group

    @property
    def fit(self) -> pd.DataFrame:
        """Each sample's `cosine` and `confidence`, and whether it is `unexplained`."""
        return self.tables["fit"]

    @property
    def notes(self) -> list[str]:
        """What was done."""
        return self.summary["notes"]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, the figures and report.html into a new folder, or a cohort's."""
        from sparsenmf.analysis.report.cohort_files import check_folder, write_cohort

        check_folder(Path(folder))
        with recorded(Path(folder)):
            write_cohort(Path(folder), self.title, self.tables, self.summary)

    def __repr__(self) -> str:
        return "\n".join(cohort_findings(self.tables, self.summary))


def _model_of(given: str | os.PathLike[str] | Answer) -> Model:
    if hasattr(given, "_result"):
        return given._result.model
    if not isinstance(given, str | os.PathLike):
        raise InputError("The first argument of `project` is a model.npz, or an Answer.")
    if Path(given).is_file() and not zipfile.is_zipfile(given):
        raise InputError(
            f"{given}: this is not a sparsenmf model. To fit a reference table, run\n"
            "sparsenmf assign MATRIX --reference FILE --out DIR"
        )
    return Model.load(given)


def _with_cleaning(model: Model, keys: Plain) -> Model:
    cleaning = {key: keys[key] for key in CLEANING_KEYS if key in keys}
    signs = {
        cleaning.get("negatives", model.preparation.steps.negatives),
        model.preparation.steps.negatives,
    }
    if "split" in signs and len(signs) > 1:
        raise InputError("`negatives: split` must be as it was when the model was fitted.")
    return model.with_steps(**cleaning)


def _read(model: Model, data: Data, keys: Plain) -> LabelledMatrix:
    """Read a cohort. The keys with which the model's own file was read are the default."""
    given = {key: keys[key] for key in keys.keys() & vars(Reading())}
    is_alike = inputs.are_paths(data) and ending(sources.expanded(data)[0]) == model.ending
    kept = {key: value for key, value in model.reading.items() if is_alike or key in _LASTING_KEYS}
    steps = model.preparation.steps
    matrix = whole_matrix(data, Reading(**kept | given), steps, keys.get("expect", "") is not None)
    if inherited := sorted(kept.keys() - {*given, *_LASTING_KEYS}):
        shown = ", ".join(f"`{key}: {kept[key]}`" for key in inherited)
        matrix.notes.insert(
            0, f"The file was read with the same keys as the model's data: {shown}."
        )
    return matrix


def _annotated(matrix: LabelledMatrix, sheets: Sheets) -> tuple[LabelledMatrix, Annotations]:
    """Return the kept samples with all their columns, and what is known of them."""
    kept = matrix
    if sheets.keep_samples:
        columns = sample_sheet.all_columns(matrix, sheets)
        kept = sample_sheet.with_kept_samples(matrix, columns, sheets.keep_samples)
    known = sample_sheet.annotations(matrix, sheets, kept.samples)
    return replace(kept, sample_columns=known["sample_columns"]), known


def _summary(
    model: Model, scored: projection.Projection, known: Annotations, sheets: Sheets, unmeasured: int
) -> CohortSummary:
    heading = known["label_column"]
    labels = known["sample_columns"][heading] if heading else []
    is_scored = len(set(labels) - {""}) > 1 and len(scored.groups) > 0
    first = model.first_cohort
    return {
        "version": VERSION,
        "samples": len(scored.samples),
        "model_features": len(model.features),
        "unmeasured": unmeasured,
        "recentred": False,
        "unexplained": int(scored.unexplained.sum()) if first else None,
        "label_column": heading,
        "shows_labels": heading in known["shown_columns"],
        "group_agreement": agreement(scored.groups[0], labels) if is_scored else None,
        "names": first.names if first else {},
        "time": time_title(sheets.survival) if sheets.survival else None,
        "unit": sheets.unit,
        "nouns": nouns_for(
            first.kind if first else "genes", "kind" in model.reading, sheets.single_cells
        ).name,
        "notes": [*scored.notes, *known["notes"], *([] if first else [_UNCHECKED])],
    }


def score_cohort(model: Model, data: Data, keys: Plain) -> Scored:
    """Run the stages of `project`, with keys that have been checked."""
    model = _with_cleaning(model, keys)
    first = model.first_cohort
    sheets = sheets_of(keys | {"single_cells": bool(first and first.single_cells)})
    recentre = keys.get("recentre")
    as_read = _read(model, data, keys)
    matrix = projection.in_the_models_names(model, as_read, bool(recentre))
    matrix = projection.with_absent_zeros(
        model, unique_ids(matrix, model.preparation.steps.duplicates)
    )
    matrix, known = _annotated(matrix, sheets)
    is_measured = projection.measured(model, matrix.features)
    absent = projection.absence(model, is_measured)
    is_checked = recentre is None and keys.get("expect", "") is not None
    if is_checked:
        recentring.require_like_scale(model, matrix)
    if model.preparation.steps.missing is None:
        without_gaps(as_read, None, None)  # to refuse a gap under the file's own names
    if recentre:
        model = recentring.for_this_scale(model, matrix)
    model, of_batches = without_namesakes(model, matrix)
    if recentre:
        model, matrix = recentring.recentred(model, matrix)
    fitted = recentring.FittedFeatures.from_matrix(model, matrix) if first else None
    if is_checked and fitted:
        recentring.require_unshifted(model, matrix, fitted)
    scored = projection.project(model, matrix, bool(recentre))
    if is_checked:
        recentring.require_mostly_explained(model, matrix, scored.excess)
    summary = _summary(model, scored, known, sheets, int((~is_measured).sum()))
    summary["recentred"] = bool(recentre)
    nouns = NOUNS[summary["nouns"]]
    summary["notes"] = [nouns.filled(note) for note in summary["notes"] + of_batches + absent]
    return Scored(cohort_tables(model, scored, fitted, known, sheets, is_measured), summary)


def require_files(entry: Plain) -> None:
    """Refuse a cohort whose files are absent, which must show before the model is fitted."""
    for key in COHORT_FILE_KEYS:
        paths = Settings.paths_in(entry, key)
        for path in sources.expanded(paths) if key == "matrix" else map(Path, paths):
            require_present(path)


def validated(model: Model, name: str, entry: Plain) -> Scored:
    """Score one of a data set's `cohorts`. An error says which."""
    try:
        return replace(score_cohort(model, entry["matrix"], entry), title=f"The cohort {name}")
    except InputError as error:
        raise InputError(f"{error}\nThis is about the keys under `cohorts.{name}`.") from None


@listing_keys(PROJECT_KEYS)
def project(
    model: str | os.PathLike[str] | Answer,
    data: Data,
    *,
    recentre: bool | None = None,
    **keys: Unpack[ProjectKeys],
) -> Scored:
    """Score another cohort with a model, and say whether its groups and components are there.

    Parameters
    ----------
    model : path or Answer
        A model.npz, or what `analyze` returned.
    data : path, list of paths, AnnData, DataFrame, array, or what `read_matrix` returns
        As raw as the model's data was. Features are matched by id or by symbol, and several probes
        of one symbol are averaged.
    recentre : bool, optional
        True brings each feature to the model's centre and spread, which assumes a like mix of
        samples and needs 20 of them. False scores the values as they are. Without it, a cohort
        that is shifted or on another scale is refused.

    Other Parameters
    ----------------
    {keys}

    Returns
    -------
    Scored
        With `H`, `groups`, `fit`, `tables`, `summary` and the method `save`.

    Raises
    ------
    InputError
        If the data or a key cannot be used, or `recentre` must be given.

    Examples
    --------
    >>> from sparsenmf import analyze, example
    >>> answer = analyze(example(seed=1), ranks=[3], restarts=2, progress=False)
    >>> project(answer, example(seed=1)).groups.equals(answer.groups)
    True
    """
    checked = checked_project_keys({**keys, "recentre": recentre})
    with same_bits_as_a_job():
        return score_cohort(_model_of(model), data, checked)
