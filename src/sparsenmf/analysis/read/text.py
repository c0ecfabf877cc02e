"""Unpack and decode a file of text, and split it into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, Self, TypeVar

from bs4.dammit import EncodingDetector, UnicodeDammit
from xopen import xopen

from sparsenmf.analysis.read.cells import is_number
from sparsenmf.data.limits import available_memory
from sparsenmf.errors import InputError

_COPIES = 9  # of a file's text that reading may hold at once: "0," becomes 8 bytes, twice
_UNMARKED = ["utf-8", "windows-1252"]  # tried in this order where there is no byte-order mark
_FROM_R = (
    "an R file. In R, open it with `load` or `readRDS`, and export its table with "
    '`write.csv(x, "x.csv")`'
)
_FROM_PANDAS = "In Python, open it with `pandas.read_{}`, and pass that table or save it as CSV"
_OTHER_FORMATS = {  # by their first bytes
    (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"X\n\0\0\0"): _FROM_R,
    (b"PAR1\x15",): "a Parquet file. " + _FROM_PANDAS.format("parquet"),
    (b"ARROW1\0", b"FEA1\0"): "a Feather file. " + _FROM_PANDAS.format("feather"),
    (b"\x80\x04\x95", b"\x80\x05\x95"): "a Python pickle. " + _FROM_PANDAS.format("pickle"),
    (b"MATLAB 5.0", b"MATLAB 7.3"): "a MATLAB file. Export its matrix with `writematrix`",
    (b"\x89HDF",): "an HDF5 file, such as a loom. Convert it to .h5ad, or name it so if it is one",
    (b"\xd0\xcf\x11\xe0",): "an old Office file. Save it as .xlsx or as CSV",
}
Item = TypeVar("Item")

# Bars and spaces also stand in names, so they must fit better to be chosen.
_SEPARATORS = {"\t": 1.0, ";": 1.0, ",": 1.0, "|": 0.9, " ": 0.7}
_LINE = re.compile(r"[^\n]*\n")
_QUOTED = re.compile(r'"[^"]*"')
_LINES_TO_JUDGE_BY = 400
_LONGEST_CELL = 2**31 - 1


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Open a file's bytes, and unpack them if they are compressed."""
    # Without the name, xopen goes by the content: browsers unpack a file and keep its .gz.
    with (
        path.open("rb") as named,
        open(named.fileno(), "rb", closefd=False) as nameless,
        xopen(nameless, "rb", threads=0) as stream,
    ):
        yield stream


@contextmanager
def streamed(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """Open a file for its numbers alone, which may be too many to hold."""
    with unpacked(path) as stream:
        _, marked = EncodingDetector.strip_byte_order_mark(stream.read(4))
    with unpacked(path) as stream:
        yield io.TextIOWrapper(stream, encoding or marked or "utf-8", errors="replace")


def _decoded(raw: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding:
        try:
            return raw.decode(encoding)
        except (UnicodeError, LookupError):
            raise InputError(f"it is not {encoding} text. Correct `encoding`.") from None
    found = UnicodeDammit(raw, user_encodings=_UNMARKED)
    text = found.unicode_markup or ""
    is_guessed = found.original_encoding not in (*_UNMARKED, found.detector.sniffed_encoding)
    if text and (is_guessed or found.contains_replacement_characters):
        raise InputError("it is not UTF-8 text. Set `encoding`, or save it as UTF-8.")
    if found.original_encoding == "windows-1252":
        notes.append("The file is not UTF-8, and was read as Windows-1252 (see `encoding`).")
    return text


def read_text(path: Path, encoding: str | None = None, notes: list[str] | None = None) -> str:
    """Read a file's text, with every line ending in one line feed."""
    room = available_memory() // _COPIES
    with unpacked(path) as stream:
        raw = stream.read(room + 1)
    if len(raw) > room:
        raise InputError(f"it holds over {room / 1e9:.2f} GB of text, too much for the memory.")
    for first_bytes, what in _OTHER_FORMATS.items():
        if raw.startswith(first_bytes):
            raise InputError(f"it is {what}.")
    text = _decoded(raw, encoding, [] if notes is None else notes) if raw else ""
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text:
        raise InputError(
            "it is not text, or a format that can be read: see docs/formats.md. If it is UTF-16 "
            "without a byte-order mark, set `encoding: utf-16-le`."
        )
    text = re.sub(r"\r+\n|\r", "\n", text) if "\r" in text else text
    return text if text.endswith("\n") else text + "\n"


def read_names(path: Path, encoding: str | None = None) -> list[str]:
    """Read a file that has one name on each line."""
    return [line.strip() for line in read_text(path, encoding).split("\n") if line.strip()]


class Row(NamedTuple):
    """One line of a table, and its cells.

    The cells are kept joined, since a string for each would take ten times the memory.
    """

    line: int
    joined: str

    @classmethod
    def from_cells(cls, line: int, cells: Iterable[str]) -> Self:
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
            row = Row.from_cells(line, cells)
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
        return 3.0 if widths[1] < len(lines) / 2 else 0.0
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
