"""Notice a result that was cut short between two runs, so that no job builds on it.

The end of a run records the results' sizes, and the start of the next lists those that shrank.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sparsenmf.data.atomic_files import read_json, write_text
from sparsenmf.errors import InputError

_RECORD = Path(".snakemake/result-sizes.json")


def _recorded() -> tuple[dict[str, int], dict[str, int]]:
    """Return the sizes of the results as they were written, and of those that are now smaller."""
    try:
        whole, cut = read_json(_RECORD)
    except (OSError, ValueError):
        return {}, {}
    return whole, cut


def _record(whole: dict[str, int], cut: dict[str, int]) -> None:
    with suppress(OSError):  # a full disk is the jobs' to report
        write_text(_RECORD, json.dumps([whole, cut]))


def _sizes(results: Iterable[Path]) -> dict[str, int]:
    return {path.as_posix(): path.stat().st_size for path in results}


def at_start(results: Iterable[Path]) -> None:
    """List the results that shrank. The other sizes are dropped, as this run may change them."""
    whole, _ = _recorded()
    cut = {path: size for path, size in _sizes(results).items() if size < whole.get(path, 0)}
    _record({path: whole[path] for path in cut}, cut)


def at_end(results: Iterable[Path]) -> None:
    """Record every result's size, or the earlier one if it is still cut short."""
    whole, cut = _recorded()
    sizes = _sizes(results)
    _record(sizes | {path: whole[path] for path in cut if sizes.get(path) == cut[path]}, {})


def require_whole(inputs: Iterable[str]) -> None:
    """Refuse a job's input that is still as short as it was found."""
    whole, cut = _recorded()
    for path in sorted(cut.keys() & set(inputs)):
        if Path(path).stat().st_size == cut[path]:
            raise InputError(
                f"{path}: it has {cut[path]:,} of the {whole[path]:,} bytes that were written, so "
                "it was cut short or edited.\nDelete it or move it away, and run again: it is "
                "then made anew."
            )
