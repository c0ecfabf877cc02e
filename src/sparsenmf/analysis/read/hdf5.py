"""HDF5 files: 10x Genomics', old and new, and AnnData, on disk and in memory."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import (
    LabelledMatrix,
    as_text,
    categorical_headings,
    counted,
    entries,
    some_of,
)
from sparsenmf.data.limits import require_limits, require_memory, require_size
from sparsenmf.errors import InputError

if TYPE_CHECKING:
    from anndata import AnnData
    from h5py import File, Group
    from pandas import DataFrame

_GENES = "Gene Expression"
LayerValues = Any  # an array, a sparse matrix, or one of the stand-ins for those on the disk
_NUMBERS_TO_JUDGE_BY = 100_000
_RAW = ".raw"  # it has genes of its own, unlike a layer that is named "raw"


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


def _stored(values: LayerValues) -> int | None:
    return values.group["data"].size if hasattr(values, "group") else None


@dataclass(frozen=True)
class Layer:
    """One layer of an AnnData. `values` are cells × genes, and may still be on the disk."""

    values: LayerValues
    obs: "DataFrame"
    var: "DataFrame"
    notes: list[str]

    @property
    def stored(self) -> int | None:
        """The number of entries, if they are sparse and on the disk."""
        return _stored(self.values)

    def labelled(self) -> LabelledMatrix:
        """Load the layer as a matrix with names, with the cells in rows."""
        values = self.values[:]
        if hasattr(values, "check_format"):
            values.check_format()
        genes = LabelledMatrix(
            values=sparse.csc_array(values.T, copy=True)
            if sparse.issparse(values)
            else np.array(values.T),
            features=list(map(str, self.var.index)),
            samples=list(map(str, self.obs.index)),
            feature_columns=as_text(self.var),
            sample_columns=as_text(self.obs),
            notes=list(self.notes),
            categorical=categorical_headings(self.obs, self.var),
        )
        return only_genes(genes, genes.feature_columns.get("feature_types", [])).transposed()


def _are_counts(values: LayerValues) -> bool:
    if hasattr(values, "group"):  # sparse, on the disk
        numbers = values.group["data"][:_NUMBERS_TO_JUDGE_BY]
    else:
        numbers = entries(values)[: 1 + _NUMBERS_TO_JUDGE_BY // values.shape[1]]
        numbers = values.data[:_NUMBERS_TO_JUDGE_BY] if sparse.issparse(values) else numbers
    return bool(((numbers >= 0) & (numbers % 1 == 0)).all())


def _chosen(layers: dict[str, LayerValues], options: Reading) -> tuple[str, list[str]]:
    """Choose a layer, and return its name and any note. Expected counts may lie outside X."""
    name = options.layer or "X"
    if name == "raw" and name not in layers:
        name = _RAW
    wants_counts = not options.layer and options.expect in ("counts", "mutations")
    if wants_counts and not ("X" in layers and _are_counts(layers["X"])):
        whole = [each for each in layers if _are_counts(layers[each])]
        certain = [each for each in whole if "count" in each.lower()]
        certain = certain or [each for each in ("raw", _RAW) if each in whole][:1]
        if len(certain) == 1:
            return certain[0], [f'X holds no counts, so the layer "{certain[0]}" was read.']
        if whole:
            raise InputError(f"X holds no counts. Set `layer` to one of {some_of(whole)}.")
    if name not in layers:
        raise InputError(f"set `layer` to one of its layers: {some_of(list(layers), 20)}.")
    return name, [f'The layer "{name}" was read, as `layer` asks.'] if name != "X" else []


def layer_in_memory(adata: "AnnData", options: Reading) -> Layer:
    """Pick the layer to read from an AnnData object."""
    if adata.isbacked:
        adata = adata.to_memory()
    raw = adata.raw
    listed = [("X", adata.X), (_RAW, getattr(raw, "X", None)), *adata.layers.items()]
    # Some versions of anndata list X again, as the layer None.
    layers = {name: values for name, values in listed if name and values is not None}
    name, notes = _chosen(layers, options)
    var = raw.var if raw is not None and name == _RAW else adata.var
    return Layer(layers[name], adata.obs, var, notes)


def _frame(group: "Group") -> "DataFrame":
    """Read `obs` or `var`. SeuratDisk writes raw's table without the marks that say it is one."""
    import pandas as pd
    from anndata.io import read_elem

    found = read_elem(group)
    if not isinstance(found, dict):
        return found
    index = found.pop(group.attrs.get("_index", "_index"))
    return pd.DataFrame({name: cells for name, cells in found.items() if name[:2] != "__"}, index)


@contextmanager
def layer_on_disk(path: Path, options: Reading) -> Iterator[Layer]:
    """Open the layer to read in an .h5ad file, without loading its values."""
    import anndata
    import h5py
    from anndata.io import sparse_dataset

    with open_hdf5(path) as file, warnings.catch_warnings(action="ignore"):
        if isinstance(file["obs"], h5py.Dataset):  # before anndata 0.7
            require_memory(10 * path.stat().st_size, "reading it")
            content: Any = io.BytesIO(path.read_bytes())  # given a path, anndata would lock it
            yield layer_in_memory(anndata.read_h5ad(content), options)
            return
        keys = {"X": "X", _RAW: "raw/X"} | {n: f"layers/{n}" for n in file.get("layers", [])}
        layers = {
            name: sparse_dataset(file[key]) if isinstance(file[key], h5py.Group) else file[key]
            for name, key in keys.items()
            if key in file
        }
        name, notes = _chosen(layers, options)
        values = layers[name]
        cells, genes = values.shape
        stored = _stored(values)
        require_limits(cells, genes, cells * genes if stored is None else stored)
        var = _frame(file["raw/var" if name == _RAW else "var"])
        yield Layer(values, _frame(file["obs"]), var, notes)


def read_h5ad(path: Path, options: Reading) -> LabelledMatrix:
    """Read the chosen layer of an .h5ad file as it is stored, with the cells in rows."""
    with layer_on_disk(path, options) as layer:
        if not sparse.issparse(layer.values):
            require_size(layer.values.shape[0], layer.values.shape[1], layer.stored)
        return layer.labelled()
