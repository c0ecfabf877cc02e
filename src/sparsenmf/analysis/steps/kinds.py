"""What kind of data a matrix holds, which decides how its answer is shown."""

from typing import Literal

import numpy as np

from sparsenmf.analysis.read import channels
from sparsenmf.analysis.read.cells import AXES, IDS
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.errors import InputError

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
    shape = given or data.names.image_shape
    if not shape:
        return None
    pixels = len(data.preparation.statistics["kept"])
    if shape[0] * shape[1] != pixels:
        raise InputError(
            f"`image_shape: {shape}` has {shape[0] * shape[1]:,} pixels, but {data.names.source} "
            f"has {pixels:,} features. Give the height and the width."
        )
    return shape[0], shape[1]


def _look_like_spectra(data: Prepared) -> bool:
    """Return whether the ids are an axis, and not the numbers of probes or of rows."""
    axis = axis_of(data.features)
    if axis is None or (axis % 1).any() or AXES.fullmatch(data.names.corner):
        return axis is not None
    return axis.min() > 1 and not (data.names.corner and IDS.fullmatch(data.names.corner))


def kind_of(data: Prepared, image_shape: tuple[int, int] | None) -> Kind:
    """Return the kind that the preset or `kind` declares, or else the one that the ids show."""
    if image_shape:
        return "images"
    if declared := data.origin.reading.get("kind"):
        return declared
    if data.names.are_words or data.preparation.steps.tfidf:
        return "topics"
    if channels.mutation_class(data.features):
        return "signatures"
    return "spectra" if _look_like_spectra(data) else "genes"
