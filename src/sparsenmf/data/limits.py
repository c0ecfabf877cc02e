"""Sizes that are refused before the memory is taken."""

import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from sparsenmf.errors import InputError

MAX_SIDE = 20_000_000
MAX_ENTRIES = 20_000_000_000
_EMPTIEST = 1000  # rows or columns for each entry, where there are over a million
_BYTES_A_NAME = 100
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def _group_limits() -> Iterator[int]:
    """Yield the memory limits that Slurm or a container set on our control group or above it."""
    lines = _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []
    for _, controllers, own in (line.split(":", 2) for line in lines):
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        for group in (Path(own), *Path(own).parents):
            with suppress(OSError, ValueError):  # absent, or "max"
                yield int((_GROUPS / controllers / group.relative_to("/") / name).read_text())


def available_memory() -> int:
    """Return the bytes that this process may still take."""
    used = psutil.Process().memory_info()
    room = [psutil.virtual_memory().available, *(each - used.rss for each in _group_limits())]
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        room.append(address_space - used.vms)
    return max(0, min(room))


def require_memory(needed: float, what: str, remedy: str = "Use fewer features or samples") -> None:
    """Refuse a step that needs more bytes than are free."""
    free = available_memory()
    if needed > free:
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free. {remedy}, or use a larger machine."
        )


def require_limits(rows: int, columns: int, entries: int) -> None:
    """Check the size that a header declares, whether the file is then read whole or in chunks."""
    if min(rows, columns, entries) < 0:
        raise InputError("its header declares a negative size. Export it again.")
    if max(rows, columns) > MAX_SIDE or entries > MAX_ENTRIES:
        raise InputError(
            f"it declares {rows:,} × {columns:,} with {entries:,} entries. The limits are "
            f"{MAX_SIDE:,} a side and {MAX_ENTRIES:,} entries. Check its header."
        )
    if max(rows, columns) > _EMPTIEST * max(entries, _EMPTIEST):
        raise InputError(
            f"it declares {rows:,} × {columns:,}, but so few entries ({entries:,}) that nearly all "
            "its rows or columns are empty. Check its header."
        )


def require_size(rows: int, columns: int, nonzeros: int | None = None) -> None:
    """Check the size of a matrix that is read whole; `nonzeros` where it is sparse."""
    stored = rows * columns if nonzeros is None else nonzeros
    require_limits(rows, columns, stored)
    needed = stored * (16 if nonzeros is None else 32) + (rows + columns) * _BYTES_A_NAME
    require_memory(needed, f"a {rows:,} × {columns:,} matrix")
