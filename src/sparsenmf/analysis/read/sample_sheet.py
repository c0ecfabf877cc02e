"""Labels and other facts about the samples, from files, tables and the matrix itself."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from sparsenmf.analysis.read.cells import looks_numeric
from sparsenmf.analysis.read.follow_up import FollowUp
from sparsenmf.analysis.read.genepattern import read_cls
from sparsenmf.analysis.read.grid import Grid, grid_of, read_sheet, trimmed
from sparsenmf.analysis.read.matching import matched
from sparsenmf.analysis.read.registry import blaming
from sparsenmf.analysis.read.sheet_cells import is_among, merged, tidied
from sparsenmf.analysis.read.sources import ending
from sparsenmf.analysis.read.text import Row
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.schema import Table
from sparsenmf.analysis.settings.stages import Reading, Sheets
from sparsenmf.data import storage
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import (
    FILE,
    Annotations,
    Columns,
    LabelledMatrix,
    as_text,
    categorical_headings,
    numbered,
    some_of,
)
from sparsenmf.errors import InputError, unknown

_MOST_CHOICES = 50
_LABEL_HEADINGS = ("label", "labels", "class")


def _is_above_the_header(rows: list[Row], samples: set[str]) -> bool:
    """Return whether the first row has gaps, over a full row of words that names no sample."""
    if len(rows) < 3 or samples.intersection(rows[1].cells):
        return False
    below = rows[1].cells[: rows[1].filled]
    has_gaps = not all(rows[0].cell(place) for place in range(1, len(below)))
    return has_gaps and all(below) and not any(map(looks_numeric, below))


def _by_position(columns: Columns, samples: list[str], notes: list[str]) -> Columns:
    for count in {len(cells) for cells in columns.values()} - {len(samples)}:
        raise InputError(
            f"it has {count} labels for {len(samples)} samples. Check that it belongs to this "
            "matrix."
        )
    notes.append(f"The values have no {SLOT.sample} names, so they were matched by position.")
    return columns


def _names_any(columns: Columns, samples: list[str]) -> bool:
    return any(set(samples).intersection(cells) for cells in columns.values())


def _read_table(
    path: Path, samples: list[str], options: Reading, used: Collection[str], notes: list[str]
) -> Columns:
    sheet = read_sheet(path, options)
    titles, rows = trimmed(sheet, options.header)
    has_header = bool(options.header)
    if options.header is None:
        has_header = not set(samples).intersection(rows[0].cells)
        commented = [row for row in titles if row.filled == rows[0].filled > 1]
        if commented and not has_header:  # as QIIME writes it
            rows.insert(0, commented[0])
            has_header = True
        elif has_header and _is_above_the_header(rows, set(samples)):
            notes.append(f"We skipped line {rows.pop(0).line}, which groups the headings under it.")
    notes += sheet.notes
    grid = grid_of(rows, has_header, options, notes)
    columns = matched(grid, samples, options.id_column, used, notes)
    return tidied(columns, options.decimal, sheet.separator, notes)


def read_sample_sheet(
    path: Path,
    samples: list[str],
    all_notes: list[str],
    options: Reading | None = None,
    used: Collection[str] = (),
) -> Columns:
    """Read a file's columns in the order of `samples`. Names that do not match go to the notes."""
    notes: list[str] = []
    options = options or Reading()
    with blaming(path):
        if ending(path) == ".cls":
            columns = _by_position({"label": read_cls(path, options.cls_order)}, samples, notes)
        else:
            columns = _read_table(path, samples, options, used, notes)
    all_notes += [f'"{path.name}": {note}' for note in notes]
    return columns


def _columns_of_object(
    source: Table, samples: list[str], options: Reading, used: Collection[str], notes: list[str]
) -> Columns:
    """Match a Series or a DataFrame as a file's table is, and a bare sequence by position."""
    import pandas as pd

    table: pd.DataFrame = source
    if not isinstance(source, pd.DataFrame):
        series = pd.Series(source)
        table = series.to_frame("label" if series.name is None else series.name)
    columns = as_text(table)
    index = list(map(str, table.index))
    is_numbered = table.index.name is None and table.index.equals(pd.RangeIndex(len(table)))
    is_bare = not isinstance(source, pd.DataFrame | pd.Series | Mapping)
    lack_names = samples in (numbered(each, len(table)) for each in ("column", "document", "image"))
    try:
        if is_bare or (is_numbered and lack_names and not _names_any(columns, samples)):
            return _by_position(columns, samples, notes)
        cells = zip(index, *columns.values(), strict=True)
        rows = [Row.from_cells(*each) for each in enumerate(cells, 1)]
        corner = str(table.index.name or "")
        is_named = not is_numbered and set(samples) <= set(index)
        id_column = options.id_column or ([corner] if is_named else None)
        grid = Grid([corner, *columns], rows, has_header=True)
        return matched(grid, samples, id_column, used, notes)
    except InputError as error:
        raise InputError(f"The table of {some_of(list(columns))}: {error}") from None


def sheet_columns(key: str, sheets: Sheets, samples: list[str], notes: list[str]) -> Columns:
    """Read the columns of the file or table under `key`: "labels" or "sample_sheet"."""
    source = getattr(sheets, key)
    options = Reading(**getattr(sheets, f"{key}_reading"))
    if source is None or (isinstance(source, str) and not source):
        return {}
    used = {*sheets.named_columns, *_LABEL_HEADINGS, *map(str.title, _LABEL_HEADINGS)}
    try:
        if isinstance(source, str):
            return read_sample_sheet(Path(source), samples, notes, options, used)
        return _columns_of_object(source, samples, options, used, notes)
    except InputError as error:
        # The bare keys are the matrix's.
        own = "|".join(name for name in vars(options) if name != "orientation")
        raise InputError(re.sub(rf"`({own})\b", rf"`{key}_reading.\1", str(error))) from None


def _by_sample_or_file(key: str, sheets: Sheets, data: LabelledMatrix, notes: list[str]) -> Columns:
    """Read a sheet that has a row for each sample, or for each of a study's files."""
    try:
        return sheet_columns(key, sheets, data.samples, notes)
    except InputError as error:
        if FILE not in data.sample_columns or "none of its names" not in str(error):
            raise
    files = {name: place for place, name in enumerate(dict.fromkeys(data.sample_columns[FILE]))}
    columns = sheet_columns(key, sheets, list(files), notes)
    places = [files[name] for name in data.sample_columns[FILE]]
    return {heading: [cells[place] for place in places] for heading, cells in columns.items()}


def _lacks_a_heading(labels: Table | None) -> bool:
    if isinstance(labels, str):
        return ending(Path(labels)) == ".cls"
    return not (labels is None or hasattr(labels, "columns") or getattr(labels, "name", None))


def _sources(data: LabelledMatrix, sheets: Sheets, notes: list[str]) -> dict[str, Columns]:
    found = {data.source or "the matrix": data.sample_columns}
    for key in ("sample_sheet", "labels"):
        found[f"`{key}`"] = _by_sample_or_file(key, sheets, data, notes)
    *others, labels = found
    for source in (each for each in others if "label" in found[each]):
        # Bare values are called "label" only by us, so they are not that column again.
        if _lacks_a_heading(sheets.labels) and found[source]["label"] != found[labels]["label"]:
            found[source] = dict(found[source])
            found[source]["label (own)"] = found[source].pop("label")
            notes.append('Beside `labels`, the other column "label" is called "label (own)".')
    return found


def _require(key: str, names: list[str], columns: Columns) -> None:
    for name in set(names) - set(columns):
        raise unknown(f"column in `{key}`:", name, columns)


def all_columns(data: LabelledMatrix, sheets: Sheets) -> Columns:
    """Return the samples' own columns and the sheets', and check those that preparing reads."""
    columns = merged(_sources(data, sheets, []), data.samples)
    _require("adjust", sheets.adjust, columns)
    _require("keep_samples", list(sheets.keep_samples), columns)
    return columns


def with_kept_samples(
    data: LabelledMatrix, columns: Columns, keep_samples: Plain
) -> LabelledMatrix:
    """Keep the samples that have one of the listed values in every listed column."""
    kept = np.ones(len(data.samples), bool)
    for name, wanted in keep_samples.items():
        values = sorted(set(columns[name]))
        for value in (each for each in wanted if not is_among(values, [each]).any()):
            raise unknown(f"value of `keep_samples.{name}`:", value, values[:_MOST_CHOICES])
        kept &= is_among(columns[name], wanted)
    if not kept.any():
        raise InputError(f"{data.source}: no sample meets all of `keep_samples`. Loosen it.")
    note = f"We kept {kept.sum():,} of the {len(kept):,} {SLOT.samples} (`keep_samples`)."
    return replace(data.with_samples(kept), notes=[*data.notes, note])


def annotations(data: LabelledMatrix, sheets: Sheets, kept: list[str] | None = None) -> Annotations:
    """Join the labels and the sample sheet to the samples' own columns, and check the keys.

    A sheet is matched to all the samples, though only those named in `kept` are returned.
    """
    notes: list[str] = []
    sources = _sources(data, sheets, notes)
    _, sheet, labels = sources.values()
    columns = merged(sources, data.samples)
    if kept is not None:
        place_of = {name: place for place, name in enumerate(data.samples)}
        columns = {name: [cells[place_of[s]] for s in kept] for name, cells in columns.items()}
    usual = (name for name in labels or columns if name.lower() in _LABEL_HEADINGS)
    chosen = sheets.label_column or next(usual, None)
    if labels and not chosen:
        if len(labels) > 1:
            source = sheets.labels if isinstance(sheets.labels, str) else "The labels"
            raise InputError(f"{source}: set `label_column` to one of {some_of(list(labels), 20)}.")
        [chosen] = labels
    _require("label_column", [chosen] if chosen else [], columns)
    _require("batch", sheets.batch, columns)
    _require("adjust", sheets.adjust, columns)
    shown = list(columns) if isinstance(sheets.show, str) else sheets.show
    _require("show", shown, columns)
    donor = [sheets.donor] if sheets.donor else []
    _require("donor", donor, columns)
    if sheets.donor and not any(columns[sheets.donor]):
        raise InputError(f'`donor`: the column "{sheets.donor}" is blank for every sample.')
    if sheets.survival:
        notes.append(
            FollowUp.from_columns(columns, kept or data.samples, sheets.survival, sheets.donor).note
        )
    classes = [chosen] if chosen else []
    named_classes = classes if labels or sheets.label_column else []
    named = [*named_classes, *sheets.watched, *donor, *shown]
    own = [name for name in data.categorical if name not in sheet | labels]
    frames = (each for each in (sheets.sample_sheet, sheets.labels) if hasattr(each, "columns"))
    return {
        "sample_columns": columns,
        "label_column": chosen,
        "categorical": [*own, *categorical_headings(*frames), *classes, *sheets.watched, *donor],
        "shown_columns": list(dict.fromkeys(named)),
        "notes": notes,
    }


def load_annotations(path: str) -> Annotations:
    """Read the annotations that a job of the workflow stored."""
    return cast(Annotations, storage.load(path, "annotations"))
