"""Unpack and decode a file of text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes
from xopen import xopen

from sparsenmf.data.limits import available_memory
from sparsenmf.errors import InputError

_COPIES = 9  # of a file's text that reading may hold at once: "0," becomes 8 bytes, twice
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_START_BYTES = 1 << 16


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


def _encoding_of(raw: bytes) -> str:
    match = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    if match is None:
        raise InputError("it is not UTF-8 text. Set `encoding`, or save it as UTF-8.")
    return match.encoding


@contextmanager
def streamed(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """Open a file of numbers, which may be too large to hold. Its start shows its encoding."""
    with unpacked(path) as stream:
        encoding = encoding or _encoding_of(stream.read(_START_BYTES))
    with unpacked(path) as stream:
        yield io.TextIOWrapper(stream, encoding, errors="replace")


def read_text(path: Path, encoding: str | None = None, notes: list[str] | None = None) -> str:
    """Read a file's text, with every line ending in one line feed."""
    room = available_memory() // _COPIES
    with unpacked(path) as stream:
        raw = stream.read(room + 1)
    if len(raw) > room:
        raise InputError(f"it holds over {room / 1e9:.2f} GB of text, too much for the memory.")
    chosen = encoding or _encoding_of(raw)
    try:
        text = raw.decode(chosen).lstrip("\ufeff").rstrip("\0\x1a")
    except (UnicodeError, LookupError):
        raise InputError(f"it is not {chosen} text. Set `encoding`, or save it as UTF-8.") from None
    if "\0" in text:
        raise InputError("it is not text, or a format that can be read. See docs/formats.md.")
    if chosen == "cp1252" and not encoding and notes is not None:
        notes.append("The file is not UTF-8, and was read as Windows-1252 (see `encoding`).")
    text = re.sub(r"\r+\n|\r", "\n", text) if "\r" in text else text
    return text if text.endswith("\n") else text + "\n"


def read_names(path: Path, encoding: str | None = None) -> list[str]:
    """Read a file that has one name on each line."""
    return [line.strip() for line in read_text(path, encoding).split("\n") if line.strip()]
