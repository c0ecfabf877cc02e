"""Read a reference, which is a labelled W that the user brings, and align it with the data."""

import os
from typing import TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.data import inputs, margins, storage
from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.labelled import some_of
from sparsenmf.errors import InputError
from sparsenmf.model.saved_model import Model
from sparsenmf.prepare import cleaning
from sparsenmf.settings.stages import Reading
from sparsenmf.signatures import channels

Reference: TypeAlias = PathLike | pd.DataFrame


def is_model(source: Reference) -> TypeGuard[PathLike]:
    """Return whether a reference is a saved model."""
    return isinstance(source, str | os.PathLike) and storage.format_of(source) == Model.FORMAT


def read_reference(source: Reference) -> pd.DataFrame:
    """Read a table or a saved model as features × components, with columns that sum to 1."""
    if is_model(source):
        model = Model.load(source)
        return pd.DataFrame(model.W, model.features, model.names)
    matrix = inputs.read(source, Reading())
    if channels.mutation_class(matrix.samples):
        matrix = matrix.transposed()
    try:
        matrix = cleaning.without_gaps(cleaning.unique_ids(matrix, None), None, None)
        W = margins.dense(cleaning.without_negatives(matrix, None).values)
    except InputError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{cause}\nA reference needs unique names and whole, non-negative columns."
        ) from None
    return pd.DataFrame(W * margins.reciprocal(W.sum(axis=0)), matrix.features, matrix.samples)


def aligned(
    reference: pd.DataFrame, features: list[str], source: Reference
) -> tuple[ndarray, pd.DataFrame]:
    """Return the places of the features that the reference has, and its rows for them."""
    name = str(source) if isinstance(source, str | os.PathLike) else "The reference"
    ours = channels.mutation_class(features)
    theirs = channels.mutation_class(list(reference.index))
    if ours != theirs:
        classes = [each or "no mutation channels" for each in (theirs, ours)]
        raise InputError(
            f"{name}: it is of {classes[0]} ({some_of(list(reference.index), 2)}), but the data is "
            f"of {classes[1]} ({some_of(features, 2)}). Give a reference of the data's kind."
        )
    places = pd.Index(channels.standard(list(reference.index))).get_indexer(
        channels.standard(features)
    )
    shared = np.flatnonzero(places >= 0)
    if not len(shared):
        raise InputError(
            f"{name}: none of its features ({some_of(list(reference.index), 3)}) is in the data "
            f"({some_of(features, 3)}). It needs features in rows, under the same ids."
        )
    return shared, reference.iloc[places[shared]]
