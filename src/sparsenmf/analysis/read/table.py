"""A matrix from rows of cells, less the rows and columns that only sum up the others."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from sparsenmf.analysis.read import layout, mutation_lists, tool_tables
from sparsenmf.analysis.read.cells import MEANS, TOTALS, guess_decimal, parse_numbers
from sparsenmf.analysis.read.grid import Grid, grid_of, read_sheet, trimmed
from sparsenmf.analysis.read.sheet_cells import tidied
from sparsenmf.analysis.read.sources import sample_name
from sparsenmf.analysis.read.text import Row
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import Columns, LabelledMatrix, numbered, some_of
from sparsenmf.data.limits import require_size
from sparsenmf.data.matrices import dense
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse

_FEWEST_UNNAMED = 6  # rows and columns: in a smaller table a sum can be chance
_equal_when_rounded = partial(np.allclose, rtol=1e-3, atol=0.051)
_DATE = re.compile(r"\d{1,2}-(Mar|Sep|Oct|Dec|Feb)|\d{4}-\d\d-\d\d 00:00:00")


def _summing_rows(values: Values, names: list[str]) -> dict[int, str]:
    named = [p for p, name in enumerate(names) if TOTALS.fullmatch(name) or MEANS.fullmatch(name)]
    if len(names) - len(named) < 2:
        return {}
    whole = values.sum(axis=0) if is_sparse(values) else np.nansum(values, axis=0)
    without_named = whole - np.nansum(dense(values[named]), axis=0)
    found = {}
    for place in {0, len(names) - 1, *named}:
        [row] = dense(values[[place]])
        known = ~np.isnan(row)
        others = without_named if place in named else without_named - row
        if not row[known].any():
            continue
        if MEANS.fullmatch(names[place]):
            if _equal_when_rounded(others[known] / (len(names) - len(named)), row[known]):
                found[place] = "mean"
        elif place in named or names[place].lower() == "all":
            if _equal_when_rounded(others[known], row[known]):
                found[place] = "sum"
        elif min(values.shape) >= _FEWEST_UNNAMED and np.allclose(others, row, rtol=1e-9, atol=0):
            found[place] = "sum"
    return found


def without_totals(matrix: LabelledMatrix, is_strict: bool) -> LabelledMatrix:
    """Leave out the rows and columns that sum up the others.

    With `is_strict`, a column named as a total must be one. A row may be the term "total".
    """
    for _ in ("rows", "columns"):
        with np.errstate(all="ignore"):
            found = _summing_rows(matrix.values, matrix.features)
        for place, what in sorted(found.items()):
            name = matrix.features[place]
            matrix.notes.append(f'"{name}" is the {what} of the others, and was left out.')
        kept = ~np.isin(np.arange(len(matrix.features)), list(found))
        matrix = matrix.with_features(kept).transposed()
    for name in matrix.samples if is_strict else []:
        if TOTALS.fullmatch(name) or MEANS.fullmatch(name):
            raise InputError(
                f'the column "{name}" is named as a summary, but is not that of the others. Set '
                f'`annotations: ["{name}"]` to leave it out, or `annotations: []` to fit it.'
            )
    for place in {0, len(matrix.features) - 1}:
        name = matrix.features[place]
        if not is_strict or not TOTALS.fullmatch(name):
            continue
        values = dense(matrix.values)
        if (values[place] >= np.nanmax(values, axis=0, initial=0)).all():
            raise InputError(
                f'the row "{name}" is named as a total, but is not the sum of the others. Delete '
                "it, or set `annotations: []` to fit it."
            )
    return matrix


def _decimal(body: list[Row], numeric: list[int], separator: str) -> str:
    """Find the decimal mark. Beyond the first rows, only cells with a mark are looked at."""
    marked = [row for row in body if "." in row.joined or "," in row.joined]
    wanted = set(numeric)
    cells = (
        (row.line, cell)
        for row in (*body[:20], *marked)
        for place, cell in enumerate(row.cells)
        if place in wanted and (row.line <= body[:20][-1].line or not cell.isdecimal())
    )
    return guess_decimal(cells, separator)


def parse_body(grid: Grid, numeric: list[int], decimal: str | None, separator: str) -> np.ndarray:
    """Parse the numeric columns of a table into an array."""
    if not numeric:
        raise InputError("no column holds numbers. Check the file, or set `separator`.")
    require_size(len(grid.body), len(numeric))
    decimal = decimal or _decimal(grid.body, numeric, separator)
    names = [grid.headings[place] for place in numeric]
    values = np.empty((len(grid.body), len(numeric)))
    for place, row in enumerate(grid.body):
        cells = row.cells
        if len(cells) <= numeric[-1]:
            raise InputError(
                f"line {row.line} has {len(cells)} cells, but the table has {len(grid.headings)} "
                "columns. Correct or remove that line, or set `separator`."
            )
        values[place] = parse_numbers([cells[each] for each in numeric], decimal, row.line, names)
    return values


def _notes(grid: Grid, matrix: LabelledMatrix, ids: list[int], has_names: bool) -> list[str]:
    notes = []
    is_named = {"column names": grid.has_header, "row names": has_names}
    lacking = [what for what, is_there in is_named.items() if not is_there]
    if lacking:
        absent = " or ".join(lacking)
        notes.append(
            f"The file has no {absent}, so we numbered them (see `header` and `row_names`)."
        )
    if ids not in ([], [0]):
        headings = some_of([grid.headings[place] for place in ids])
        notes.append(f"The rows are named by {headings} (see `id_column`).")
    if matrix.feature_columns:
        notes.append(
            "These columns are annotations, and were not fitted: "
            f"{some_of(list(matrix.feature_columns), 12)}."
        )
    if dates := [name for name in matrix.features if _DATE.fullmatch(name)]:
        notes.append(f"A spreadsheet may have turned gene names into dates: {some_of(dates)}.")
    return notes


def _of_samples(headers: Columns, grid: Grid, numeric: list[int]) -> Columns:
    """Return what further header lines say of each column."""
    width = len(grid.headings)
    columns = {name: (cells + [""] * width)[:width] for name, cells in headers.items()}
    return {name: [cells[place] for place in numeric] for name, cells in columns.items()}


def matrix_of(
    grid: Grid,
    ids: list[int],
    names: list[str] | None,
    values_of: Callable[[list[int]], Values],
    options: Reading,
    sample: str,
    headers: Columns,
) -> LabelledMatrix:
    """Part a file's or a DataFrame's columns into samples and annotations, and drop any totals.

    `ids` and `names` are as `layout.ids_of` gives them, and `values_of` parses the given columns.
    `sample` names the table if it holds only one. `headers` are further lines over the columns.
    """
    notes = []
    apart = layout.annotation_columns(grid, ids, options)
    taken = {*ids, *apart}
    taken |= layout.blank_columns(grid, taken)
    numeric = [place for place in range(len(grid.headings)) if place not in taken]
    if options.layout is None:
        tool_tables.refuse_other_layouts(grid, numeric, names)
    samples = [grid.headings[place] for place in numeric]
    if not grid.has_header:
        samples = numbered("column", len(numeric))
    measure = None if options.layout else tool_tables.one_measure(grid, numeric, options.layer)
    if measure is not None:
        numeric = [measure]
        samples = [sample]
        notes.append(
            f'The file holds one {SLOT.sample}, whose column "{grid.headings[measure]}" was read '
            "(see `layer`)."
        )

    matrix = LabelledMatrix(
        values=values_of(numeric),
        features=names or numbered("row", grid.height),
        samples=samples,
        feature_columns={
            grid.headings[p] or f"column{p + 1}": grid.column(p) for p in sorted(apart)
        },
        sample_columns=_of_samples(headers, grid, numeric),
        notes=notes,
        corner=grid.headings[ids[0]] if ids and grid.has_header else "",
    )
    notes += _notes(grid, matrix, ids, bool(names))
    matrix = tool_tables.without_weights(tool_tables.without_summaries(matrix))
    is_strict = options.annotations is None and options.orientation != "samples_in_rows"
    return without_totals(matrix, is_strict) if matrix.features else matrix


def read_table(path: Path, options: Reading) -> LabelledMatrix:
    """Read a matrix from delimited text or a workbook, as it is stored."""
    sheet = read_sheet(path, options)
    notes = sheet.notes
    if (start := mutation_lists.maf_start(sheet.rows)) is not None:
        return mutation_lists.counted(sheet.rows[start:], notes)
    titles, rows = trimmed(sheet, options.header)
    if options.header is None:
        rows = tool_tables.with_header(rows, sample_name(path))
    has_header = layout.has_header(rows) if options.header is None else bool(options.header)
    headers = {name: ["", *cells] for name, cells in tool_tables.series_columns(titles).items()}
    if has_header:
        is_named = not isinstance(options.header, bool | None)
        rows, further = layout.further_headers(rows, is_named, notes)
        headers |= {name: cells for name, cells in further.items() if len({*cells[1:]} - {""}) > 1}
    grid = grid_of(rows, has_header, options, notes)
    if grid.lacked_corner and options.short_header is None:
        layout.check_corner(grid, rows[0].line)

    def values_of(numeric: list[int]) -> np.ndarray:
        return parse_body(grid, numeric, options.decimal, sheet.separator)

    if options.layout is None:
        mutation_lists.refuse_other_lists(grid.headings)
    ids, names = layout.ids_of(grid, options)
    matrix = matrix_of(grid, ids, names, values_of, options, sample_name(path), headers)
    matrix.notes[:0] = notes
    if options.orientation == "samples_in_rows":
        described = matrix.feature_columns
        matrix.feature_columns = tidied(described, options.decimal, sheet.separator, matrix.notes)
    return matrix
