"""A study on the disk: each file is read once, and is kept as shards in some job's folder."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from sparsenmf.analysis.read.chunks import chunks, spans
from sparsenmf.analysis.read.hdf5 import columns_of
from sparsenmf.analysis.read.sources import content_digest
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.analysis.steps.cleaning import unique_ids
from sparsenmf.analysis.steps.suitability import Scale, check_orientation, whole_share
from sparsenmf.data import storage
from sparsenmf.data.atomic_files import PathLike, atomic
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse

log = logging.getLogger(__name__)


class StudyFolders:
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


def write_shard(path: Path, values: Values, **vectors: np.ndarray) -> None:
    """Write a shard's values, in single precision if that loses nothing, and any vectors.

    The file is HDF5, with sparse values laid out as 10x Genomics does.
    """
    import h5py

    numbers = entries(values)
    with np.errstate(over="ignore"):
        single = numbers.astype(np.float32)
    arrays = vectors | {"data": single if (single == numbers).all() else numbers}
    if is_sparse(values):
        arrays |= {"indices": values.indices, "indptr": values.indptr}
    with atomic(path) as partial, h5py.File(partial, "w", locking=False) as file:
        file["shape"] = values.shape
        for name, array in arrays.items():
            file.create_dataset(name, data=array, fletcher32=bool(array.size))


def read_shard(path: Path, *vectors: str) -> tuple[Values, list[np.ndarray]]:
    """Read a shard's values, and the vectors of these names."""
    import h5py

    try:
        with h5py.File(path, locking=False) as file:
            values = columns_of(file, slice(None)) if "indptr" in file else file["data"][:]
            return values.astype(float, copy=False), [file[name][:] for name in vectors]
    except (OSError, KeyError) as error:
        raise InputError(
            f"{path}: this shard is damaged or absent ({error}).\n"
            "Delete results/work, and run the same command again."
        ) from None


def shard_name(file: int, number: int) -> str:
    """Return the name in the folders of one of a file's shards, as it was read."""
    return f"files/{file}/{number}.h5"


def _index_name(file: int) -> str:
    return f"files/{file}/index.npz"


@dataclass(frozen=True)
class StoredFile:
    """A file that is kept as shards.

    `names` lacks the values, and `sizes` counts each shard's samples. `whole_share` is the share
    of whole numbers among its values.
    """

    names: LabelledMatrix
    sizes: list[int]
    scale: Scale
    whole_share: float
    digest: str | None


@dataclass(frozen=True)
class Files:
    """The stored files of a study, each under its place in the list of them."""

    folders: StudyFolders
    reading: Reading
    duplicates: str | None
    most: int

    def has(self, file: int) -> bool:
        """Return whether a file is stored already."""
        return _index_name(file) in self.folders

    def chunks(self, path: Path) -> Iterable[LabelledMatrix]:
        """Read a file, in parts if it is large."""
        assert self.folders.own
        return chunks(path, self.reading, self.most, self.folders.own)

    def store(self, file: int, parts: Iterable[LabelledMatrix], path: Path | None) -> None:
        """Write the parts of a matrix as shards, and then its names."""
        names = None
        sizes: list[int] = []
        about: Plain = {}
        for part in parts:
            check_orientation(part, self.reading)
            part = unique_ids(part, self.duplicates)
            for span in spans(len(part.samples), entries(part.values).size, self.most):
                write_shard(self.folders.new(shard_name(file, len(sizes))), part.values[:, span])
                sizes.append(span.stop - span.start)
            if names is None:
                about = {
                    "scale": vars(Scale.measured(part.values)),
                    "whole": whole_share(part.values),
                }
                names = replace(part, values=None)
                continue
            names.samples += part.samples
            for heading, cells in part.sample_columns.items():
                names.sample_columns[heading] += cells
        assert names
        about |= {"sizes": sizes, "digest": path and content_digest(path)}
        storage.save(self.folders.new(_index_name(file)), "file", vars(names) | about)
        log.info("read %s: %d samples", path, len(names.samples))

    def load(self, file: int) -> StoredFile:
        """Read the names of a stored file."""
        fields = storage.load(self.folders.path(_index_name(file)), "file")
        sizes, scale, whole, digest = map(fields.pop, ("sizes", "scale", "whole", "digest"))
        names = LabelledMatrix(**fields)
        names.values = sparse.csc_array((len(names.features), int(np.sum(sizes))))
        return StoredFile(names, sizes, Scale(**scale), whole, digest)

    def read(self, paths: list[Path], share: slice = slice(None)) -> None:
        """Store a share of the listed files, unless an earlier job has."""
        for file in range(len(paths))[share]:
            if not self.has(file):
                self.store(file, self.chunks(paths[file]), paths[file])
