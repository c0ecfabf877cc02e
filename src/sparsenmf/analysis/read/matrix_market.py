"""Matrix Market files, with the names that lie beside them: 10x's, kallisto's or Greene's."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np
from scipy import sparse
from scipy.io import mmread

from sparsenmf.analysis.read.hdf5 import only_genes
from sparsenmf.analysis.read.sources import companions, matrices_in
from sparsenmf.analysis.read.text import read_names, streamed
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import LabelledMatrix, some_of, unnamed
from sparsenmf.data.limits import require_limits, require_size
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values

_BANNER = re.compile(r"\ufeff?\s*%+\s*MatrixMarket(.*)", re.IGNORECASE)
_FIELDS = ("real", "integer", "unsigned-integer", "pattern", "double")
_HEADING = re.compile(r'"?#?([ _.]?(ensembl|gene|feature|cell|barcode|symbol|name|id)s?)+"?', re.I)
_BLOCK_CHARACTERS = 1 << 25
# SciPy reads "1,5" as 1, and the place "1.0" as a place and a value.
_FOREIGN = re.compile(rb"[^0-9.eE+\- \t\n]|[eE](?![+-]?\d)|(?<=[\d.])[+-]|\.\d*\.")
_BROKEN_PLACE = re.compile(rb"^[ \t]*(?:\d+[ \t]+)?\d*[.eE]", re.MULTILINE)


@dataclass(frozen=True)
class Header:
    """What a Matrix Market file declares, and the number of lines that this takes."""

    form: str
    field: str
    symmetry: str
    shape: tuple[int, int]
    entries: int | None
    lines: int


def has_banner(path: Path) -> bool:
    """Return whether a file starts with Matrix Market's first line."""
    with streamed(path) as text:
        return bool(_BANNER.match(text.read(200)))


def read_header(text: IO[str]) -> Header:
    """Read and check the lines before the first entry."""
    banner = "matrix coordinate real general"
    lines = 0
    sizes: list[str] = []
    for lines, line in enumerate(iter(text.readline, ""), start=1):  # noqa: B007
        if match := _BANNER.match(line):
            banner = match.group(1)
        elif (sizes := line.lstrip("\ufeff").split()) and not sizes[0].startswith("%"):
            break
    _, form, field, symmetry, *_ = [*banner.lower().split(), "", "", "", ""]
    if len(sizes) != (2 if form == "array" else 3) or not "".join(sizes).isdecimal():
        raise InputError("its first line after the comments must be: rows, columns, entries.")
    if field not in _FIELDS:
        raise InputError(f'its values are "{field}", and NMF needs real numbers.')
    rows, columns, *count = map(int, sizes)
    if not rows or not columns or (symmetry != "general" and rows != columns):
        raise InputError(f"it declares a {symmetry} matrix of {rows} × {columns}. Export it again.")
    require_limits(rows, columns, count[0] if count else rows * columns)
    field = "pattern" if field == "pattern" else "real"
    return Header(form, field, symmetry, (rows, columns), count[0] if count else None, lines)


def _checked_count(body: bytes, header: Header, first_line: int) -> int:
    """Check whole lines of the file, and return the number of their entries."""

    def refusal(place: int, cause: str) -> InputError:
        line = first_line + body.count(b"\n", 0, place)
        return InputError(f"line {line} {cause}")

    if body.translate(None, b"0123456789 \t\n"):
        if found := _FOREIGN.search(body):
            raise refusal(found.start(), "holds more than plain numbers with decimal points.")
        if header.entries is not None and (found := _BROKEN_PLACE.search(body)):
            raise refusal(found.start(), "has a row or column number that is not written whole.")
    is_filled = np.frombuffer(b" " + body, np.uint8) > ord(" ")
    numbers = int(np.count_nonzero(is_filled[1:] > is_filled[:-1]))
    each = 1 if header.entries is None else 2 if header.field == "pattern" else 3
    if numbers != each * body.count(b"\n"):
        for line in re.finditer(rb"[^\n]+", body):
            if len(line.group().split()) not in (0, each):
                raise refusal(line.start(), f"does not hold {each} numbers. It may be cut off.")
    return numbers // each


def blocks(text: IO[str], header: Header) -> Iterator[Values]:
    """Yield the entries, some megabytes at a time, each in a matrix of the whole shape."""
    line = header.lines + 1
    seen = 0
    size = -1 if header.entries is None else _BLOCK_CHARACTERS
    while block := text.read(size) + text.readline():
        body = block.rstrip("\0\x1a\n").encode() + b"\n"
        count = _checked_count(body, header, line)
        if header.entries is None and count < header.shape[0] * header.shape[1] // 2:
            raise InputError("it has fewer entries than its header declares. It may be cut off.")
        sizes = " ".join(
            map(str, header.shape if header.entries is None else (*header.shape, count))
        )
        head = f"%%MatrixMarket matrix {header.form} {header.field} {header.symmetry}\n{sizes}\n"
        yield mmread(io.BytesIO(head.encode() + body))
        line += block.count("\n")
        seen += count
    if seen != header.entries and (header.entries is not None or not seen):
        raise InputError(
            f"it has {seen:,} entries, which is not what its header declares. It may be truncated."
        )


def read_values(path: Path, encoding: str | None = None) -> Values:
    """Read all the values of a Matrix Market file."""
    with streamed(path, encoding) as text:
        header = read_header(text)
        require_size(*header.shape, header.entries)
        parts = list(blocks(text, header))
    if len(parts) < 2:
        return parts[0] if parts else sparse.coo_array(header.shape)
    data, rows, columns = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("data", "row", "col")
    )
    return sparse.coo_array((data, (rows, columns)), header.shape)


def check_names(names: list[str], count: int, path: Path) -> list[str]:
    """Return the names, or refuse them if they are not as many as the matrix needs."""
    if len(names) != count:
        raise InputError(f"{path.name} has {len(names):,} names, but the matrix has {count:,}.")
    return names


def _read_classes(path: Path, count: int) -> list[str]:
    """Read Greene's .classes: the names in a comment, then each document's number and class."""
    lines = read_names(path)
    names = next(line for line in lines if line.startswith("%Clusters")).split()[2].split(",")
    classes = dict(line.split() for line in lines if not line.startswith("%"))
    check_names(list(classes), count, path)
    return [names[int(classes[str(document)])] for document in range(count)]


def _with_terms(matrix: LabelledMatrix, beside: dict[str, Path]) -> LabelledMatrix:
    if terms := beside.get("terms"):
        matrix.features = check_names(read_names(terms), len(matrix.features), terms)
    if docs := beside.get("docs"):
        matrix.samples = check_names(read_names(docs), len(matrix.samples), docs)
    if classes := beside.get("classes"):
        matrix.sample_columns["label"] = _read_classes(classes, len(matrix.samples))
    return matrix


def _without_header(lines: list[str], shape: tuple[int, int]) -> list[str]:
    is_headed = len(lines) - 1 in shape and _HEADING.fullmatch(lines[0].partition("\t")[0])
    return lines[1:] if is_headed else lines


def _genes(
    shape: tuple[int, int], path: Path, beside: dict[str, Path]
) -> tuple[LabelledMatrix, list[str], bool]:
    """Read the genes and barcodes. Their counts show which way the matrix lies."""
    lines = _without_header(read_names(beside["genes"]), shape)
    barcodes = _without_header(read_names(beside["barcodes"]), shape)
    sides = (len(lines), len(barcodes))
    is_turned = shape == sides[::-1] and (sides[0] != sides[1] or "cells_x_" in path.name)
    genes, cells = shape[::-1] if is_turned else shape
    check_names(lines, genes, beside["genes"])
    check_names(barcodes, cells, beside["barcodes"])
    ids, symbols, feature_types = (
        [[*line.split("\t"), "", ""][p] for line in lines] for p in range(3)
    )
    if names := beside.get("symbols"):
        symbols = check_names(read_names(names), len(ids), names)
    matrix = LabelledMatrix(sparse.csc_array(sides), ids, barcodes, {"symbol": symbols})
    return matrix, feature_types, is_turned


def names_beside(path: Path, shape: tuple[int, int]) -> tuple[LabelledMatrix, list[str], bool]:
    """Return an empty matrix with the names, the features' types, and whether it is turned."""
    beside = companions(path)
    if "genes" in beside and "barcodes" in beside:
        found = _genes(shape, path, beside)
    else:
        beside = {role: beside[role] for role in ("terms", "docs", "classes") if role in beside}
        found = _with_terms(unnamed(sparse.csc_array(shape)), beside), [], False
    if beside:
        files = some_of([each.name for each in beside.values()])
        found[0].notes.append(f"The names come from {files}.")
    return found


def matrix_file(path: Path) -> Path:
    """Return the Matrix Market file that a path names, or that a folder holds."""
    if not path.is_dir():
        return path
    found = matrices_in(path)
    if len(found) > 1:
        names = some_of([each.relative_to(path).as_posix() for each in found])
        raise InputError(f"it holds several matrices: {names}. Name one, or give a pattern.")
    beside = companions(found[0])
    if not {"genes", "barcodes"} <= set(beside) and "terms" not in beside:
        raise InputError(
            "a 10x folder needs matrix.mtx, barcodes.tsv, and features.tsv or genes.tsv."
        )
    return found[0]


def read_matrix_market(path: Path, options: Reading) -> LabelledMatrix:
    """Read a Matrix Market file or a 10x folder, with the names that lie beside it."""
    path = matrix_file(path)
    values = read_values(path, options.encoding)
    names, feature_types, is_turned = names_beside(path, values.shape)
    values = values.T if is_turned else values
    return only_genes(
        replace(names, values=sparse.csc_array(values) if feature_types else values), feature_types
    )
