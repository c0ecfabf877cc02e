"""Score the samples of a file with a saved model."""

import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.fingerprints import ending
from sparsenmf.errors import InputError, unknown
from sparsenmf.fits.factor_tables import cluster_names, factor_tables
from sparsenmf.groups.names import group_columns
from sparsenmf.model.projection import in_the_models_names, project
from sparsenmf.model.saved_model import Model
from sparsenmf.prepare.suitability import check_against
from sparsenmf.settings.keys import Plain, pick
from sparsenmf.settings.stages import Reading, Sheets
from sparsenmf.shards.study import whole_matrix

_CLEANING_KEYS = ("duplicates", "missing", "absent")  # a new file may have faults of its own
_LASTING_KEYS = ("expect", "kind", "text_column", "ngrams", "stop_words")  # for any format


def _reading(model: Model, path: Path, keys: Plain) -> tuple[Reading, list[str]]:
    """Return the keys to read a new file with, and notes. The first file's are the default."""
    given = {key: keys[key] for key in keys.keys() & vars(Reading())}
    is_alike = ending(path) == model.ending
    kept = {key: value for key, value in model.reading.items() if is_alike or key in _LASTING_KEYS}
    shown = ", ".join(
        f"`{key}: {kept[key]}`" for key in sorted(kept.keys() - {*given, *_LASTING_KEYS})
    )
    return Reading(**kept | given), [f"Read as the model's data was: {shown}."] if shown else []


def project_file(
    model_path: PathLike, path: PathLike, keys: Plain
) -> tuple[pd.DataFrame, list[str]]:
    """Score a file's samples, and return H with their clusters and groups, and notes.

    `keys` are for reading and cleaning.
    """
    if Path(model_path).is_file() and not zipfile.is_zipfile(model_path):
        raise InputError(
            f"{model_path}: this is not a sparsenmf model. To fit a reference table, run\n"
            "sparsenmf assign MATRIX --reference FILE --out DIR"
        )
    model = Model.load(model_path)
    known = [*vars(Reading()), *_CLEANING_KEYS, "negatives", "sample_sheet", "sample_sheet_reading"]
    for key in keys.keys() - known:
        raise unknown("key for `project`:", key, known)
    cleaning = {key: value for key, value in keys.items() if key in _CLEANING_KEYS}
    if "negatives" in keys and keys["negatives"] != model.steps["negatives"]:
        if "split" in (keys["negatives"], model.steps["negatives"]):
            raise InputError("`negatives: split` must be as it was when the model was fitted.")
        cleaning["negatives"] = keys["negatives"]
    model = replace(model, steps=model.steps | cleaning)
    reading, notes = _reading(model, Path(path), keys)
    steps = model.preparation.steps
    is_checked = keys.get("expect", True) is not None
    matrix = in_the_models_names(model, whole_matrix(path, reading, steps, is_checked))
    if is_checked:
        notes += check_against(matrix, model.statistics, steps)
    scored = project(model, matrix, pick(Sheets, keys))
    table = factor_tables(model.W, scored.H, model.features, scored.samples)["H"]
    table["cluster"] = cluster_names(model.clusters(scored.H), len(scored.H))
    levels = dict(zip(model.level_counts, scored.groups, strict=True))
    return table.assign(**group_columns(levels)), notes + scored.notes
