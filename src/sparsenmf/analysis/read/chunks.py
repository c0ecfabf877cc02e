"""Read a large file, some thousands of samples at a time."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from scipy import sparse

from sparsenmf.analysis.read import hdf5, matrix_market
from sparsenmf.analysis.read.hdf5 import layer_on_disk
from sparsenmf.analysis.read.registry import (
    FEATURES_IN_ROWS,
    SAMPLES_IN_ROWS,
    blaming,
    format_of,
    oriented,
    read_file,
)
from sparsenmf.analysis.read.text import streamed
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.solvers.arrays import Values

_MOST_SAMPLES = 10_000
_MOST_ENTRIES = 10_000_000
_ENTRY = np.dtype([("row", np.int32), ("column", np.int32), ("value", float)])


def spans(samples: int, entries: int, most: int) -> list[slice]:
    """Divide the samples into the ranges that become shards."""
    size = max(1, min(_MOST_SAMPLES, most // 2, _MOST_ENTRIES * samples // max(entries, 1)))
    return [slice(start, min(start + size, samples)) for start in range(0, samples, size)]


def _regrouped(
    blocks: Iterable[Values], rows: int, parts: list[slice], scratch: Path
) -> Iterator[sparse.csc_array]:
    """Yield ranges of columns from entries that come in any order, and wait on the disk."""
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        paths = [Path(name) / str(number) for number in range(len(parts))]
        for block in blocks:
            block = sparse.csc_array(block)
            for path, part in zip(paths, parts, strict=True):
                found = block[:, part].tocoo()
                with path.open("ab") as file:
                    file.write(np.rec.fromarrays([found.row, found.col, found.data], _ENTRY).data)
        for path, part in zip(paths, parts, strict=True):
            kept = np.fromfile(path, _ENTRY)
            places = (kept["row"], kept["column"])
            yield sparse.csc_array((kept["value"], places), (rows, part.stop - part.start))


def _of_h5ad(path: Path, options: Reading, most: int, scratch: Path) -> Iterator[LabelledMatrix]:
    with layer_on_disk(path, options) as layer:
        cells, genes = layer.values.shape
        if cells <= most or options.orientation == FEATURES_IN_ROWS:
            return
        entries = layer.stored or cells * genes
        parts = spans(cells, entries, most)
        values = (layer.values[part] for part in parts)
        if layer.stored and layer.values.format == "csc":  # stored gene by gene

            def block(some: slice) -> sparse.coo_array:
                found = layer.values[:, some].tocoo()
                places = (found.col + some.start, found.row)
                return sparse.coo_array((found.data, places), (genes, cells))

            blocks = map(block, spans(genes, entries, 2 * genes))
            values = (each.T for each in _regrouped(blocks, genes, parts, scratch))
        for part, each in zip(parts, values, strict=True):
            chunk = replace(layer, values=each, obs=layer.obs.iloc[part]).labelled()
            yield oriented(chunk, SAMPLES_IN_ROWS, options, path.name)


def _of_tenx(path: Path, options: Reading, most: int, scratch: Path) -> Iterator[LabelledMatrix]:
    with hdf5.genome(path, options) as group:
        cells = int(group["shape"][1])
        if cells <= most or options.orientation == SAMPLES_IN_ROWS:
            return
        for part in spans(cells, group["data"].size, most):
            yield oriented(hdf5.labelled(group, part), FEATURES_IN_ROWS, options, path.name)


def _of_mtx(path: Path, options: Reading, most: int, scratch: Path) -> Iterator[LabelledMatrix]:
    file = matrix_market.matrix_file(path)
    with streamed(file, options.encoding) as text:
        header = matrix_market.read_header(text)
        if not header.entries or max(header.shape) <= most:
            return
        # A file that is far shorter than it declares is refused before millions of names are made.
        stored = matrix_market.blocks(text, header)
        stored = chain(iter(list(islice(stored, 2))), stored)  # `iter` lets go of them once read
        names, feature_types, is_turned = matrix_market.names_beside(file, header.shape)
        if options.orientation == SAMPLES_IN_ROWS:
            names = names.transposed()
            feature_types = []
            is_turned = not is_turned
        if len(names.samples) <= most:
            return
        parts = spans(len(names.samples), header.entries, most)
        blocks = (each.T if is_turned else each for each in stored)
        values = _regrouped(blocks, len(names.features), parts, scratch)
        for part, each in zip(parts, values, strict=True):
            chunk = names.with_samples(np.arange(part.start, part.stop))
            chunk = hdf5.only_genes(
                replace(chunk, values=each, notes=list(names.notes)), feature_types
            )
            yield oriented(chunk, FEATURES_IN_ROWS, replace(options, orientation=None), path.name)


def chunks(path: Path, options: Reading, most: int, scratch: Path) -> Iterator[LabelledMatrix]:
    """Yield a file's matrix whole, or in parts if it has over `most` samples and can be split."""
    is_whole = True
    with blaming(path):
        read = {".h5ad": _of_h5ad, ".h5": _of_tenx, ".mtx": _of_mtx}.get(format_of(path))
        for chunk in read(path, options, most, scratch) if read else ():
            is_whole = False
            yield chunk
    if is_whole:
        yield read_file(path, options)
