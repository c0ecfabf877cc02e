"""The record of the files that we wrote, so that we delete no other. This is light to import.

A folder of results has one record, to which a writer adds a line before its file appears. A file
is ours while its content is as recorded. So a line that is lost costs a move, and never a file.
"""

import hashlib
import json
import os
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, Self

RECORD = ".sparsenmf-files-v1.jsonl"
_DISPLACED = "displaced"
_MOVES_LISTED = 10

# Its "file", and that file's "size" and "sha256", or "is_partial", or where it was "moved_from".
Entry = dict[str, Any]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100  `resolve` would leave through a link


@lru_cache(maxsize=4)
def _parsed(content: bytes) -> dict[str, Entry]:
    entries = {}
    for line in content.splitlines():
        with suppress(ValueError, TypeError, KeyError):  # a kill may have cut a line short
            entry = json.loads(line)
            name = Path(entry["file"])
            if not name.is_absolute() and ".." not in name.parts:
                entries[entry["file"]] = entry
    return entries


def _line(entry: Entry) -> str:
    return "\n" + json.dumps(entry)  # the break comes first, to end a line that was cut short


@dataclass(frozen=True)
class Record:
    """The record of the files in and below a folder."""

    folder: Path

    @classmethod
    def started(cls, folder: Path) -> Self:
        """Return a folder's record, and begin one if it has none."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / RECORD).open("a").close()
        return cls(folder)

    def entries(self) -> dict[str, Entry]:
        """Return the last entry of each file, by its path within the folder."""
        try:
            return _parsed((self.folder / RECORD).read_bytes())
        except FileNotFoundError:
            return {}

    def _name(self, path: Path) -> str:
        return _absolute(path).relative_to(_absolute(self.folder)).as_posix()

    def entry(self, path: Path) -> Entry:
        """Return a file's entry, which is empty if it has none."""
        return self.entries().get(self._name(path), {})

    def add(self, path: Path, **facts: object) -> None:
        """Add an entry for a file."""
        with (self.folder / RECORD).open("a", encoding="utf-8") as file:
            file.write(_line(facts | {"file": self._name(path)}))

    def displace(self, path: Path) -> None:
        """Move a file into the folder of displaced files, where it replaces none."""
        first = self.folder / _DISPLACED / self._name(path)
        place = first
        numbers = count(2)
        while os.path.lexists(place):
            place = first.with_stem(f"{first.stem}-{next(numbers)}")
        place.parent.mkdir(parents=True, exist_ok=True)
        self.add(place, moved_from=self._name(path))
        shutil.move(path, place)

    def moves(self) -> list[str]:
        """Return a message about the files that were displaced, if any were."""
        folder = _absolute(self.folder)
        names = [each["moved_from"] for each in self.entries().values() if "moved_from" in each]
        if not names:
            return []
        lines = [
            "These files were in the way. We have no record of writing them as they are, so we "
            f"moved them to {folder / _DISPLACED}/:",
            *(f"  {folder / name}" for name in names[:_MOVES_LISTED]),
        ]
        if len(names) > _MOVES_LISTED:
            lines.append(f"  and {len(names) - _MOVES_LISTED:,} more")
        return ["\n".join(lines)]

    def tidy(self, forget_moves: bool = False) -> None:
        """Delete the files that killed jobs were writing, and drop the entries of absent files."""
        kept = []
        with suppress(OSError):  # a full disk is the writers' to report
            for name, entry in sorted(self.entries().items()):
                if "is_partial" in entry:
                    (self.folder / name).unlink(missing_ok=True)
                elif "moved_from" in entry and forget_moves:
                    continue
                elif os.path.lexists(self.folder / name):
                    kept.append(entry)
            if (self.folder / RECORD).exists():
                shorter = self.folder / f"{RECORD}.new"
                shorter.write_text("".join(map(_line, kept)), encoding="utf-8")
                shorter.replace(self.folder / RECORD)


def records_over(path: Path) -> list[Record]:
    """Return the records of the folders that hold a path. The first is the one to add to."""
    return [Record(folder) for folder in _absolute(path).parents if (folder / RECORD).exists()]


def facts_of(path: Path) -> Entry:
    """Return what a record holds of a file's content."""
    return {"size": path.stat().st_size, "sha256": file_digest(path)}


def is_ours(path: Path) -> bool:
    """Return whether we wrote a file, and nobody has changed it since."""
    digests = {record.entry(path).get("sha256") for record in records_over(path)} - {None}
    return bool(digests) and path.is_file() and file_digest(path) in digests


def displace_foreign(paths: Iterable[Path]) -> None:
    """Move those of these files that are not ours out of the way."""
    for path in [path for path in paths if os.path.lexists(path) and not is_ours(path)]:
        records = records_over(path) or [Record.started(path.parent)]
        records[0].displace(path)


def remove(paths: Iterable[Path]) -> None:
    """Delete those of these files that are ours, and displace the others."""
    paths = list(paths)
    displace_foreign(paths)
    for path in paths:
        path.unlink(missing_ok=True)


@contextmanager
def recorded(folder: Path) -> Iterator[None]:
    """Record what is saved into a folder, and warn of any file that had to give way."""
    record = Record.started(folder)
    try:
        yield
    finally:
        for message in record.moves():
            warnings.warn(message, RuntimeWarning, stacklevel=4)
        record.tidy(forget_moves=True)


def file_digest(path: Path) -> str:
    """Return the SHA-256 of one file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
