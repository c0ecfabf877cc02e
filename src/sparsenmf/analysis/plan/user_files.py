"""A user's files as the inputs of a rule."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sparsenmf.analysis.plan.plan import Plan
from sparsenmf.analysis.read import sources
from sparsenmf.analysis.read.sources import companions

_LINKS = Path(".snakemake/inputs")
_SNAKEMAKES_SYNTAX = re.compile(r"[{}<>]")


def _plain_link(path: Path) -> str:
    """Return a link to a file whose own name Snakemake would read as wildcards."""
    link = _LINKS / hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:16]
    if not link.is_symlink():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path.absolute())
    return str(link)


@dataclass(frozen=True)
class UserFiles:
    """The maker of a rule's inputs. `ancient` and `local` are Snakemake's own flags.

    `storage_prefix` is that of the default storage, or None where there is none.
    """

    plan: Plan
    storage_prefix: str | None
    ancient: Callable[[str], str]
    local: Callable[[str], str]

    def _is_outside_the_storage(self, path: str) -> bool:
        stored = Path(f"{self.storage_prefix}/{path}" if self.storage_prefix else path)
        return stored.resolve() != Path(path).resolve()

    def _as_input(self, path: Path) -> str | None:
        """Return None for an absent file, so that its job explains it and the other jobs run."""
        name = str(path)
        is_plain = not _SNAKEMAKES_SYNTAX.search(name)
        if self.plan.is_made(name):
            return name
        if not path.exists():
            return name if is_plain and self.storage_prefix is not None else None
        name = name if is_plain else _plain_link(path)
        if self._is_outside_the_storage(name):
            name = self.local(name)
        return self.ancient(name)  # its stamp says when it has changed, and its date does not

    def inputs(self, dataset: str, *keys: str) -> dict[str, list[str]]:
        """Return the files under each key. `besides` has those that a job finds by itself."""
        found: dict[str, list[str]] = {"besides": []}
        for key in keys:
            given = self.plan.files(dataset, key)
            paths = sources.expanded(given) if key == "matrix" else list(map(Path, given))
            names = list(filter(None, map(self._as_input, paths)))
            if paths:
                is_as_given = names == list(map(str, paths))
                found.setdefault(key if is_as_given else "besides", []).extend(names)
            beside = self.plan.watched(dataset) if key == "matrix" else paths
            beside = [*beside, *(each for path in beside for each in companions(path).values())]
            further = sorted(set(beside) - set(paths))
            found["besides"] += filter(None, map(self._as_input, further))
        return found
