"""One file of a study, read once and kept as shards."""

import logging
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from sparsenmf.data import storage
from sparsenmf.data.feature_lists import stop_words
from sparsenmf.data.fingerprints import content_digest, stamp
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.data.readers.chunks import chunks, spans
from sparsenmf.fits.code_digests import code_digest
from sparsenmf.prepare.cleaning import unique_ids
from sparsenmf.prepare.suitability import Scale, check_orientation
from sparsenmf.settings.stages import Reading
from sparsenmf.shards.shard_file import write_shard

log = logging.getLogger(__name__)
_INDEX = "index.npz"  # written last, so a folder without it is unfinished


@dataclass(frozen=True)
class StoredFile:
    """A file that is kept as shards.

    `names` lacks the values, and `sizes` counts each shard's samples.
    """

    key: str
    names: LabelledMatrix
    sizes: list[int]
    scale: Scale
    digest: str | None


@dataclass(frozen=True)
class Files:
    """The folder of stored files. A file's key says all that its shards depend on."""

    folder: Path
    reading: Reading
    duplicates: str | None
    most: int

    def key(self, path: Path) -> str:
        """Digest a file's stamp with the settings and the code that read it."""
        words = stop_words(self.reading.stop_words) if self.reading.stop_words else None
        code = code_digest(Path(__file__), "data/readers/*.py")
        settings = [vars(self.reading), words, self.duplicates, self.most, code]
        return storage.digest([str(path), stamp(path), *settings])

    def has(self, key: str) -> bool:
        """Return whether a file is stored whole."""
        return (self.folder / key / _INDEX).exists()

    def chunks(self, path: Path) -> Iterable[LabelledMatrix]:
        """Read a file, in parts if it is large."""
        return chunks(path, self.reading, self.most, self.folder)

    def store(self, key: str, parts: Iterable[LabelledMatrix], path: Path | None) -> None:
        """Write the parts of a matrix as shards, and then its names."""
        names = None
        sizes: list[int] = []
        for part in parts:
            check_orientation(part, self.reading)
            part = unique_ids(part, self.duplicates)
            for span in spans(len(part.samples), entries(part.values).size, self.most):
                write_shard(self.folder / key / f"{len(sizes)}.h5", part.values[:, span])
                sizes.append(span.stop - span.start)
            if names is None:
                scale = Scale.of(part.values)
                names = replace(part, values=None)
                continue
            names.samples += part.samples
            for heading, cells in part.sample_columns.items():
                names.sample_columns[heading] += cells
        assert names
        about = {"sizes": sizes, "scale": vars(scale), "digest": path and content_digest(path)}
        storage.save(self.folder / key / _INDEX, "file", vars(names) | about)
        log.info("read %s: %d samples", path, len(names.samples))

    def load(self, key: str) -> StoredFile:
        """Read the names of a stored file."""
        fields = storage.load(self.folder / key / _INDEX, "file")
        sizes, scale, digest = map(fields.pop, ("sizes", "scale", "digest"))
        names = LabelledMatrix(**fields)
        names.values = sparse.csc_array((len(names.features), int(np.sum(sizes))))
        return StoredFile(key, names, sizes, Scale(**scale), digest)

    def read(self, path: Path) -> str:
        """Store a file unless it is stored already, and return its key."""
        key = self.key(path)
        if not self.has(key):
            self.store(key, self.chunks(path), path)
        return key

    def keep_only(self, keys: set[str]) -> None:
        """Delete the stored files that do not have one of these keys."""
        for folder in self.folder.glob("*/"):
            if folder.name not in keys:
                shutil.rmtree(folder, ignore_errors=True)
