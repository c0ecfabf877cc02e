"""Our one stored format, a versioned .npz without pickles."""

import dataclasses
import hashlib
import json
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self, get_args

import numpy as np

from sparsenmf.data.atomic_files import PathLike, atomic
from sparsenmf.errors import InputError

HEADER = "sparsenmf.json"


def digest(values: Any) -> str:
    """Return a short digest of plain values and arrays, the same before and after storing."""

    def of_array(array: Any) -> Any:
        if not array.ndim:
            return array.item()
        return [array.shape, hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()]

    text = json.dumps(values, sort_keys=True, default=of_array)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def save(path: PathLike, format_name: str, fields: Mapping[str, Any], version: int = 1) -> None:
    """Store arrays and sparse matrices as .npy members, and everything else as JSON."""
    arrays: dict[str, np.ndarray] = {}
    plain, shapes = {}, {}
    for name, value in fields.items():
        if hasattr(value, "tocsc"):
            columns = value.tocsc()
            shapes[name] = columns.shape
            arrays |= {f"{name}.{p}": getattr(columns, p) for p in ("data", "indices", "indptr")}
        elif isinstance(value, np.ndarray):
            arrays[name] = value
        else:
            plain[name] = value
    header = {"kind": format_name, "version": version, "sparse": shapes, "fields": plain}
    with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr(
            zipfile.ZipInfo(HEADER), json.dumps(header, default=lambda array: array.tolist())
        )
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as out:
                np.lib.format.write_array(out, array, version=(1, 0), allow_pickle=False)


@contextmanager
def _opened(
    path: PathLike, format_name: str, latest: int
) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read(HEADER))
            found, version = header["kind"], int(header["version"])
            if found == format_name and version <= latest:
                yield archive, header
                return
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file.") from None
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, NotImplementedError) as error:
        raise InputError(
            f"{path}: this is damaged, or is not a sparsenmf {format_name} file ({error}).\n"
            "If the workflow made it, delete it and run the same command again."
        ) from None
    if found != format_name:
        raise InputError(f"{path}: this is a sparsenmf {found} file, not a {format_name} file.")
    raise InputError(f"{path}: format {version} is from a later sparsenmf. Upgrade sparsenmf.")


def _load(
    path: PathLike, format_name: str, latest: int, without: Collection[str] = ()
) -> tuple[dict[str, Any], int]:
    with _opened(path, format_name, latest) as (archive, header):
        fields = header["fields"] | dict.fromkeys(without)
        for member in archive.namelist():
            if member != HEADER and member.partition(".")[0] not in without:
                with archive.open(member) as stream:
                    fields[member.removesuffix(".npy")] = np.lib.format.read_array(stream)
                    stream.read()  # zipfile checks the CRC at the end
        for name in header["sparse"].keys() - without:
            from scipy.sparse import csc_array

            parts = tuple(fields.pop(f"{name}.{p}") for p in ("data", "indices", "indptr"))
            fields[name] = csc_array(parts, shape=tuple(header["sparse"][name]))
        return fields, header["version"]


def load(path: PathLike, format_name: str) -> dict[str, Any]:
    """Load the fields that were given to `save`."""
    return _load(path, format_name, latest=1)[0]


def format_of(path: PathLike) -> str | None:
    """Return the name of the format of a file of ours, or None for any other file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read(HEADER))["kind"]
    except (OSError, zipfile.BadZipFile, KeyError, ValueError):
        return None


def _flattened(whole: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield a dataclass's fields, and those of its parts under such names as "atlas/method"."""
    for field in dataclasses.fields(whole):
        value = getattr(whole, field.name)
        if dataclasses.is_dataclass(value):
            yield from _flattened(value, f"{prefix}{field.name}/")
        else:
            yield prefix + field.name, value


def _assembled(whole: Any, fields: dict[str, Any]) -> Any:
    """Build a dataclass and its parts from what `_flattened` gave."""
    own = {name: value for name, value in fields.items() if "/" not in name}
    for field in dataclasses.fields(whole):
        prefix = f"{field.name}/"
        of_part = {n.removeprefix(prefix): v for n, v in fields.items() if n.startswith(prefix)}
        if of_part:
            part, *_ = get_args(field.type) or [field.type]  # it may be written "Atlas | None"
            own[field.name] = _assembled(part, of_part)
    return whole(**own)


class Stored:
    """A dataclass that can be saved and loaded, with its parts that are dataclasses too."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1

    def save(self, path: PathLike) -> None:
        """Write the fields to a file, whole or not at all."""
        save(path, self.FORMAT, dict(_flattened(self)), self.VERSION)

    @classmethod
    def migrate(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Convert an earlier version's fields to today's. What users keep must override this."""
        raise InputError(f"A {cls.FORMAT} file is from an earlier sparsenmf. Delete results/work.")

    @classmethod
    def load(cls, path: PathLike, without: Collection[str] = ()) -> Self:
        """Read a file of this or an earlier version.

        The fields `without` are not read, and are None.
        """
        fields, version = _load(path, cls.FORMAT, cls.VERSION, without)
        return _assembled(cls, fields if version == cls.VERSION else cls.migrate(fields, version))
