"""Split a text into rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self, TypeVar

from sparsenmf.analysis.read.numbers import is_number
from sparsenmf.errors import InputError

Item = TypeVar("Item")

# Bars and spaces also stand in names, so they must fit better to be chosen.
_SEPARATORS = {"\t": 1.0, ";": 1.0, ",": 1.0, "|": 0.9, " ": 0.7}
_LINE = re.compile(r"[^\n]*\n")
_QUOTED = re.compile(r'"[^"]*"')
_LINES_TO_JUDGE_BY = 400
_LONGEST_CELL = 2**31 - 1


class Row(NamedTuple):
    """One line of a table, and its cells.

    The cells are kept joined, since a string for each would take ten times the memory.
    """

    line: int
    joined: str

    @classmethod
    def of(cls, line: int, cells: Iterable[str]) -> Self:
        """Make a row of these cells, without the spaces around them."""
        return cls(line, "\0".join(map(str.strip, cells)))

    @property
    def cells(self) -> list[str]:
        """The row's cells."""
        return self.joined.split("\0")

    @property
    def first(self) -> str:
        """The row's first cell."""
        return self.joined.partition("\0")[0]

    @property
    def length(self) -> int:
        """The number of cells, with any empty ones at the end."""
        return self.joined.count("\0") + 1

    @property
    def filled(self) -> int:
        """The number of cells up to the last that holds anything."""
        joined = self.joined.rstrip("\0")
        return joined.count("\0") + bool(joined)

    def cell(self, place: int) -> str:
        """Return one cell, which is empty if the row is too short."""
        cells = self.joined.split("\0", place + 1)
        return cells[place] if place < len(cells) else ""


def spread(items: Sequence[Item], count: int) -> Sequence[Item]:
    """Return about `count` items, spread evenly over the whole sequence."""
    return items[:: 1 + len(items) // count]


def split_rows(text: str, separator: str, is_prose: bool = False) -> list[Row]:
    """Return the rows that are not blank.

    Only in prose may a cell hold what looks like further rows.
    """
    lines = (line.group() for line in _LINE.finditer(text))
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    is_prose = is_prose and separator != "\t"
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=is_prose)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            spans_lines = reader.line_num > line or "\n" in "".join(cells[-1:])
            if spans_lines and not is_prose:
                swallowed = sum(cell.count(separator) for cell in cells if "\n" in cell)
                is_short = bool(rows) and len(cells) < rows[-1].filled
                if swallowed >= (1 if is_short else max(1, len(cells) - 1)):
                    raise csv.Error
            row = Row.of(line, cells)
            if row.filled:
                rows.append(row)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"line {line}: a quotation mark is not closed where its cell ends. Remove it."
        ) from None
    return rows


def _fit(lines: list[str], separator: str) -> float:
    """Score a separator by how evenly it splits the lines, and how much is then numbers."""
    split = [line.split(None if separator == " " else separator) for line in lines]
    widths = Counter(map(len, split))
    width = max(widths, key=lambda each: (widths[each], each))
    if separator == "\t":  # never an accident, though its rows may be ragged
        return 3.0 * (widths[1] < len(lines) / 2)
    if width < 2:
        return 0.0
    cells = [cell for row in spread(split, 50) for cell in row[:50]]
    in_numbers = sum(len(cell) for cell in cells if is_number(cell) and " " not in cell.strip())
    regular = sum(abs(len(row) - width) <= 1 and len(row) > 1 for row in split) + widths[width]
    fit = regular / (2 * len(lines)) * (1 + in_numbers / max(1, sum(map(len, cells))))
    # The one that also splits the header beats one within the cells, as in "1;1,10;30".
    return 2 * fit if len(widths) == 1 and separator in ",;" else fit


def _guess_separator(text: str) -> str:
    lines = [line for line in text.split("\n") if line.strip()]
    uncommented = [line for line in lines if not line.startswith(("#", "!", "%"))]
    if text.count('"') % 2 == 0 and any(line.count('"') % 2 for line in uncommented):
        uncommented = _QUOTED.sub("x", "\n".join(uncommented)).split("\n")  # cells span lines
    lines = [_QUOTED.sub("x", line) for line in spread(uncommented or lines, _LINES_TO_JUDGE_BY)]
    if not lines:
        raise InputError("it is empty.")
    fits = {each: weight * _fit(lines, each) for each, weight in _SEPARATORS.items()}
    if fits[";"] == fits[","] == max(fits.values()) > 0:
        raise InputError(
            'commas and semicolons divide its lines equally well. Set `separator: ","` or '
            '`separator: ";"`.'
        )
    return max(fits, key=lambda each: fits[each])


def table_rows(text: str, separator: str | None, is_prose: bool = False) -> tuple[list[Row], str]:
    """Return the rows of a delimited file, and the separator that was used."""
    if hint := re.match(r'"?sep=(.)"?\s*?\n', text):  # a spreadsheet's convention
        text = "\n" + text[hint.end() :]
        separator = separator or hint.group(1)
    separator = separator or _guess_separator(text)
    return split_rows(text, separator, is_prose), separator
