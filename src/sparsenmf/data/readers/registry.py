"""Pick a file's reader, and bring what it returns to one form."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Unpack

import numpy as np
from scipy import sparse

from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.fingerprints import ending, matrices_in
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.errors import InputError, unknown
from sparsenmf.settings.keys import pick
from sparsenmf.settings.stages import Reading
from sparsenmf.settings.typed_keys import ReadingKeys
from sparsenmf.solvers.arrays import Values, is_sparse

FEATURES_IN_ROWS, SAMPLES_IN_ROWS = "features_in_rows", "samples_in_rows"

# Any other file is read as delimited text.
READERS = {
    ".gct": "sparsenmf.data.readers.genepattern:read_gct",
    ".res": "sparsenmf.data.readers.genepattern:read_res",
    ".mtx": "sparsenmf.data.readers.named_mtx:read_matrix_market",
    ".xlsx": "sparsenmf.data.readers.table:read_table",
    ".h5": "sparsenmf.data.readers.tenx:read_tenx_hdf5",
    ".h5ad": "sparsenmf.data.readers.hdf5:read_h5ad",
    ".npy": "sparsenmf.data.readers.arrays:read_npy",
    ".npz": "sparsenmf.data.readers.arrays:read_npz",
    "text folder": "sparsenmf.data.readers.documents:read_documents",
    "table of texts": "sparsenmf.data.readers.documents:read_table_of_texts",
    ".jsonl": "sparsenmf.data.readers.documents:read_json_lines",
    ".ndjson": "sparsenmf.data.readers.documents:read_json_lines",
    "table": "sparsenmf.data.readers.table:read_table",
}


def format_of(path: Path) -> str:
    """Return a file's or folder's format, as a key of `READERS`."""
    if path.is_dir():
        return ".mtx" if matrices_in(path) else "text folder"
    if ending(path) in READERS:
        return ending(path)
    from sparsenmf.data.readers.matrix_market import has_banner

    return ".mtx" if has_banner(path) else "table"


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Name the file in an error. Libraries raise all kinds of exception on a damaged file."""
    if not Path(path).exists():
        raise InputError(f"{path}: there is no such file or folder.")
    try:
        yield
    except ValueError as error:
        message = str(error)
        raise InputError(
            message if message.startswith(str(path)) else f"{path}: {message}"
        ) from None
    except ImportError:
        raise
    except Exception as error:
        raise InputError(
            f"{path}: it cannot be read ({type(error).__name__}: {error}). "
            "Check that it is whole, and that its name ends as its format's should."
        ) from error


def _as_floats(values: Values) -> Values:
    if not is_sparse(values):
        return np.ascontiguousarray(values, float)
    values = sparse.csc_array(values, dtype=float)
    values.sum_duplicates()
    values.eliminate_zeros()
    if max(values.nnz, *values.shape) < 2**31:
        values.indices, values.indptr = (
            a.astype(np.int32, copy=False) for a in (values.indices, values.indptr)
        )
    return values


def oriented(matrix: LabelledMatrix, orientation: str, source: str) -> LabelledMatrix:
    """Turn a matrix as it was stored into features × samples, in double precision."""
    if orientation == SAMPLES_IN_ROWS:
        matrix = matrix.transposed()
    matrix.values = _as_floats(matrix.values)
    m, n = matrix.values.shape
    if (m, n) != (len(matrix.features), len(matrix.samples)) or not m * n:
        raise InputError(f"its {m} × {n} matrix is empty, or does not match its names.")
    matrix.source = matrix.source or source
    shape = f"Read {m:,} features × {n:,} samples from {source} (`orientation: {orientation}`)."
    matrix.notes = [shape, *matrix.notes]
    return matrix


def read_matrix(path: PathLike, **options: Unpack[ReadingKeys]) -> LabelledMatrix:
    """Read a matrix from a table, a workbook, GCT, RES, Matrix Market, 10x, h5ad, NumPy or texts.

    Parameters
    ----------
    path : str or path
    **options
        The reading keys, from `orientation` to `expect` in `help(sparsenmf.analyze)`.

    Returns
    -------
    LabelledMatrix
        `values` of shape (features, samples), and the names `features` and `samples`. Values come
        as they are in the file: missing ones as NaN, negative ones unchanged.

    Raises
    ------
    InputError
        If the file is damaged or ambiguous.
    """
    known = [field.name for field in fields(Reading)]
    for name in options.keys() - known:
        raise unknown("reading option", name, known)
    chosen = pick(Reading, options)
    path = Path(path)
    if chosen.orientation not in (None, FEATURES_IN_ROWS, SAMPLES_IN_ROWS):
        raise unknown("orientation", chosen.orientation, [FEATURES_IN_ROWS, SAMPLES_IN_ROWS])
    if chosen.decimal not in (None, ".", ","):
        raise unknown("decimal mark", chosen.decimal, ["'.'", "','"])
    with blaming(path):
        if (path / "abundance.tsv").is_file():  # kallisto's folder
            path /= "abundance.tsv"
        form = format_of(path)
        if chosen.text_column and form in ("table", ".xlsx"):
            form = "table of texts"
        module, _, function = READERS[form].partition(":")
        matrix = getattr(import_module(module), function)(path, chosen)
        usual = SAMPLES_IN_ROWS if form == ".h5ad" else FEATURES_IN_ROWS
        orientation = usual if matrix.are_words else chosen.orientation or usual
        return oriented(matrix, orientation, path.name)
