"""Read a reference, which is a labelled W that the user brings."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeGuard

import pandas as pd

from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.read import channels, inputs
from sparsenmf.analysis.read.fingerprints import content_digest
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.analysis.steps import cleaning
from sparsenmf.data import matrices, storage
from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.errors import InputError

Reference: TypeAlias = PathLike | pd.DataFrame


def is_model(source: Reference) -> TypeGuard[PathLike]:
    """Return whether a reference is a saved model."""
    return isinstance(source, str | os.PathLike) and storage.format_of(source) == Model.FORMAT


def read_reference(source: Reference) -> LabelledMatrix:
    """Read a table or a saved model as features × components, with columns that sum to 1."""
    if is_model(source):
        model = Model.load(source)
        return LabelledMatrix(model.W, model.features, model.names, model.feature_columns)
    matrix = inputs.read(source, Reading())
    if channels.mutation_class(matrix.samples):
        matrix = matrix.transposed()
    try:
        matrix = cleaning.without_gaps(cleaning.unique_ids(matrix, None), None, None)
        W = matrices.dense(cleaning.without_negatives(matrix, None).values)
    except InputError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{cause}\nA reference needs unique names and whole, non-negative columns."
        ) from None
    return replace(matrix, values=W * matrices.reciprocal(W.sum(axis=0)))


def file_name(source: Reference) -> str | None:
    """Return a reference's file name without its folders, or None for a table in memory."""
    return Path(source).name if isinstance(source, str | os.PathLike) else None


def digest(source: Reference) -> str:
    """Return the SHA-256 of a reference's file, or of a table's text."""
    if isinstance(source, str | os.PathLike):
        return content_digest(Path(source))
    return hashlib.sha256(pd.DataFrame(source).to_csv().encode()).hexdigest()
