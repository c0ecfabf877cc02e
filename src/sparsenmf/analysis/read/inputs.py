"""Turn whatever `analyze` is given into a matrix with names that shares no memory with it."""

import os
import re
import zipfile
from copy import deepcopy
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeGuard

import numpy as np
from scipy import sparse

from sparsenmf.analysis.read.hdf5 import layer_in_memory
from sparsenmf.analysis.read.mutation_lists import refuse_placeholders
from sparsenmf.analysis.read.registry import FEATURES_IN_ROWS, SAMPLES_IN_ROWS, oriented, read_file
from sparsenmf.analysis.read.sources import Given
from sparsenmf.analysis.read.text import spread
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data import storage
from sparsenmf.data.labelled import LabelledMatrix, numbered, some_of, unnamed
from sparsenmf.data.limits import require_memory, require_size
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import MatrixLike, Values, is_sparse

_TEXTS_TO_JUDGE_BY = 1000
_FILE_ENDING = re.compile(r"\.\w{1,6}$")


def from_images(images: np.ndarray) -> LabelledMatrix:
    """Turn an array of images × height × width into pixels × images."""
    count, *shape = images.shape
    require_size(shape[0] * shape[1], count)
    values = np.array(images.reshape(count, -1).T, float)
    matrix = LabelledMatrix(values, numbered("pixel", len(values)), numbered("image", count))
    matrix.image_shape = shape
    matrix.notes.append(
        f"The array was read as {count:,} images of {shape[0]} × {shape[1]} pixels."
    )
    return matrix


def _matrix(values: Values) -> LabelledMatrix:
    if values.ndim == 3 and values.dtype.kind in "biuf":
        return from_images(values)
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        raise InputError(
            f"it holds {values.dtype} of shape {values.shape}, not a matrix of numbers."
        )
    require_size(values.shape[0], values.shape[1], getattr(values, "nnz", None))
    return unnamed(values if is_sparse(values) else np.array(values, float))


def read_npy(path: Path, options: Reading) -> LabelledMatrix:
    """Read a matrix, or a stack of images, from an .npy file."""
    return _matrix(np.lib.format.open_memmap(path, mode="r"))


def read_npz(path: Path, options: Reading) -> LabelledMatrix:
    """Read one array of an .npz file, a sparse matrix, or a matrix that we stored."""
    if storage.format_of(path):
        return LabelledMatrix.load(path)
    with zipfile.ZipFile(path) as archive:
        require_memory(2 * sum(member.file_size for member in archive.infolist()), "reading it")
    with np.load(path, allow_pickle=False) as arrays:
        if {"format", "shape", "data"} <= set(arrays):
            values = sparse.load_npz(path)
            if hasattr(values, "check_format"):
                values.check_format()
            return _matrix(values)
        if options.layer not in arrays and (options.layer or len(arrays) != 1):
            raise InputError(f"set `layer` to one of its arrays: {some_of(list(arrays), 20)}.")
        return _matrix(arrays[options.layer or next(iter(arrays))])


class _HasCells(Protocol):
    """An AnnData, whose library is slow to import."""

    @property
    def obs_names(self) -> object:
        """The names of the cells."""


Data: TypeAlias = Given | MatrixLike | _HasCells


def _numbers(values: Any) -> Values:
    if is_sparse(values):
        return sparse.csc_array(values, copy=True)
    try:
        if np.iscomplexobj(values):
            raise TypeError("its values are complex")
        numbers: np.ndarray = np.array(np.ma.asarray(values, float).filled(np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"the data must be a path, an AnnData or a matrix: {error}.") from None
    if numbers.ndim != 2:
        raise InputError(f"the data must have 2 dimensions; it has {numbers.ndim}.")
    return numbers


def _are_texts(data: Any) -> bool:
    """Return whether the data is a sequence of which most are several words, and no file's name."""
    if not (isinstance(data, list | tuple) or getattr(data, "ndim", None) == 1) or is_sparse(data):
        return False
    cells = spread([each for each in data if isinstance(each, str)], _TEXTS_TO_JUDGE_BY)
    texts = (each for each in cells if len(each.split(None, 1)) > 1)
    count = sum(not (_FILE_ENDING.search(each) or os.path.lexists(each)) for each in texts)
    return count > len(cells) / 2


def _as_stored(data: Any, reading: Reading) -> LabelledMatrix:
    if _are_texts(data):
        from sparsenmf.analysis.read.frames import from_texts

        return from_texts(data, reading)
    if hasattr(data, "obs_names"):
        return layer_in_memory(data, reading).labelled()
    if hasattr(data, "columns"):
        from sparsenmf.analysis.read.frames import from_frame

        return from_frame(data, reading)
    if isinstance(data, np.ndarray) and data.ndim == 3:
        return from_images(data)
    return unnamed(_numbers(data))


def are_paths(data: object) -> TypeGuard[Given]:
    """Return whether the data is a path, or a list of paths."""
    listed = data if isinstance(data, list | tuple) else [data]
    return all(isinstance(each, str | os.PathLike) for each in listed) and not _are_texts(data)


def read(data: Data, reading: Reading) -> LabelledMatrix:
    """Read a file, or copy an object in memory, as features × samples with names."""
    if isinstance(data, str | os.PathLike):
        matrix = read_file(data, reading)
        refuse_placeholders(matrix)
        return matrix
    if isinstance(data, LabelledMatrix):
        matrix = deepcopy(data)
        return matrix.transposed() if reading.orientation == SAMPLES_IN_ROWS else matrix
    source = f"the {type(data).__name__}"
    try:
        matrix = _as_stored(data, reading)
        refuse_placeholders(matrix)
        usual = SAMPLES_IN_ROWS if hasattr(data, "obs_names") else FEATURES_IN_ROWS
        return oriented(matrix, usual, reading, source)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
