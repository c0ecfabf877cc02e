"""Unpack and decode a file of text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from bs4.dammit import EncodingDetector, UnicodeDammit
from xopen import xopen

from sparsenmf.data.limits import available_memory
from sparsenmf.errors import InputError

_COPIES = 9  # of a file's text that reading may hold at once: "0," becomes 8 bytes, twice
_UNMARKED = ["utf-8", "windows-1252"]  # tried in this order where there is no byte-order mark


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
