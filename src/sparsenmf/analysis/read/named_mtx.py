"""A Matrix Market file with the names that lie beside it: 10x's, kallisto's or Greene's."""

from dataclasses import replace
from pathlib import Path

from scipy import sparse

from sparsenmf.analysis.read.fingerprints import companions, matrices_in
from sparsenmf.analysis.read.matrix_market import read_values
from sparsenmf.analysis.read.tenx import only_genes
from sparsenmf.analysis.read.text import read_names
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import LabelledMatrix, some_of, unnamed
from sparsenmf.errors import InputError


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


def _genes(
    shape: tuple[int, int], path: Path, beside: dict[str, Path]
) -> tuple[LabelledMatrix, list[str], bool]:
    """Read the genes and barcodes. Their counts show which way the matrix lies."""
    lines = read_names(beside["genes"])
    barcodes = read_names(beside["barcodes"])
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
