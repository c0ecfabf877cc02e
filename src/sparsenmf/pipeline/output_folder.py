"""Protect what the folder of results already holds.

Snakemake deletes a job's outputs before the job starts. So files that are not ours are moved away
first, and our earlier results are kept aside while a run lasts. Putting those back would make
stale files look current.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sparsenmf.data import file_record
from sparsenmf.data.file_record import Entry, Record
from sparsenmf.errors import InputError

MARKER = ".sparsenmf"
RESULTS = Path("results")
_PREVIOUS = "previous"
_WITHOUT_FINDINGS = ("work", "tutorial", _PREVIOUS)
_SNAKEMAKES_OWN = ".snakemake_timestamp"


def _is_finding(entry: Entry) -> bool:
    """Return whether an entry is that of a table, figure, model or page."""
    return "size" in entry and Path(entry["file"]).parts[0] not in _WITHOUT_FINDINGS


def require_whole(inputs: Iterable[str]) -> None:
    """Refuse a job's input that is shorter than the result that we wrote there."""
    for path in map(Path, inputs):
        for record in file_record.records_over(path)[:1]:
            entry = record.entry(path)
            if _is_finding(entry) and path.stat().st_size < entry["size"]:
                raise InputError(
                    f"{path}: it has {path.stat().st_size:,} of the {entry['size']:,} bytes that "
                    "were written, so it was cut short or edited.\nDelete it or move it away, and "
                    "run again: it is then made anew."
                )


@dataclass(frozen=True)
class Results:
    """The folder of results, whose files are kept aside while a run lasts."""

    folder: Path = RESULTS

    @property
    def previous(self) -> Path:
        """Where the earlier results are kept."""
        return self.folder / _PREVIOUS

    def clear_the_way(self, outputs: Iterable[Path]) -> None:
        """Displace all that is not ours from the outputs of a job that is about to start."""
        for output in outputs:
            if not output.is_relative_to(self.folder):  # it is in a storage, or is no result
                continue
            Record.started(self.folder)
            paths = [output]
            if output.is_dir() and not output.is_symlink():
                paths = [path for path in output.rglob("*") if path.is_symlink() or path.is_file()]
            file_record.displace_foreign(path for path in paths if path.name != _SNAKEMAKES_OWN)

    def set_aside(self) -> None:
        """Keep our results as hard links, and delete the files that killed jobs were writing."""
        record = Record(self.folder)
        record.tidy()
        names = [name for name, entry in record.entries().items() if _is_finding(entry)]
        for name in [name for name in names if file_record.is_ours(self.folder / name)]:
            link = self.previous / name
            with suppress(OSError):  # not every file system has hard links
                link.parent.mkdir(parents=True, exist_ok=True)
                file_record.remove([link])
                record.add(link, **record.entry(self.folder / name))
                link.hardlink_to(self.folder / name)

    def _is_superseded(self, name: Path, has_succeeded: bool) -> bool:
        """Return whether a file exists again, or is no part of its data set's new answer."""
        is_answered = (self.folder.joinpath(*name.parts[:2]) / "summary.json").exists()
        return (self.folder / name).exists() or (has_succeeded and is_answered)

    def release(self, has_succeeded: bool) -> list[str]:
        """Drop the links to superseded files, and say what is left there and what was displaced."""
        record = Record(self.folder)
        are_some_kept = False
        for folder, _, names in os.walk(self.previous, topdown=False):
            with suppress(OSError):
                for link in filter(file_record.is_ours, (Path(folder) / name for name in names)):
                    if self._is_superseded(link.relative_to(self.previous), has_succeeded):
                        link.unlink()
                    else:
                        are_some_kept = True
                Path(folder).rmdir()
        messages = record.moves()
        record.tidy(forget_moves=has_succeeded)  # nobody may see the end of an interrupted run
        if are_some_kept:
            message = "Earlier results that were removed and not made again are kept in"
            messages.append(f"{message} {self.previous}/.")
        return messages


def witness_path(name: str) -> str:
    """Return a target that is lost with Snakemake's records, so that no old file is trusted."""
    return f".snakemake/prepared/{name}"
