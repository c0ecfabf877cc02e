"""A user's files as the inputs of a rule."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from sparsenmf.solvers.registry import file_of

_LINKS = Path(".snakemake/inputs")
_SNAKEMAKES_SYNTAX = re.compile(r"[{}<>]")
_IMPORT = re.compile(rb"^[ \t]*(?:from|import) (.*)", re.MULTILINE)


def _plain_link(path: Path) -> str:
    """Return a link to a file whose own name Snakemake would read as wildcards."""
    link = _LINKS / hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:16]
    if not link.is_symlink():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path.absolute())
    return str(link)


def _with_neighbours(file: Path) -> list[Path]:
    """Return a file, and those beside it that its imports name, and that theirs name in turn."""
    found = [file]
    for path in filter(Path.is_file, found):
        imports = b" ".join(_IMPORT.findall(path.read_bytes()))
        for name in map(bytes.decode, re.findall(rb"\w+", imports)):
            named = [*file.parent.glob(f"{name}.py"), *file.parent.glob(f"{name}/**/*.py")]
            found += sorted(set(named) - set(found))
    return found


@cache
def _source_digest(function: str) -> str:
    """Digest a function's file with those beside it that it imports, or else its package."""
    if file := file_of(function):
        paths = _with_neighbours(Path(file))
    elif package := find_spec(re.split("[.:]", function)[0]):
        folders = map(Path, package.submodule_search_locations or [])
        paths = sorted(path for folder in folders for path in folder.rglob("*.py"))
        paths.append(Path(package.origin or ""))
    else:  # under conda it may be in the jobs' environment alone, which Snakemake watches
        paths = []
    return hashlib.sha256(b"".join(p.read_bytes() for p in paths if p.is_file())).hexdigest()[:16]


@dataclass(frozen=True)
class UserFiles:
    """The maker of a rule's inputs. `ancient` and `local` are Snakemake's own flags.

    `is_made` says whether some rule makes a path. `storage_prefix` is that of the default storage,
    or None where there is none.
    """

    is_made: Callable[[str], bool]
    storage_prefix: str | None
    ancient: Callable[[str], str]
    local: Callable[[str], str]

    def _is_outside_the_storage(self, path: str) -> bool:
        stored = Path(f"{self.storage_prefix}/{path}" if self.storage_prefix else path)
        return stored.resolve() != Path(path).resolve()

    def as_input(self, path: Path) -> str | None:
        """Return None for an absent file, so that its job explains it and the other jobs run."""
        name = str(path)
        is_plain = not _SNAKEMAKES_SYNTAX.search(name)
        if self.is_made(name):
            return name
        if not path.exists():
            return name if is_plain and self.storage_prefix is not None else None
        name = name if is_plain else _plain_link(path)
        if self._is_outside_the_storage(name):
            name = self.local(name)
        return self.ancient(name)  # its stamp says when it has changed, and its date does not

    def function_files(self, function: str | None) -> list[str]:
        """Return the file of a user's function, and then those that it imports, as inputs."""
        file = file_of(function)
        return list(filter(None, map(self.as_input, _with_neighbours(Path(file))))) if file else []

    def function_stamp(self, function: str | None) -> str:
        """Return a param that changes with the code of a user's function."""
        file = file_of(function)
        return "" if not function or (file and self.is_made(file)) else _source_digest(function)
