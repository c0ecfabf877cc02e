"""Keeping earlier results through a run that fails.

Snakemake deletes a job's outputs before it starts. Putting them back afterwards would make stale
files look current, so they are kept aside instead, as hard links that take no space.
"""

import os
from contextlib import suppress
from pathlib import Path

RESULTS = Path("results")
PREVIOUS = RESULTS / "previous"
KEPT = f"Earlier results that this run removed and did not remake are kept in {PREVIOUS}/."


def clear_partial_files() -> None:
    """Those that killed jobs were writing."""
    for path in RESULTS.rglob(".*.partial*"):
        with suppress(OSError):
            path.unlink()


def set_aside() -> None:
    for folder, subfolders, names in os.walk(RESULTS):
        if Path(folder) == RESULTS:
            subfolders[:] = set(subfolders) - {"work", "replaced", PREVIOUS.name}
        for path in (Path(folder) / name for name in names):
            link = PREVIOUS / path.relative_to(RESULTS)
            with suppress(OSError):  # not every file system has hard links
                link.parent.mkdir(parents=True, exist_ok=True)
                link.unlink(missing_ok=True)
                link.hardlink_to(path)


def release() -> bool:
    """Drop the links to files that exist again, and say whether any others are left."""
    for folder, _, names in os.walk(PREVIOUS, topdown=False):
        with suppress(OSError):
            for link in (Path(folder) / name for name in names):
                if (RESULTS / link.relative_to(PREVIOUS)).exists():
                    link.unlink()
            Path(folder).rmdir()
    return PREVIOUS.exists()
