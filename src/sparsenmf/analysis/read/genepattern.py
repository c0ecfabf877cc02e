"""GenePattern's formats: GCT 1.2 and 1.3, RES and CLS."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sparsenmf.analysis.read.grid import Grid
from sparsenmf.analysis.read.table import parse_body
from sparsenmf.analysis.read.text import Row, read_text, split_rows
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.data.limits import require_size
from sparsenmf.errors import InputError

_NULL = "-666"  # GCT 1.3's mark for missing metadata


def _next_cells(rows: Iterator[Row], what: str) -> list[str]:
    for row in rows:
        return row.cells[: row.filled]
    raise InputError(f"it ends before its {what}.")


def _rows(path: Path, options: Reading, notes: list[str]) -> Iterator[Row]:
    return iter(split_rows(read_text(path, options.encoding, notes), options.separator or "\t"))


def _grid(rows: Iterator[Row], headings: list[str]) -> Grid:
    body = [row for row in rows if not (row.first.startswith("#") and row.filled == 1)]
    for row in body:
        if row.filled > len(headings):
            raise InputError(f"line {row.line} has more cells than the header. Correct it.")
    return Grid(headings, body, has_header=True)


def _check_count(what: str, declared: int, found: int) -> None:
    if declared != found:
        raise InputError(
            f"its header declares {declared:,} {what}, but it has {found:,}. "
            "It may be cut off; if not, correct the header."
        )


def _metadata(cells: list[str]) -> list[str]:
    return ["" if cell.strip() == _NULL else cell.strip() for cell in cells]


def read_gct(path: Path, options: Reading) -> LabelledMatrix:
    """Read a GCT file of version 1.2 or 1.3, with its metadata."""
    notes: list[str] = []
    rows = _rows(path, options, notes)
    version = _next_cells(rows, "version")[0]
    sizes = " ".join(_next_cells(rows, "sizes")).split()
    if len(sizes) != {"#1.2": 2, "#1.3": 4}.get(version) or not all(map(str.isdecimal, sizes)):
        raise InputError(
            "a GCT file starts with a line #1.2 or #1.3, then a line of 2 or 4 sizes, with tabs "
            "between cells. If this is a plain table, name it .tsv."
        )
    m, n, row_fields, column_fields = [*map(int, sizes), 1, 0][:4]
    require_size(m, n)
    headings, first = _next_cells(rows, "column names"), 1 + row_fields
    _check_count("samples", n, len(headings) - first)
    sample_columns = {
        row.first: _metadata((row.cells[first:] + [""] * n)[:n])
        for row in islice(rows, min(column_fields, 100_000))
    }
    grid = _grid(rows, headings)
    _check_count("features", m, len(grid.body))
    values = parse_body(grid, list(range(first, first + n)), options.decimal, "\t")
    annotations = {headings[place]: _metadata(grid.column(place)) for place in range(1, first)}
    samples = headings[first:]
    return LabelledMatrix(values, grid.column(0), samples, annotations, sample_columns, notes)


def read_res(path: Path, options: Reading) -> LabelledMatrix:
    """Read a RES file: a description, an accession, and each sample's value and call."""
    notes: list[str] = []
    rows = _rows(path, options, notes)
    samples = _next_cells(rows, "column names")[2::2]
    count = _next_cells(rows, "row count")
    if len(count) > 1:  # the samples' descriptions, which may be blank
        count = _next_cells(rows, "row count")
    if len(count) != 1 or not count[0].isdecimal():
        raise InputError("line 3 of a RES file is the number of rows.")
    headings = ["Description", "Accession", *(name for name in samples for _ in range(2))]
    grid = _grid(rows, headings)
    _check_count("features", int(count[0]), len(grid.body))
    values = parse_body(grid, list(range(2, len(headings), 2)), options.decimal, "\t")
    descriptions = {"Description": grid.column(0)}
    return LabelledMatrix(values, grid.column(1), samples, descriptions, notes=notes)


def read_cls(path: Path, order: str | None = None) -> list[str]:
    """Read a CLS file's classes in the samples' order, since the format has no sample names."""
    lines = [line.replace('"', "") for line in read_text(path).split("\n") if line.strip()]
    sizes = lines[0].split() if lines else []
    if len(lines) < 3 or len(sizes) != 3 or not all(map(str.isdecimal, sizes)):
        raise InputError('a CLS file has three lines: "38 2 1", "# ALL AML", and the labels.')
    names, labels = re.sub(r"^\s*#", "", lines[1]).split(), " ".join(lines[2:]).split()
    _check_count("labels", int(sizes[0]), len(labels))
    _check_count("class names", int(sizes[1]), len(names))
    used = list(dict.fromkeys(labels))
    if set(used) <= set(names):
        return labels
    as_met = [names[used.index(label)] for label in labels] if len(used) == len(names) else None
    for start in (0, 1):
        by_number = {str(number): name for number, name in enumerate(names, start)}
        if set(used) <= set(by_number) and order != "appearance":
            numbered = [by_number[label] for label in labels]
            if order is None and as_met not in (None, numbered):
                raise InputError(
                    f'GenePattern reads its first label, {labels[0]}, as "{numbered[0]}", and GSEA '
                    f'as "{names[0]}". Set `cls_order: number` for GenePattern\'s reading, or '
                    "`cls_order: appearance` for GSEA's."
                )
            return numbered
    _check_count("classes", len(names), len(used))
    return as_met or []
