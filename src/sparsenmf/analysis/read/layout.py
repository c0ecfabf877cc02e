"""Which rows and columns of a table hold names, and which hold numbers."""

import json
import re
from itertools import pairwise, takewhile

from sparsenmf.analysis.read import cells as known
from sparsenmf.analysis.read import channels
from sparsenmf.analysis.read.cells import is_missing, looks_numeric
from sparsenmf.analysis.read.grid import Grid, corner_doubt, counts_rows, is_word, word_columns
from sparsenmf.analysis.read.text import Row, spread
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import Columns, some_of
from sparsenmf.errors import InputError

_NEARLY_DISTINCT = 0.9
_WITH_UNITS = re.compile(r"[$€£<>(]?\s?[\d.,\s-]*[%$€£)]?")


def has_header(rows: list[Row]) -> bool:
    """Return whether the first row holds names, or refuse if that cannot be told."""
    first = rows[0].cells
    body = rows[1:]
    if not body:
        return all(map(is_word, first[1:]))
    words = word_columns(body)
    if all(row.filled == rows[0].filled + 1 for row in body) and body[0].filled - 1 not in words:
        return True  # as R writes it
    headings = enumerate(first[: body[0].filled])
    if any(is_word(cell) for place, cell in headings if place and place not in words):
        return True
    if known.IDS.fullmatch(first[0]) or known.AXES.fullmatch(first[0]):
        return True
    if is_word(first[0]) or (counts_rows(first) and len(first) > 3):
        raise InputError(
            f"line {rows[0].line} could be a header of numeric names, or a row of values. "
            "Set `header: true` or `header: false`."
        )
    return False


def further_headers(rows: list[Row], is_named: bool, notes: list[str]) -> tuple[list[Row], Columns]:
    """Return the rows with one header left, and the other headers' cells by their first cell.

    `is_named` says that the user gave the header's line.
    """
    header = rows[0]
    words = word_columns(rows[len(rows) // 2 + 1 :])

    def over_numbers(row: Row) -> list[str]:
        places = range(1, rows[-1].filled)
        cells = row.cells + [""] * len(places)
        return [cells[place] for place in places if place not in words]

    def is_header(row: Row) -> bool:
        cells = over_numbers(row)
        named = sum(map(is_word, cells))
        is_whole = named > 1 or named == len(cells) == 1 or not row.first
        are_units = not row.first and all(map(is_missing, cells))
        return are_units or (is_whole and named > 0 and not any(map(looks_numeric, cells)))

    further = list(takewhile(is_header, rows[1:-1])) if len(rows) > 3 else []
    further = [row for row in further if row.joined != header.joined]
    if not further:
        return rows, {}

    def names_each(row: Row) -> bool:
        cells = over_numbers(row)
        return "" not in cells and len(set(cells)) == len(cells)

    candidates = [row for row in (header, *further) if names_each(row)]
    if len(candidates) > 1 and not is_named:
        lines = " or ".join(f"`header: {row.line}`" for row in candidates)
        raise InputError(f"it has several header lines that could name its columns. Set {lines}.")
    chosen = header if is_named else next(iter(candidates), header)
    others = [row for row in (header, *further) if row is not chosen]
    lines = ", ".join(str(row.line) for row in others)
    notes.append(
        f"The names were taken from line {chosen.line}. These lines are further headers: {lines}."
    )
    described = {row.first or f"line {row.line}": row.cells for row in others}
    return [chosen, *rows[1 + len(further) :]], described


def check_corner(grid: Grid, line: int) -> None:
    """Refuse a short header if the last column has words, which are more likely side notes."""
    last = len(grid.headings) - 1
    heading = grid.headings[last]
    patterns = (known.IDS, known.OF_FEATURES, known.OF_FEATURES_OR_SAMPLES)
    is_known = any(pattern.fullmatch(heading) for pattern in patterns)
    if last in grid.words and 1 not in grid.words and not is_known:
        raise corner_doubt(line)


def is_distinct(cells: list[str]) -> bool:
    """Return whether nearly every cell differs from the others, as names do."""
    return len(set(cells)) >= _NEARLY_DISTINCT * len(cells)


def _numbers_the_rows(grid: Grid, place: int) -> bool:
    """Return whether a column only numbers the rows. In a filtered table they still rise."""
    if not known.ROW_NUMBERS.fullmatch(grid.headings[place]):
        return False
    cells = grid.column(place)
    if place or not all(map(str.isdecimal, cells)):
        return counts_rows(cells)
    return all(int(before) < int(after) for before, after in pairwise(cells))


def _could_be_ids(cells: list[str]) -> bool:
    """Return whether cells are whole numbers, or any numbers in order."""
    if all(cell.isdecimal() or is_missing(cell) for cell in cells):
        return True
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return False
    return len(cells) > 3 and {(b > a) - (b < a) for a, b in pairwise(numbers)} - {0} in ({1}, {-1})


def _may_name_the_rows(grid: Grid) -> bool:
    """Return whether a first column of numbers, under an unknown heading, could be the ids."""
    forms = [re.sub(r"\d+", "0", name) for name in grid.headings[:3]]
    first, second, third, *_ = [*forms, None, None]
    cells = grid.column(0)
    if min(grid.words, default=0) > 1:  # a later column of words could name them too
        is_suspect = first != second == third
    else:
        is_suspect = first != second or len(set(cells)) == len(cells)
    return is_suspect and _could_be_ids(cells)


def _id_column(grid: Grid) -> int | None:
    """Find the column of ids: the first, unless that holds values or row numbers."""
    words = sorted(grid.words)
    cells = grid.column(0)
    if 0 in words or any(re.fullmatch(r"0\d+", cell) for cell in cells):
        return 0
    if not grid.has_header:
        return None
    heading = grid.headings[0]
    is_id = known.IDS.fullmatch(heading) or known.AXES.fullmatch(heading)
    is_count = _numbers_the_rows(grid, 0) or (counts_rows(cells) and not is_id)
    names_next = 1 in words and (
        known.IDS.fullmatch(grid.headings[1]) or is_distinct(grid.column(1))
    )
    if is_count and names_next:
        return 1
    if is_id or (_numbers_the_rows(grid, 0) and counts_rows(cells)):
        return 0
    if _may_name_the_rows(grid):
        raise InputError(
            f'the first column, "{heading}", could hold numeric ids or values. '
            "Set `row_names: true` or `row_names: false`."
        )
    named = (place for place in words if known.IDS.fullmatch(grid.headings[place]))
    return next(named, next(iter(words), None))


def ids_of(grid: Grid, options: Reading) -> tuple[list[int], list[str] | None]:
    """Return the columns that name the rows, and the names."""
    if options.id_column is not None:
        places = grid.places("id_column", options.id_column)
        columns = list(map(grid.column, places))
        joined = ["_".join(cells) for cells in zip(*columns, strict=True)]
        return places, (len(places) > 1 and channels.composed(*columns)) or joined
    if options.row_names is not None:
        return ([0], grid.column(0)) if options.row_names else ([], None)
    words = sorted(grid.words)[:4]
    for parts in (words[:3], words[:2]):  # a strand, and a change that alone would repeat
        names = channels.composed(*map(grid.column, parts)) if len(parts) > 1 else None
        if names and names[0][1] == ":":
            return parts, names
    for place in words:
        if channels.mutation_class(grid.column(place)):
            return [place], grid.column(place)
    candidates: list[tuple[int, ...]] = list(pairwise(words))
    if words[:2] == [0, 1]:
        # PCAWG's indels take four columns, of which the last two are mostly numbers.
        candidates.append((0, 1, 2, 3))
    for some in candidates:
        if names := channels.composed(*map(grid.column, some)):
            return list(some), names
    found = _id_column(grid)
    return ([], None) if found is None else ([found], grid.column(found))


def _locus_columns(headings: list[str]) -> set[int]:
    lines = "\n".join(name.replace("\n", " ") for name in headings)
    found = known.LOCUS.search(lines)
    if not found:
        return set()
    return set(range(lines.count("\n", 0, found.start()), lines.count("\n", 0, found.end()) + 1))


def _describing_features(grid: Grid, counting: set[int], numeric: set[int]) -> set[int]:
    """Return the numeric columns that are surely no samples, and ask about any that may not be."""

    def headed(pattern: re.Pattern[str]) -> set[int]:
        return {place for place in numeric if pattern.fullmatch(grid.headings[place])}

    def names(places: set[int]) -> list[str]:
        return [grid.headings[place] for place in sorted(places)]

    sure = (counting | headed(known.OF_FEATURES) | _locus_columns(grid.headings)) & numeric
    if doubtful := headed(known.OF_FEATURES_OR_SAMPLES) - sure:
        as_samples, apart = (json.dumps(names(each)) for each in (sure, sure | doubtful))
        raise InputError(
            f"the columns {some_of(names(doubtful))} could be samples, or describe the features. "
            f"Set `annotations: {as_samples}` to fit them, or `annotations: {apart}` to leave "
            "them out."
        )
    return sure


def _described_by_numbers(grid: Grid, ids: list[int], options: Reading) -> set[int]:
    if options.annotations is not None:
        return set(grid.places("annotations", list(options.annotations)))
    places = range(len(grid.headings)) if grid.has_header else range(0)
    counting = {place for place in places if _numbers_the_rows(grid, place)}
    if options.orientation != "samples_in_rows":
        return _describing_features(grid, counting, set(places) - grid.words - set(ids))

    def describes(place: int) -> bool:
        is_apart = place in ids or place in grid.words or place in counting
        return is_apart or bool(known.OF_SAMPLES.fullmatch(grid.headings[place]))

    # Only at the edges: among the features, "class" and "year" are terms.
    return {*takewhile(describes, places), *takewhile(describes, reversed(places))} - grid.words


def annotation_columns(grid: Grid, ids: list[int], options: Reading) -> set[int]:
    """Find the columns of words, and the numeric ones that are listed or have well-known names."""
    # Numbers with units are a damaged sample, not a description: parsing will name the cell.
    words = {
        place
        for place in grid.words
        if not place or not all(map(_WITH_UNITS.fullmatch, spread(grid.column(place), 1000)))
    }
    return (words | grid.categorical | _described_by_numbers(grid, ids, options)) - set(ids)


def blank_columns(grid: Grid, taken: set[int]) -> set[int]:
    """Find the columns with no heading and no cell. One with cells and no heading is refused."""
    headless = {place for place, name in enumerate(grid.headings) if not name} - taken
    for place in headless:
        if row := next((row for row in grid.body if row.cell(place)), None):
            raise InputError(
                f"column {place + 1} has no heading, but line {row.line} has "
                f'{some_of([row.cell(place)])} in it. Name it, or set `annotations: [""]`.'
            )
    return {place for place in headless if not any(grid.column(place))}  # a frame has no `body`
