"""Protect what an output folder already holds.

Snakemake overwrites any file in its way, and deletes a job's outputs before the job starts. So we
record which files are ours, and which input each data set's results came from. Earlier results are
kept aside while a run lasts, since putting them back would make stale files look current.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sparsenmf.data.atomic_files import read_json, write_text
from sparsenmf.errors import InputError
from sparsenmf.pipeline import result_sizes

MARKER = ".sparsenmf"
RESULTS = Path("results")
# A host workflow may keep its own results in the same folder.
_OURS = ("datasets/**/*", "kim_park/*", "foley/**/*", "compare.*", "report.html", "scorecard.tsv")
_VERSION = 1


def _present(out: Path) -> set[str]:
    files = (path for folder in ("results", "logs") for path in (out / folder).rglob("*"))
    return {path.relative_to(out).as_posix() for path in files if not path.is_dir()}


def _foreign(out: Path, record: Path) -> set[str]:
    """Return the files that are not ours. All that appeared during a killed run is that run's."""
    state = _recorded(record)
    if "foreign" in state:
        return set(state["foreign"]) & _present(out)
    return _present(out) - set(state.get("made", []))


def _among(files: set[str], outputs: set[str]) -> list[str]:
    """Return those files that are outputs, or lie in a folder that is one."""
    return sorted(f for f in files if outputs & {f, *(each.as_posix() for each in Path(f).parents)})


@contextmanager
def claimed(out: Path, planned: Callable[[], set[str]]) -> Iterator[None]:
    """Hold the folder for one run. `planned` lists its outputs, and is asked only in doubt."""
    from filelock import FileLock, Timeout  # Snakemake's own environment may lack it

    marker = out / MARKER
    record = marker / "files.json"
    if out.exists() and not marker.is_dir() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(
            f"{out} exists, and sparsenmf did not make it. Give --out a new or empty folder."
        )
    marker.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(marker / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another run is working in {out}. Wait for it, or give another --out."
        ) from None
    with lock:
        foreign = _foreign(out, record)
        if foreign and (in_the_way := _among(foreign, planned())):
            raise InputError(
                f"{out / in_the_way[0]} is not the workflow's, and would be overwritten. Move it."
            )
        write_text(record, json.dumps({"version": _VERSION, "foreign": sorted(foreign)}))
        try:
            yield
        finally:
            write_text(
                record,
                json.dumps({"version": _VERSION, "made": sorted(_present(out) - foreign)}),
            )


@dataclass(frozen=True)
class Results:
    """The folder of results, whose files are kept aside while a run lasts."""

    folder: Path = RESULTS

    @property
    def previous(self) -> Path:
        """Where the earlier results are kept."""
        return self.folder / "previous"

    def _files(self) -> list[Path]:
        return [path for pattern in _OURS for path in self.folder.glob(pattern) if path.is_file()]

    def set_aside(self) -> None:
        """Keep the results as hard links, and delete the files that killed jobs were writing."""
        for path in self.folder.rglob(".*.partial*"):
            with suppress(OSError):
                path.unlink()
        result_sizes.at_start(self._files())
        for path in self._files():
            link = self.previous / path.relative_to(self.folder)
            with suppress(OSError):  # not every file system has hard links
                link.parent.mkdir(parents=True, exist_ok=True)
                link.unlink(missing_ok=True)
                link.hardlink_to(path)

    def _is_superseded(self, name: Path, has_succeeded: bool) -> bool:
        """Return whether a file exists again, or is no part of its data set's new answer."""
        is_answered = (self.folder.joinpath(*name.parts[:2]) / "summary.json").exists()
        return (self.folder / name).exists() or (has_succeeded and is_answered)

    def release(self, has_succeeded: bool) -> list[str]:
        """Drop the links to the files that are superseded, and say so if any others are left."""
        result_sizes.at_end(self._files())
        for folder, _, names in os.walk(self.previous, topdown=False):
            with suppress(OSError):
                for link in (Path(folder) / name for name in names):
                    if self._is_superseded(link.relative_to(self.previous), has_succeeded):
                        link.unlink()
                Path(folder).rmdir()
        said = "Earlier results that this run removed and did not remake are kept in"
        return [f"{said} {self.previous}/."] if self.previous.exists() else []


def _recorded(path: Path) -> dict:
    try:
        return read_json(path)
    except (OSError, ValueError):
        return {}


def digests_in(folder: Path) -> tuple[str | None, str | None]:
    """Return the digests of the input and the settings that a data set's results came from."""
    summary = _recorded(folder / "summary.json")
    return summary.get("input_sha256"), summary.get("settings_sha256")


def make_room(out: Path, name: str, matrix: str | list[str], digest: str) -> str | None:
    """Keep the results of another file of the same name apart, and say so."""
    record = out / MARKER / "inputs.json"
    paths = _recorded(record).get("paths", {})
    folder = out / RESULTS / "datasets" / name
    said = None
    if paths.get(name) != matrix and digests_in(folder)[0] not in (None, digest):
        places = (out / RESULTS / "replaced" / f"{name}-{number}" for number in count(1))
        kept = next(place for place in places if not place.exists())
        shutil.copytree(folder, kept)
        earlier = paths.get(name)
        earlier = earlier if isinstance(earlier, str) else "other files"
        said = (
            f'"{name}" held the results of {earlier}. They are now in '
            f"{kept}. To keep several side by side, give each a --name."
        )
    write_text(record, json.dumps({"version": _VERSION, "paths": paths | {name: matrix}}))
    return said
