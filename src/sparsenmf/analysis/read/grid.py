"""The table among a file's or a workbook's rows: without titles and notes, and with a header.

Matrices, sample sheets and tables of texts all pass through here.
"""

import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from sparsenmf.analysis.read.cells import IDS, is_missing, looks_numeric
from sparsenmf.analysis.read.sources import ending
from sparsenmf.analysis.read.text import Row, read_text, spread, table_rows
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import examples, numbered, some_of
from sparsenmf.data.limits import require_memory
from sparsenmf.errors import InputError

_CELLS_TO_JUDGE_BY = 200_000
_COMMENT = ("#", "!", "%", "```")


def _text(cell: object, decimal: str | None) -> str:
    """Return a cell as text, with a number written so that its decimal mark cannot be doubted."""
    if not isinstance(cell, float):
        return "" if cell is None else str(cell)
    text = repr(cell)
    if len(text.partition(".")[2]) == 3 and "e" not in text:
        text += "0"
    return text.replace(".", decimal or ".")


def workbook_rows(path: Path, options: Reading) -> list[Row]:
    """Read the rows of a workbook's chosen sheet."""
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        require_memory(4 * sum(member.file_size for member in archive.infolist()), "reading it")
    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write wrong ones
            if any(cell is not None for row in sheet.iter_rows(values_only=True) for cell in row):
                sheets[sheet.title] = sheet
        if not sheets:
            raise InputError("it is empty.")
        if options.worksheet not in sheets and (options.worksheet or len(sheets) > 1):
            raise InputError(f"set `worksheet` to one of its sheets: {some_of(list(sheets), 20)}.")
        cells = sheets[options.worksheet or next(iter(sheets))].iter_rows(values_only=True)
        rows = [
            Row.from_cells(line, (_text(cell, options.decimal) for cell in row))
            for line, row in enumerate(cells, start=1)
        ]
    width = max(row.length for row in rows)
    return [Row(row.line, row.joined + "\0" * (width - row.length)) for row in rows if row.filled]


def is_word(cell: str) -> bool:
    """Return whether a cell is neither a number nor missing."""
    return not looks_numeric(cell) and not is_missing(cell)


def word_columns(rows: list[Row]) -> set[int]:
    """Return the columns whose cells are mostly words, judged on rows from the whole file."""
    judged = spread(rows, max(20, _CELLS_TO_JUDGE_BY // rows[-1].length)) if rows else []
    balance = Counter[int]()
    for place, cells in enumerate(zip_longest(*(row.cells for row in judged), fillvalue="")):
        for cell, count in Counter(cells).items():  # counts repeat, and a test is slow
            if not is_missing(cell):
                balance[place] += -count if looks_numeric(cell) else count
    return {place for place, surplus in balance.items() if surplus > 0}


def counts_rows(cells: list[str]) -> bool:
    """Return whether the cells count up in ones, from 0 or from 1."""
    return any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))


def _lines(rows: list[Row]) -> str:
    shown = ", ".join(str(row.line) for row in rows[:8])
    more = "…" if len(rows) > 8 else ""
    return f"lines {shown}{more}" if len(rows) > 1 else f"line {shown}"


@dataclass(frozen=True)
class Sheet:
    """A file's rows, as its reader gives them."""

    rows: list[Row]
    separator: str
    notes: list[str]


def read_sheet(path: Path, options: Reading, is_prose: bool = False) -> Sheet:
    """Read the rows of a workbook or of a delimited file."""
    if ending(path) == ".xlsx":
        return Sheet(workbook_rows(path, options), ",", [])
    notes: list[str] = []
    text = read_text(path, options.encoding, notes)
    return Sheet(*table_rows(text, options.separator, is_prose), notes)


def _is_title(row: Row, below: Row, width: int) -> bool:
    names_below = not any(map(looks_numeric, below.cells[1:]))
    if row.first.startswith(_COMMENT):
        return names_below or below.first.startswith(_COMMENT) or abs(row.filled - width) > 1
    if row.filled < width - 1:
        return names_below or not any(map(looks_numeric, row.cells))
    return row.filled == 1 < width <= below.filled and names_below and not looks_numeric(row.first)


def _is_remark(row: Row, width: int) -> bool:
    return row.first.startswith(_COMMENT) and row.filled == 1 < width


def trimmed(sheet: Sheet, header: bool | int | None) -> tuple[list[Row], list[Row]]:
    """Part the titles above a table from its rows. A `header` that is a number is its line."""
    rows = sheet.rows
    if not rows:
        raise InputError("it is empty.")
    widths = Counter(row.filled for row in rows if not row.first.startswith(_COMMENT))
    width = max(widths, key=lambda each: (widths[each], each), default=1)
    start = 0
    if isinstance(header, bool | None):
        while start < len(rows) - 1 and _is_title(rows[start], rows[start + 1], width):
            start += 1
    else:
        start = next((place for place, row in enumerate(rows) if row.line == header), -1)
        if start < 0:
            raise InputError(f"`header` names line {header}, which is blank or absent.")
    end = len(rows)
    while end > start + 2 and rows[end - 1].filled == 1 < width - 1:
        if not re.search(r"[\s:]", rows[end - 1].first):
            break
        end -= 1
    remarks = [row for row in rows[start:end] if _is_remark(row, width)] + rows[end:]
    table = [row for row in rows[start:end] if not _is_remark(row, width)]
    if skipped := rows[:start] + remarks:
        sheet.notes.append(f"We skipped the titles or comments on {_lines(skipped)}.")
    if not table:
        raise InputError("it holds no table.")
    # As when a table starts at B2.
    margin = min(len(row.joined) - len(row.joined.lstrip("\0")) for row in table)
    return rows[:start], [Row(row.line, row.joined[margin:]) for row in table] if margin else table


@dataclass(frozen=True)
class Grid:
    """A table's headings and its rows of cells.

    `lacked_corner` says that the first heading was absent, as R leaves it.
    """

    headings: list[str]
    body: list[Row]
    has_header: bool
    lacked_corner: bool = False
    _columns: dict[int, list[str]] = field(default_factory=dict)

    @cached_property
    def words(self) -> set[int]:
        """The places of the columns that hold mostly words."""
        return {place for place in word_columns(self.body) if place < len(self.headings)}

    @property
    def categorical(self) -> set[int]:
        """The places of the columns whose type says that they are no numbers. A file has none."""
        return set()

    @property
    def height(self) -> int:
        """The number of rows under the headings."""
        return len(self.body)

    def column(self, place: int) -> list[str]:
        """Return the cells of one column."""
        if place not in self._columns:
            self._columns[place] = [row.cell(place) for row in self.body]
        return self._columns[place]

    def places(self, key: str, names: list[str] | str) -> list[int]:
        """Return the places of the columns that a key names."""
        names = [names] if isinstance(names, str) else names
        for name in names:
            if name not in self.headings:
                raise InputError(
                    f'`{key}` names "{name}", but the columns are {some_of(self.headings, 12)}.'
                )
        return [self.headings.index(name) for name in names]


def corner_doubt(line: int) -> InputError:
    """Return the error for a header that has one cell fewer than the rows."""
    return InputError(
        f"the rows have one cell more than the header on line {line}. If its first heading is "
        "absent, as R leaves it, set `short_header: true`. If the last cells are side notes, set "
        "`short_header: false`."
    )


def _lacks_corner(header: Row, body: list[Row]) -> bool:
    width = header.filled
    longer = sum(row.filled > width for row in body)
    if not longer or not header.first:
        return False
    could_all_be = all(row.length > width for row in body)
    is_one_short = could_all_be and header.length == width
    if longer <= len(body) / 2 and not is_one_short:
        return False
    if IDS.fullmatch(header.first):
        # It then belongs over the ids: R's own row names come before them.
        firsts, seconds = ([row.cell(place) for row in body] for place in (0, 1))
        are_ids = len(set(seconds)) == len(body) and all(map(is_word, seconds))
        if firsts == seconds or (are_ids and all(map(str.isdigit, firsts))):
            return True
    elif longer == len(body) or is_one_short:
        return True
    raise corner_doubt(header.line)


def _note_the_sides(body: list[Row], width: int, are_notes: bool, notes: list[str]) -> None:
    beside = [row for row in body if row.filled > width]
    for row in [] if are_notes else beside:
        if any(map(looks_numeric, row.cells[width:])):
            raise InputError(
                f"line {row.line} has {row.filled} cells, but the table has {width} columns. "
                "Correct that line; if the rest is a side note, set `short_header: false`."
            )
    if beside:
        first = " ".join(beside[0].cells[width:]).strip()
        notes.append(f"We left out the side notes on {_lines(beside)}.{examples([first])}")


def grid_of(rows: list[Row], has_header: bool, options: Reading, notes: list[str]) -> Grid:
    """Put a table's headings over its rows, leaving out side notes and repeated headers."""
    if not has_header:
        widths = Counter(row.filled for row in rows)
        usual = max(widths, key=lambda each: (widths[each], each))
        numeric = (
            row.filled for row in rows if row.filled > usual and not is_word(row.cell(usual))
        )
        width = min(max(numeric, default=usual), max(usual, *(row.length for row in rows[:1])))
        _note_the_sides(rows, width, options.short_header is False, notes)
        return Grid(numbered("column", width), rows, has_header=False)
    header = rows[0]
    body = [row for row in rows[1:] if row.joined != header.joined]
    if not body:
        raise InputError("it has a header, but no rows of values.")
    if len(body) < len(rows) - 1:
        repeats = [row for row in rows[1:] if row.joined == header.joined]
        notes.append(f"We skipped the repeats of the header on {_lines(repeats)}.")
    lacks_corner = options.short_header
    if lacks_corner is None:
        lacks_corner = _lacks_corner(header, body)
    headings = header.cells[: header.filled]
    if lacks_corner:
        headings = ["", *headings]
    _note_the_sides(body, len(headings), options.short_header is False, notes)
    return Grid(headings, body, has_header=True, lacked_corner=lacks_corner)
