"""Turn whatever `analyze` is given into a matrix with names that shares no memory with it."""

import os
from copy import deepcopy
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard

import numpy as np
from scipy import sparse

from sparsenmf.data.labelled import LabelledMatrix, as_text, some_of, unnamed
from sparsenmf.data.readers.arrays import from_images
from sparsenmf.data.readers.hdf5 import layer_in_memory
from sparsenmf.data.readers.registry import FEATURES_IN_ROWS, SAMPLES_IN_ROWS, oriented, read_matrix
from sparsenmf.data.sources import Given
from sparsenmf.errors import InputError
from sparsenmf.settings.stages import Reading
from sparsenmf.solvers.arrays import MatrixLike, Values, is_sparse

if TYPE_CHECKING:
    from pandas import DataFrame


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
        raise InputError(f"The data must be a path, an AnnData or a matrix: {error}.") from None
    if numbers.ndim != 2:
        raise InputError(f"The data must have 2 dimensions; it has {numbers.ndim}.")
    return numbers


def _from_frame(frame: "DataFrame", annotations: list[str] | None) -> LabelledMatrix:
    listed = frame.columns.astype(str).isin(annotations or [])
    numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], bool) & ~listed
    numbers = frame.loc[:, numeric]
    if numeric.any() and all(getattr(dtype, "fill_value", None) == 0 for dtype in numbers.dtypes):
        values = numbers.sparse.to_coo()
    else:
        values = numbers.to_numpy(float, na_value=np.nan, copy=True)
    matrix = LabelledMatrix(values, list(map(str, frame.index)), list(map(str, numbers.columns)))
    matrix.corner = str(frame.index.name or "")
    if not numeric.all():
        matrix.feature_columns = as_text(frame.loc[:, ~numeric])
        matrix.notes.append(f"Kept apart as annotations: {some_of(list(matrix.feature_columns))}.")
    return matrix


def are_paths(data: object) -> TypeGuard[Given]:
    """Return whether the data is a path, or a list of paths."""
    listed = data if isinstance(data, list | tuple) else [data]
    return all(isinstance(each, str | os.PathLike) for each in listed)


def read(data: Data, reading: Reading) -> LabelledMatrix:
    """Read a file, or copy an object in memory, as features × samples with names."""
    if isinstance(data, str | os.PathLike):
        return read_matrix(data, **vars(reading))
    if isinstance(data, LabelledMatrix):
        matrix = deepcopy(data)
        return matrix.transposed() if reading.orientation == SAMPLES_IN_ROWS else matrix
    usual = FEATURES_IN_ROWS
    if hasattr(data, "obs_names"):
        try:
            matrix = layer_in_memory(data, reading).labelled()
        except InputError as error:
            raise InputError(f"the AnnData: {error}") from None
        usual = SAMPLES_IN_ROWS
    elif hasattr(data, "columns") and reading.text_column:
        from sparsenmf.data.readers.documents import from_columns

        frame: DataFrame = data
        ids = {} if frame.index.dtype.kind == "i" else {"index": list(map(str, frame.index))}
        matrix = from_columns(ids | as_text(data), reading)
    elif isinstance(data, np.ndarray) and data.ndim == 3:
        matrix = from_images(data)
    elif hasattr(data, "columns"):
        matrix = _from_frame(data, reading.annotations)
    else:
        matrix = unnamed(_numbers(data))
    source = f"the {type(data).__name__}"
    try:
        return oriented(matrix, reading.orientation or usual, source)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
