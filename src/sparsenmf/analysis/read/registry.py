"""Pick a file's or a folder's reader, and bring what it returns to one form."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import numpy as np
from scipy import sparse

from sparsenmf.analysis.read import feature_names, sources
from sparsenmf.analysis.read.mutation_lists import refuse_vcf
from sparsenmf.analysis.read.sources import ending, matrices_in
from sparsenmf.analysis.read.text import streamed
from sparsenmf.analysis.read.tool_tables import without_summaries
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.atomic_files import PathLike, require_present
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse

_START_CHARACTERS = 1 << 18
_ENDS_IN_A_NUMBER = re.compile(r"[\t,;][-+]?\.?\d[\d.eE+-]*[\s,;]*$")
FEATURES_IN_ROWS, SAMPLES_IN_ROWS = "features_in_rows", "samples_in_rows"
_PROSE_CHARACTERS = 1 << 16
_WORD_AND_SPACE = re.compile(r"[^\W\d]{2}[,.]? ")

# Any other file is read as delimited text.
READERS = {
    ".gct": "sparsenmf.analysis.read.genepattern:read_gct",
    ".res": "sparsenmf.analysis.read.genepattern:read_res",
    ".mtx": "sparsenmf.analysis.read.matrix_market:read_matrix_market",
    ".xlsx": "sparsenmf.analysis.read.table:read_table",
    ".h5": "sparsenmf.analysis.read.hdf5:read_tenx_hdf5",
    ".h5ad": "sparsenmf.analysis.read.hdf5:read_h5ad",
    ".npy": "sparsenmf.analysis.read.inputs:read_npy",
    ".npz": "sparsenmf.analysis.read.inputs:read_npz",
    "text folder": "sparsenmf.analysis.read.documents:read_documents",
    "table of texts": "sparsenmf.analysis.read.documents:read_table_of_texts",
    "lines": "sparsenmf.analysis.read.documents:read_lines",
    ".jsonl": "sparsenmf.analysis.read.documents:read_json_lines",
    ".ndjson": "sparsenmf.analysis.read.documents:read_json_lines",
    "table": "sparsenmf.analysis.read.table:read_table",
}


def visible_files(folder: Path) -> list[Path]:
    """Return a folder's files. A broken link may stand for a whole class, and is refused."""
    files = sources.files_in(folder)
    for path in (each for each in files if not each.exists()):
        raise InputError(f"{path} is a link to nothing. Mend it, or remove it.")
    return [path for path in files if path.is_file()]


def _is_table_of_numbers(path: Path, reading: Reading) -> bool:
    if path.suffix == ".summary":  # featureCounts' account of the reads
        return False
    with streamed(path, reading.encoding) as text:
        lines = text.readlines(_START_CHARACTERS)
    _, *rows = [line for line in lines if line.strip() and not line.startswith("#")] or [""]
    numeric = [row for row in rows if _ENDS_IN_A_NUMBER.search(row[-60:])]
    return len(numeric) > max(1, 0.9 * len(rows))


def tables_in(folder: Path, reading: Reading) -> list[Path]:
    """Return a folder's files of counts. A folder of Matrix Market, or of texts, has none."""
    files = visible_files(folder)
    if matrices_in(folder):
        return []
    known = [each for each in files if sources.holds_samples(each) and each.name != "abundance.h5"]
    if known or reading.kind == "topics":
        return known
    tables = [each for each in files if _is_table_of_numbers(each, reading)]
    return tables if reading.rules_out_texts or len(tables) >= len(files) / 4 else []


def format_of(path: Path) -> str:
    """Return a file's or folder's format, as a key of `READERS`."""
    if path.is_dir():
        return ".mtx" if matrices_in(path) else "text folder"
    if ending(path) in READERS:
        return ending(path)
    from sparsenmf.analysis.read.matrix_market import has_banner

    return ".mtx" if has_banner(path) else "table"


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Name the file in an error. Libraries raise all kinds of exception on a damaged file."""
    require_present(path)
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


def oriented(matrix: LabelledMatrix, usual: str, options: Reading, source: str) -> LabelledMatrix:
    """Turn a matrix as it was stored into features × samples. Every reader's passes through here.

    `usual` is the format's orientation.
    """
    orientation = usual if matrix.are_words else options.orientation or usual
    if orientation == SAMPLES_IN_ROWS:
        matrix = matrix.transposed()
    matrix.values = _as_floats(matrix.values)
    m, n = matrix.values.shape
    if (m, n) != (len(matrix.features), len(matrix.samples)) or not m * n:
        raise InputError(f"its {m} × {n} matrix is empty, or does not match its names.")
    if matrix.are_words and options.rules_out_texts:
        raise InputError(
            f"it holds texts, but the preset or `kind` says {options.kind}. For texts, use "
            "`preset: text`. For tables of counts, name the files or give a pattern."
        )
    matrix = without_summaries(matrix)
    if not options.id_column and feature_names.blank_places(matrix.features):
        matrix = feature_names.keyed_by_ids(matrix)
    matrix.source = matrix.source or source
    size = f"{SLOT.counted(len(matrix.features), 'feature')} and {SLOT.counted(n, 'sample')}"
    note = f"We read {size} from {source} (`orientation: {orientation}`)."
    matrix.notes = [note, *matrix.notes]
    return matrix


def _reader_of(form: str, options: Reading) -> Callable[[Path, Reading], LabelledMatrix]:
    if form == "table" and options.layout == "lines":
        form = "lines"
    elif form in ("table", ".xlsx") and options.text_column:
        form = "table of texts"
    module, _, function = READERS[form].partition(":")
    return getattr(import_module(module), function)


def _starts_with_prose(path: Path, options: Reading) -> bool:
    """Return whether the first lines are sentences, with no header above them."""
    with streamed(path) as text:
        lines = [line for line in text.readlines(_PROSE_CHARACTERS) if line.strip()]
    is_prose = [len(_WORD_AND_SPACE.findall(line)) > 2 and "\t" not in line for line in lines]
    has_header = not lines or options.text_column in re.split("[,;]", lines[0].strip())
    return not has_header and is_prose[0] and sum(is_prose) > len(lines) / 2


def read_file(path: PathLike, options: Reading) -> LabelledMatrix:
    """Read one file, or a folder that holds one matrix."""
    path = Path(path)
    with blaming(path):
        if path.is_dir() and len(tables := tables_in(path, options)) == 1:
            [path] = tables  # such as kallisto's folder for a sample, or the GDC's
        elif path.is_dir() and tables:
            raise InputError("it holds several files of counts. Name them, or give a pattern.")
        form = format_of(path)
        if form == "table":
            with streamed(path) as text:
                refuse_vcf(text.read(100))
        try:
            matrix = _reader_of(form, options)(path, options)
        except InputError:
            if form != "table" or options.layout or not _starts_with_prose(path, options):
                raise
            raise InputError(
                "it is no table, but seems to have a text on each line. Set `layout: lines`."
            ) from None
        usual = SAMPLES_IN_ROWS if form == ".h5ad" else FEATURES_IN_ROWS
        return oriented(matrix, usual, options, path.name)
