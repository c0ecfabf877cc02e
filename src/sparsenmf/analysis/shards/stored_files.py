"""One file of a study, read once and kept as shards."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from sparsenmf.analysis.read.chunks import chunks, spans
from sparsenmf.analysis.read.fingerprints import content_digest
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.analysis.shards.shard_file import write_shard
from sparsenmf.analysis.shards.shelf import Shelf
from sparsenmf.analysis.steps.cleaning import unique_ids
from sparsenmf.analysis.steps.suitability import Scale, check_orientation, whole_share
from sparsenmf.data import storage
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import LabelledMatrix, entries

log = logging.getLogger(__name__)


def shard_name(file: int, number: int) -> str:
    """Return the name on the shelf of one of a file's shards, as it was read."""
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

    shelf: Shelf
    reading: Reading
    duplicates: str | None
    most: int

    def has(self, file: int) -> bool:
        """Return whether a file is stored already."""
        return _index_name(file) in self.shelf

    def chunks(self, path: Path) -> Iterable[LabelledMatrix]:
        """Read a file, in parts if it is large."""
        assert self.shelf.own
        return chunks(path, self.reading, self.most, self.shelf.own)

    def store(self, file: int, parts: Iterable[LabelledMatrix], path: Path | None) -> None:
        """Write the parts of a matrix as shards, and then its names."""
        names = None
        sizes: list[int] = []
        about: Plain = {}
        for part in parts:
            check_orientation(part, self.reading)
            part = unique_ids(part, self.duplicates)
            for span in spans(len(part.samples), entries(part.values).size, self.most):
                write_shard(self.shelf.new(shard_name(file, len(sizes))), part.values[:, span])
                sizes.append(span.stop - span.start)
            if names is None:
                about = {"scale": vars(Scale.of(part.values)), "whole": whole_share(part.values)}
                names = replace(part, values=None)
                continue
            names.samples += part.samples
            for heading, cells in part.sample_columns.items():
                names.sample_columns[heading] += cells
        assert names
        about |= {"sizes": sizes, "digest": path and content_digest(path)}
        storage.save(self.shelf.new(_index_name(file)), "file", vars(names) | about)
        log.info("read %s: %d samples", path, len(names.samples))

    def load(self, file: int) -> StoredFile:
        """Read the names of a stored file."""
        fields = storage.load(self.shelf.path(_index_name(file)), "file")
        sizes, scale, whole, digest = map(fields.pop, ("sizes", "scale", "whole", "digest"))
        names = LabelledMatrix(**fields)
        names.values = sparse.csc_array((len(names.features), int(np.sum(sizes))))
        return StoredFile(names, sizes, Scale(**scale), whole, digest)

    def read(self, paths: list[Path], share: slice = slice(None)) -> None:
        """Store a share of the listed files, unless an earlier job has."""
        for file in range(len(paths))[share]:
            if not self.has(file):
                self.store(file, self.chunks(paths[file]), paths[file])
