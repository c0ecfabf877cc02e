"""Matrix Market files, with or without their first line."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from scipy import sparse
from scipy.io import mmread

from sparsenmf.analysis.read.text import streamed
from sparsenmf.data.limits import require_limits, require_size
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values

_BANNER = re.compile(r"\ufeff?\s*%+\s*MatrixMarket(.*)", re.IGNORECASE)
_FIELDS = ("real", "integer", "unsigned-integer", "pattern", "double")
_BLOCK_CHARACTERS = 1 << 25
# SciPy reads "1,5" as 1, and the place "1.0" as a place and a value.
_FOREIGN = re.compile(rb"[^0-9.eE+\- \t\n]|[eE](?![+-]?\d)|(?<=[\d.])[+-]|\.\d*\.")
_BROKEN_PLACE = re.compile(rb"^[ \t]*(?:\d+[ \t]+)?\d*[.eE]", re.MULTILINE)


@dataclass(frozen=True)
class Header:
    """What a Matrix Market file declares, and the number of lines that this takes."""

    form: str
    field: str
    symmetry: str
    shape: tuple[int, int]
    entries: int | None
    lines: int


def has_banner(path: Path) -> bool:
    """Return whether a file starts with Matrix Market's first line."""
    with streamed(path) as text:
        return bool(_BANNER.match(text.read(200)))


def read_header(text: IO[str]) -> Header:
    """Read and check the lines before the first entry."""
    banner = "matrix coordinate real general"
    lines = 0
    sizes: list[str] = []
    for lines, line in enumerate(iter(text.readline, ""), start=1):  # noqa: B007
        if match := _BANNER.match(line):
            banner = match.group(1)
        elif (sizes := line.lstrip("\ufeff").split()) and not sizes[0].startswith("%"):
            break
    _, form, field, symmetry, *_ = [*banner.lower().split(), "", "", "", ""]
    if len(sizes) != (2 if form == "array" else 3) or not "".join(sizes).isdecimal():
        raise InputError("its first line after the comments must be: rows, columns, entries.")
    if field not in _FIELDS:
        raise InputError(f'its values are "{field}", and NMF needs real numbers.')
    rows, columns, *count = map(int, sizes)
    if not rows or not columns or (symmetry != "general" and rows != columns):
        raise InputError(f"it declares a {symmetry} matrix of {rows} × {columns}. Export it again.")
    require_limits(rows, columns, *count)
    field = "pattern" if field == "pattern" else "real"
    return Header(form, field, symmetry, (rows, columns), count[0] if count else None, lines)


def _checked_count(body: bytes, header: Header, first_line: int) -> int:
    """Check whole lines of the file, and return the number of their entries."""

    def refusal(place: int, cause: str) -> InputError:
        line = first_line + body.count(b"\n", 0, place)
        return InputError(f"line {line} {cause}")

    if body.translate(None, b"0123456789 \t\n"):
        if found := _FOREIGN.search(body):
            raise refusal(found.start(), "holds more than plain numbers with decimal points.")
        if header.entries is not None and (found := _BROKEN_PLACE.search(body)):
            raise refusal(found.start(), "has a row or column number that is not written whole.")
    is_filled = np.frombuffer(b" " + body, np.uint8) > ord(" ")
    numbers = int(np.count_nonzero(is_filled[1:] > is_filled[:-1]))
    each = 1 if header.entries is None else 2 if header.field == "pattern" else 3
    if numbers != each * body.count(b"\n"):
        for line in re.finditer(rb"[^\n]+", body):
            if len(line.group().split()) not in (0, each):
                raise refusal(line.start(), f"does not hold {each} numbers. It may be cut off.")
    return numbers // each


def blocks(text: IO[str], header: Header) -> Iterator[Values]:
    """Yield the entries, some megabytes at a time, each in a matrix of the whole shape."""
    line = header.lines + 1
    seen = 0
    size = -1 if header.entries is None else _BLOCK_CHARACTERS
    while block := text.read(size) + text.readline():
        body = block.rstrip("\0\x1a\n").encode() + b"\n"
        count = _checked_count(body, header, line)
        if header.entries is None and count < header.shape[0] * header.shape[1] // 2:
            raise InputError("it has fewer entries than its header declares. It may be cut off.")
        sizes = " ".join(
            map(str, header.shape if header.entries is None else (*header.shape, count))
        )
        head = f"%%MatrixMarket matrix {header.form} {header.field} {header.symmetry}\n{sizes}\n"
        yield mmread(io.BytesIO(head.encode() + body))
        line += block.count("\n")
        seen += count
    if seen != header.entries and (header.entries is not None or not seen):
        raise InputError(
            f"it has {seen:,} entries, which is not what its header declares. It may be truncated."
        )


def read_values(path: Path, encoding: str | None = None) -> Values:
    """Read all the values of a Matrix Market file."""
    with streamed(path, encoding) as text:
        header = read_header(text)
        require_size(*header.shape, header.entries)
        parts = list(blocks(text, header))
    if len(parts) < 2:
        return parts[0] if parts else sparse.coo_array(header.shape)
    data, rows, columns = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("data", "row", "col")
    )
    return sparse.coo_array((data, (rows, columns)), header.shape)
