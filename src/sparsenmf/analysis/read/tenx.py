"""10x Genomics' HDF5 files, old and new."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import LabelledMatrix, counted, some_of
from sparsenmf.data.limits import require_limits, require_size
from sparsenmf.errors import InputError

if TYPE_CHECKING:
    from h5py import File, Group

_GENES = "Gene Expression"


def only_genes(matrix: LabelledMatrix, feature_types: list[str]) -> LabelledMatrix:
    """Leave out the features that 10x does not mark as genes, such as antibodies."""
    genes = np.array([each == _GENES for each in feature_types], bool)
    if genes.any() and not genes.all():
        others = counted((~genes).sum(), "row")
        matrix.notes.append(f"We left out {others} of other data than gene expression.")
        return matrix.with_features(genes)
    return matrix


def open_hdf5(path: Path) -> "File":
    """Open a user's HDF5 file for reading, also on a file system that has no locks."""
    import h5py

    try:
        return h5py.File(path)  # as a notebook may have it open: HDF5 allows one way at a time
    except BlockingIOError:  # another program is writing it
        raise
    except OSError:
        return h5py.File(path, locking=False)


@contextmanager
def genome(path: Path, options: Reading) -> Iterator["Group"]:
    """Open the group of a 10x file that holds the matrix."""
    with open_hdf5(path) as file:
        genomes = [name for name in file if f"{name}/barcodes" in file]
        if not genomes:
            raise InputError("it is HDF5, but not in 10x's layout. An AnnData file is named .h5ad.")
        if options.layer not in genomes and (options.layer or len(genomes) > 1):
            raise InputError(f"set `layer` to one of its genomes: {some_of(genomes)}.")
        group = file[options.layer or genomes[0]]
        rows, columns = map(int, group["shape"])
        require_limits(rows, columns, group["data"].size)
        yield group


def columns_of(group: "Group", part: slice) -> sparse.csc_array:
    """Read a range of columns from a group with 10x's layout."""
    rows, columns = map(int, group["shape"])
    start, stop, _ = part.indices(columns)
    pointers = group["indptr"][start : stop + 1]
    stored = slice(int(pointers[0]), int(pointers[-1]))
    parts = group["data"][stored], group["indices"][stored], pointers - pointers[0]
    values = sparse.csc_array(parts, shape=(rows, stop - start))
    values.check_format()
    return values


def labelled(group: "Group", part: slice = slice(None)) -> LabelledMatrix:
    """Read a range of cells with their names, and only the genes."""

    def names(key: str, places: slice = slice(None)) -> list[str]:
        return group[key].asstr("utf-8")[places].tolist() if key in group else []

    symbols = {"symbol": names("features/name") or names("gene_names")}
    ids = names("features/id") or names("genes")
    matrix = LabelledMatrix(columns_of(group, part), ids, names("barcodes", part), symbols)
    return only_genes(matrix, names("features/feature_type"))


def read_tenx_hdf5(path: Path, options: Reading) -> LabelledMatrix:
    """Read a whole 10x HDF5 file."""
    with genome(path, options) as group:
        rows, columns = map(int, group["shape"])
        require_size(rows, columns, group["data"].size)
        return labelled(group)
