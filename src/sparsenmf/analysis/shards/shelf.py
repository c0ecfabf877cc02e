"""The files of a study, which may lie in the output folders of many jobs."""

from collections.abc import Iterable
from pathlib import Path

from sparsenmf.data.atomic_files import PathLike
from sparsenmf.errors import InputError


class Shelf:
    """Files by name: those in the `earlier` folders, and those that are added to the `own` one."""

    def __init__(self, own: PathLike | None = None, earlier: Iterable[PathLike] = ()) -> None:
        self.own = Path(own) if own else None
        if self.own:
            self.own.mkdir(parents=True, exist_ok=True)
        self._paths = {
            path.relative_to(folder).as_posix(): path
            for folder in map(Path, earlier)
            for path in folder.rglob("*.*")
        }

    def __contains__(self, name: str) -> bool:
        return name in self._paths

    def new(self, name: str) -> Path:
        """Return the path at which to write a file of this name."""
        assert self.own
        self._paths[name] = self.own / name
        return self._paths[name]

    def path(self, name: str) -> Path:
        """Return the path of a file that must be there."""
        if name not in self._paths:
            raise InputError(
                f"The study's file {name} is in none of this job's input folders.\n"
                "Delete results/work, and run the same command again."
            )
        return self._paths[name]
