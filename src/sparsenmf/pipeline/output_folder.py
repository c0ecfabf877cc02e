"""The output folder. Snakemake overwrites any file in its way, so we track which are ours."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sparsenmf.data.storage import write_text
from sparsenmf.errors import InputError

MARKER = ".sparsenmf"
_VERSION = 1


def _present(out: Path) -> set[str]:
    files = (path for folder in ("results", "logs") for path in (out / folder).rglob("*"))
    return {path.relative_to(out).as_posix() for path in files if not path.is_dir()}


def _foreign(out: Path, record: Path) -> set[str]:
    """After a run that was killed, whatever appeared since it began is that run's."""
    try:
        state = json.loads(record.read_bytes())
    except (FileNotFoundError, ValueError):
        return _present(out)
    return (
        _present(out) - set(state["made"])
        if "made" in state
        else set(state["foreign"]) & _present(out)
    )


@contextmanager
def claimed(out: Path, planned: Callable[[], set[str]]) -> Iterator[None]:
    """Hold the folder for one run. `planned` lists its outputs, and is asked only in doubt."""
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
        if foreign and (in_the_way := sorted(foreign & planned())):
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
