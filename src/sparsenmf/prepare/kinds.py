"""What kind of data a matrix holds, which decides how its answer is shown."""

from typing import Literal

import numpy as np

from sparsenmf.errors import InputError
from sparsenmf.prepare.prepared import Prepared
from sparsenmf.signatures import channels

Kind = Literal["genes", "topics", "signatures", "spectra", "images"]
_SHORTEST_SPECTRUM = 10


def axis_of(features: list[str]) -> np.ndarray | None:
    """Return the ids as numbers, if they are in order.

    Sorted gene ids rise by uneven whole steps.
    """
    try:
        axis = np.array([name.replace(",", ".") for name in features], float)
    except ValueError:
        return None
    steps = np.diff(axis)
    if len(axis) < _SHORTEST_SPECTRUM or not ((steps > 0).all() or (steps < 0).all()):
        return None
    is_even = np.quantile(abs(steps), 0.9) <= 2 * np.median(abs(steps))
    return axis if is_even or (axis % 1).any() else None


def image_shape_of(data: Prepared, given: list[int] | None) -> tuple[int, int] | None:
    """Return the height and width of the samples if they are images, and check them."""
    shape = given or data.image_shape
    if not shape:
        return None
    pixels = len(data.statistics["kept"])
    if shape[0] * shape[1] != pixels:
        raise InputError(
            f"`image_shape: {shape}` has {shape[0] * shape[1]:,} pixels, but {data.source} has "
            f"{pixels:,} features. Give the height and the width."
        )
    return shape[0], shape[1]


def kind_of(data: Prepared, image_shape: tuple[int, int] | None) -> Kind:
    """Return the kind of data. Anything that is not known to be another kind counts as genes."""
    if image_shape:
        return "images"
    if data.are_words or data.steps["tfidf"] or data.steps["absent"] == "zero":
        return "topics"
    if channels.mutation_class(data.features) or data.reading.get("expect") == "mutations":
        return "signatures"
    are_genes = data.reading.get("expect") in ("counts", "logarithms")
    return "genes" if are_genes or axis_of(data.features) is None else "spectra"
