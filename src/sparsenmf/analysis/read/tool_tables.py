"""Tables as the field's tools write them, and layouts that are no matrix."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from sparsenmf.analysis.read.cells import IDS, looks_numeric
from sparsenmf.analysis.read.grid import Grid, counts_rows
from sparsenmf.analysis.read.text import Row, spread
from sparsenmf.data.labelled import Columns, LabelledMatrix, numbered, some_of
from sparsenmf.errors import InputError

_HTSEQ = ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
_STAR = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
_STAR_COLUMNS = ["gene", "unstranded", "forward", "reverse"]
# One sample, measured in several ways: headings that show it, the first being the counts'.
_MEASURES = (
    ("unstranded", "forward", "reverse"),  # STAR
    ("unstranded", "stranded_first", "stranded_second"),  # STAR, as the GDC hands it out
    ("est_counts", "eff_length", "tpm"),  # kallisto
    ("NumReads", "EffectiveLength", "TPM"),  # Salmon
    ("expected_count", "TPM", "FPKM"),  # RSEM
)
_WORDS_IN_A_TEXT = 10
_AS_A_MATRIX = "If it is a matrix after all, set `layout: matrix`."


def _summaries(names: list[str]) -> np.ndarray:
    known = {*_STAR, *(f"__{name}" for name in _HTSEQ)}
    if set(_HTSEQ) <= set(names[-len(_HTSEQ) :]):  # before HTSeq 0.5.4
        known.update(_HTSEQ)
    return np.array([name in known for name in names])


def with_header(rows: list[Row], sample: str) -> list[Row]:
    """Add the header that HTSeq and STAR leave out."""
    first = rows[0]
    if first.first == _STAR[0] and first.filled == len(_STAR_COLUMNS):
        return [Row.from_cells(0, _STAR_COLUMNS), *rows]
    is_htseq = _summaries([row.first for row in rows[-len(_HTSEQ) :]]).all()
    counts = [cell for cell in first.cells[1 : first.filled] if looks_numeric(cell)]
    is_header = IDS.fullmatch(first.first) or (first.filled > 3 and counts_rows(first.cells[1:]))
    if not is_htseq or not looks_numeric(first.cell(first.filled - 1)) or is_header:
        return rows
    samples = [sample] if len(counts) == 1 else numbered("column", len(counts))
    attributes = ["gene", "symbol", *numbered("attribute", first.filled)]  # of --additional-attr
    return [Row.from_cells(0, [*attributes[: first.filled - len(counts)], *samples]), *rows]


def without_summaries(matrix: LabelledMatrix) -> LabelledMatrix:
    """Leave out the rows in which HTSeq and STAR count the reads of no gene."""
    found = _summaries(matrix.features)
    if found.any():
        names = some_of([matrix.features[place] for place in np.flatnonzero(found)])
        matrix.notes.append(
            f"These rows count reads that belong to no gene, and were left out: {names}."
        )
    return matrix.with_features(~found)


def one_measure(grid: Grid, numeric: list[int], layer: str | None) -> int | None:
    """Return the column to read if the table holds one sample, measured in several ways."""
    usual = next((each[0] for each in _MEASURES if set(each) <= set(grid.headings)), None)
    if usual is None:
        return None
    choices = [grid.headings[place] for place in numeric]
    if (layer or usual) not in choices:
        raise InputError(f"it holds one sample. Set `layer` to one of {some_of(choices, 9)}.")
    return grid.headings.index(layer or usual)


def _characteristics(rows: list[list[str]]) -> Columns:
    """Return one channel's "key: value" cells by key. A sample's several values are joined."""
    columns: Columns = {}
    for cells in rows:
        for place, cell in enumerate(cells):  # samples may list theirs in different orders
            key, _, value = cell.partition(": ")
            if key:
                column = columns.setdefault(key, [""] * len(cells))
                column[place] = "; ".join(filter(None, [column[place], value]))
    return columns


def series_columns(titles: list[Row]) -> Columns:
    """Return what a GEO series matrix says of its samples, in the order of its columns."""
    columns: Columns = {}
    by_channel: dict[str, list[list[str]]] = {}
    repeats = Counter[str]()
    for row in titles:
        name, *cells = row.cells
        if not name.startswith("!Sample_"):
            continue
        name = name.removeprefix("!Sample_")
        if name.startswith("characteristics") and all(": " in cell or not cell for cell in cells):
            by_channel.setdefault(name.removeprefix("characteristics"), []).append(cells)
        elif len(set(cells)) > 1:  # not a protocol or an address
            repeats[name] += 1
            columns[name if repeats[name] == 1 else f"{name}_{repeats[name]}"] = cells
    for channel, rows in by_channel.items():
        for key, cells in _characteristics(rows).items():
            columns[key + channel if key in columns else key] = cells
    return columns


def _is_long(grid: Grid, numeric: list[int]) -> bool:
    """Return whether a table has a row for each pair of ids, with few columns of numbers."""
    keys = sorted(grid.words)[:3]
    if len(keys) < 2 and len(grid.headings) == 3:
        keys = [0, 1]
        is_whole = all(re.fullmatch(r"\d+", cell) for cell in spread(grid.column(1), 100))
        if not is_whole and 1 not in grid.words:
            return False
    if len(set(numeric) - set(keys)) > 3 or grid.height < 6:
        return False
    repeating = [grid.column(p) for p in keys if 1 < len(set(grid.column(p))) <= grid.height / 2]
    pairs = [(a, b) for place, a in enumerate(repeating) for b in repeating[:place]]
    return any(len(set(zip(a, b, strict=True))) == grid.height for a, b in pairs)


def refuse_other_layouts(grid: Grid, numeric: list[int], names: list[str] | None) -> None:
    """Refuse a long table, a table of texts, and Cluster's layout."""
    if names and "EWEIGHT" in names[:3]:
        raise InputError(
            "it has Cluster's layout (PCL or CDT), with weights in the row EWEIGHT, which we do "
            "not apply. Delete that row, or set `layout: matrix` to leave it out."
        )
    has_distinct_names = names and len(set(names)) == len(names)
    if not has_distinct_names and _is_long(grid, numeric):
        raise InputError(
            "it is a long table, with a row for each pair of sample and feature. Pivot it to a "
            f"row for each feature and a column for each sample. {_AS_A_MATRIX}"
        )
    for place in sorted(grid.words) if len(numeric) < 3 else []:
        cells = spread(grid.column(place), 100)
        is_prose = sum(len(cell.split()) for cell in cells) >= _WORDS_IN_A_TEXT * len(cells)
        if is_prose:
            raise InputError(
                f'it is a table of texts. Set `text_column: "{grid.headings[place]}"`. '
                + _AS_A_MATRIX
            )


def without_weights(matrix: LabelledMatrix) -> LabelledMatrix:
    """Leave out Cluster's row of weights."""
    if "EWEIGHT" not in matrix.features[:3]:
        return matrix
    noted = replace(matrix, notes=[*matrix.notes, "The weights in EWEIGHT were left out."])
    return noted.with_features(np.array(matrix.features) != "EWEIGHT")
