"""Read NumPy's and SciPy's files, and the matrices that the workflow stored."""

import zipfile
from pathlib import Path

import numpy as np
from scipy import sparse

from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data import storage
from sparsenmf.data.labelled import LabelledMatrix, numbered, some_of, unnamed
from sparsenmf.data.limits import require_memory, require_size
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse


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
