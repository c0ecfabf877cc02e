"""Labels and other facts about the samples, matched by name."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from sparsenmf.analysis.read.cells import SAMPLE_IDS, looks_numeric
from sparsenmf.analysis.read.follow_up import FollowUp
from sparsenmf.analysis.read.genepattern import read_cls
from sparsenmf.analysis.read.grid import Grid, counts_rows, grid_of, read_sheet, trimmed
from sparsenmf.analysis.read.registry import blaming
from sparsenmf.analysis.read.sheet_cells import is_among, tidied
from sparsenmf.analysis.read.sources import ending, without_endings
from sparsenmf.analysis.read.text import Row
from sparsenmf.analysis.read.words import as_seen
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
    examples,
    some_of,
)
from sparsenmf.errors import InputError, unknown

_MOST_CHOICES = 50
_LABEL_HEADINGS = ("label", "labels", "class")
NAMES_THE_SAMPLE = re.compile(r"#?(sample|barcode)([ _.-]?(id|name|barcode))?", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^/]+\.(tsv|txt|csv|counts|h5|h5ad)(\.gz)?")


def _respelt(names: list[str], samples: list[str]) -> list[str]:
    """Spell as the matrix does each name that looks the same as a sample's, or is its file's."""
    known = set(samples)
    if known <= set(names):
        return names
    by_look = {as_seen(sample): sample for sample in samples}
    spelling = {}
    for name in set(names) - known:
        look = without_endings(name) if _FILE_NAME.fullmatch(name) else as_seen(name)
        spelling[name] = by_look.get(look, name)
    return [spelling.get(name, name) for name in names]


def _key_column(grid: Grid, samples: list[str]) -> int:
    """Find the column of sample names, among those that hold at least half as many as the best."""
    known = set(samples)
    columns = list(map(grid.column, range(len(grid.headings))))
    found = [len(known.intersection(cells)) for cells in columns]
    if not any(found):
        found = [len(known.intersection(_respelt(cells, samples))) for cells in columns]
    if not any(found):
        raise InputError(
            f"none of its names ({some_of(grid.column(0), 3)}) is a sample of the matrix "
            f"({some_of(samples, 3)}). It needs a column of sample names; if the matrix has its "
            "samples in rows, set `orientation: samples_in_rows`."
        )
    rivals = [place for place, count in enumerate(found) if count >= max(found) / 2]
    tests = (
        lambda place: NAMES_THE_SAMPLE.fullmatch(grid.headings[place]),
        lambda place: SAMPLE_IDS.fullmatch(grid.headings[place]),
        lambda place: not grid.headings[place] and not counts_rows(grid.column(place)),
        lambda place: grid.headings[place] or not counts_rows(grid.column(place)),
        lambda place: len(set(grid.column(place))) == len(grid.body),
    )
    for test in tests:
        rivals = list(filter(test, rivals)) or rivals
    if any(grid.column(place) != grid.column(rivals[0]) for place in rivals):
        names = some_of([grid.headings[place] for place in rivals])
        raise InputError(
            f"several columns hold the samples' names. Set `id_column` to one of {names}."
        )
    return rivals[0]


def _matched(
    grid: Grid, samples: list[str], id_column: list[str] | str | None, notes: list[str]
) -> Columns:
    keys = grid.places("id_column", id_column) if id_column else [_key_column(grid, samples)]
    names = ["_".join(cells) for cells in zip(*map(grid.column, keys), strict=True)]
    names = _respelt(names, samples)
    known = set(samples)
    if not known.intersection(names):
        raise InputError(f"none of its names ({some_of(names, 3)}) is a sample of the matrix.")
    others = [p for p in range(len(grid.headings)) if p not in keys and any(grid.column(p))]
    others = [p for p in others if grid.headings[p] or not counts_rows(grid.column(p))]
    if not others:
        raise InputError("it has sample names, but no other column.")
    headings = [grid.headings[place] or f"column{place + 1}" for place in others]
    if repeated := [name for name, count in Counter(headings).items() if count > 1]:
        raise InputError(f"the column name {some_of(repeated)} is repeated. Rename one.")
    by_name: dict[str, tuple[str, ...]] = {}
    rows = zip(*map(grid.column, others), strict=True)
    for name, cells, row in zip(names, rows, grid.body, strict=True):
        if by_name.setdefault(name, cells) != cells and name in known:
            raise InputError(f'line {row.line}: "{name}" has two rows that disagree. Keep one.')
    if lacking := [name for name in samples if name not in by_name]:
        notes.append(
            f"It has no row for {SLOT.counted(len(lacking), 'sample')}: {some_of(lacking, 20)}."
        )
    if extra := [name for name in by_name if name not in known]:
        # They may be other people's, so a page lists them only where they may be misspelt.
        listed = f": {some_of(extra, 20)}." if lacking else f".{examples(extra, 20)}"
        notes.append(f"The matrix lacks {len(extra):,} of its names{listed}")
    if keys != [0]:
        notes.append(
            f"Its rows were matched by {some_of([grid.headings[p] for p in keys])} (see "
            "`id_column`)."
        )
    blank = ("",) * len(others)
    ordered = zip(*(by_name.get(name, blank) for name in samples), strict=True)
    return dict(zip(headings, map(list, ordered), strict=True))


def _is_above_the_header(rows: list[Row], samples: set[str]) -> bool:
    """Return whether the first row has gaps, over a full row of words that names no sample."""
    if len(rows) < 3 or samples.intersection(rows[1].cells):
        return False
    below = rows[1].cells[: rows[1].filled]
    has_gaps = not all(rows[0].cell(place) for place in range(1, len(below)))
    return has_gaps and all(below) and not any(map(looks_numeric, below))


def _read_table(path: Path, samples: list[str], options: Reading, notes: list[str]) -> Columns:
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
    columns = _matched(grid, samples, options.id_column, notes)
    return tidied(columns, options.decimal, sheet.separator, notes)


def read_sample_sheet(
    path: Path, samples: list[str], all_notes: list[str], options: Reading | None = None
) -> Columns:
    """Read a file's columns in the order of `samples`. Names that do not match go to the notes."""
    notes: list[str] = []
    options = options or Reading()
    with blaming(path):
        if ending(path) == ".cls":
            columns = {"label": read_cls(path, options.cls_order)}
            if len(columns["label"]) != len(samples):
                counts = f"{len(columns['label'])} labels for {len(samples)} samples"
                raise InputError(f"it has {counts}. Check that it belongs to this matrix.")
            notes.append(
                f"CLS files have no {SLOT.sample} names, so the labels were matched by position."
            )
        else:
            columns = _read_table(path, samples, options, notes)
    all_notes += [f'"{path.name}": {note}' for note in notes]
    return columns


def _columns_of_object(
    source: Table, samples: list[str], options: Reading, notes: list[str]
) -> Columns:
    """Match a Series or a DataFrame to the samples by name, and a bare sequence by position."""
    import pandas as pd

    table: pd.DataFrame = source
    if not isinstance(source, pd.DataFrame):
        series = pd.Series(source)
        table = series.to_frame("label" if series.name is None else series.name)
    columns = as_text(table)
    index = list(map(str, table.index))
    has_names = any(set(samples).intersection(cells) for cells in (index, *columns.values()))
    if not has_names and table.index.equals(pd.RangeIndex(len(samples))):
        notes.append(f"A table without {SLOT.sample} names was matched by position.")
        return columns
    cells = zip(index, *columns.values(), strict=True)
    grid = Grid(
        ["", *columns], [Row.from_cells(*each) for each in enumerate(cells, 1)], has_header=True
    )
    if set(samples) <= set(index) and not isinstance(table.index, pd.RangeIndex):
        options = replace(options, id_column=options.id_column or [""])
    try:
        return _matched(grid, samples, options.id_column, notes)
    except InputError as error:
        raise InputError(f"The table of {some_of(list(columns))}: {error}") from None


def sheet_columns(key: str, sheets: Sheets, samples: list[str], notes: list[str]) -> Columns:
    """Read the columns of the file or table under `key`: "labels" or "sample_sheet"."""
    source = getattr(sheets, key)
    options = Reading(**getattr(sheets, f"{key}_reading"))
    if source is None or (isinstance(source, str) and not source):
        return {}
    try:
        if isinstance(source, str):
            return read_sample_sheet(Path(source), samples, notes, options)
        return _columns_of_object(source, samples, options, notes)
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


def _require(key: str, names: list[str], columns: Columns) -> None:
    for name in set(names) - set(columns):
        raise unknown(f"column in `{key}`:", name, columns)


def all_columns(data: LabelledMatrix, sheets: Sheets) -> Columns:
    """Return the samples' own columns and the sheets', and check those that preparing reads."""
    columns = data.sample_columns | _by_sample_or_file("sample_sheet", sheets, data, [])
    columns |= _by_sample_or_file("labels", sheets, data, [])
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
    sheet = _by_sample_or_file("sample_sheet", sheets, data, notes)
    labels = _by_sample_or_file("labels", sheets, data, notes)
    columns = data.sample_columns | sheet | labels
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
