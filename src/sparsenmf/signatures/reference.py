"""Read a reference, which is a labelled W that the user brings, and align it with the data."""

import os
from dataclasses import replace
from typing import TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.data import feature_names, inputs, margins, storage
from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.labelled import LabelledMatrix, some_of
from sparsenmf.errors import InputError
from sparsenmf.model.saved_model import Model
from sparsenmf.prepare import cleaning
from sparsenmf.settings.stages import Reading
from sparsenmf.signatures import channels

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
        W = margins.dense(cleaning.without_negatives(matrix, None).values)
    except InputError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{cause}\nA reference needs unique names and whole, non-negative columns."
        ) from None
    return replace(matrix, values=W * margins.reciprocal(W.sum(axis=0)))


def aligned(
    reference: LabelledMatrix, data: feature_names.Named, source: Reference
) -> tuple[ndarray, pd.DataFrame, str]:
    """Return the places of the features that the reference has, its rows for them, and a note."""
    name = str(source) if isinstance(source, str | os.PathLike) else "The reference"
    ours = channels.mutation_class(data.features)
    theirs = channels.mutation_class(reference.features)
    if ours != theirs:
        classes = [each or "no mutation channels" for each in (theirs, ours)]
        raise InputError(
            f"{name}: it is of {classes[0]} ({some_of(reference.features, 2)}), but the data is "
            f"of {classes[1]} ({some_of(data.features, 2)}). Give a reference of the data's kind."
        )
    match = feature_names.match(data, reference)
    if not match.count:
        raise InputError(
            f"{name}: none of its features ({some_of(reference.features, 3)}) is in the data "
            f"({some_of(data.features, 3)}). It needs features in rows, under ids or symbols that "
            "the data has."
        )
    places = match.places
    shared = np.flatnonzero(places >= 0)
    table = pd.DataFrame(reference.values, reference.features, reference.samples)
    note = f"The reference has {len(shared):,} of the {len(places):,} features, by {match.by}."
    return shared, table.iloc[places[shared]], note
