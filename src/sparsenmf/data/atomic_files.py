"""Write files that are whole or absent. This module is light to import."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sparsenmf.data import file_record
from sparsenmf.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` only if the block ends well.

    The file is whole even after a power cut. In a folder of results it is recorded, and a file
    that is not ours gives way to it.
    """
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    partial = final.with_name(f".{final.stem}.{os.getpid()}.partial{final.suffix}")
    record = next(iter(file_record.records_over(final)), None)
    try:
        if record:
            record.add(partial, is_partial=True)
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if record:
            file_record.displace_foreign([final])
            record.add(final, **file_record.facts_of(partial))
        partial.replace(final)
    except OSError as error:
        error.filename = str(final) if error.filename in (None, str(partial)) else error.filename
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write a file in UTF-8, whole or not at all."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def read_json(path: PathLike) -> Any:
    """Read a JSON file."""
    return json.loads(Path(path).read_bytes())


def require_present(path: PathLike) -> None:
    """Refuse a path at which there is nothing."""
    if not Path(path).exists():
        raise InputError(f"{path}: there is no such file or folder.")


def require_free(folder: Path, what: str, *markers: str) -> None:
    """Refuse a folder that holds anything but an earlier `what`, which all the `markers` show."""
    is_taken = folder.is_file() or any(path.name != file_record.RECORD for path in folder.glob("*"))
    if is_taken and not all((folder / name).exists() for name in markers):
        raise InputError(f"{folder} exists, and holds no {what}. Give a new or empty folder.")
