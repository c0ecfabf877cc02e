"""Rows and columns that only sum up the others."""

from functools import partial

import numpy as np

from sparsenmf.analysis.read.headings import MEANS, TOTALS
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.data.matrices import dense
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse

_FEWEST_UNNAMED = 6  # rows and columns: in a smaller table a sum can be chance
_equal_when_rounded = partial(np.allclose, rtol=1e-3, atol=0.051)


def _summing_rows(values: Values, names: list[str]) -> dict[int, str]:
    named = [p for p, name in enumerate(names) if TOTALS.fullmatch(name) or MEANS.fullmatch(name)]
    if len(names) - len(named) < 2:
        return {}
    whole = values.sum(axis=0) if is_sparse(values) else np.nansum(values, axis=0)
    without_named = whole - np.nansum(dense(values[named]), axis=0)
    found = {}
    for place in {0, len(names) - 1, *named}:
        [row] = dense(values[[place]])
        known = ~np.isnan(row)
        others = without_named if place in named else without_named - row
        if not row[known].any():
            continue
        if MEANS.fullmatch(names[place]):
            if _equal_when_rounded(others[known] / (len(names) - len(named)), row[known]):
                found[place] = "mean"
        elif place in named or names[place].lower() == "all":
            if _equal_when_rounded(others[known], row[known]):
                found[place] = "sum"
        elif min(values.shape) >= _FEWEST_UNNAMED and np.allclose(others, row, rtol=1e-9, atol=0):
            found[place] = "sum"
    return found


def _tops_all(values: np.ndarray, place: int) -> bool:
    return bool((values[place] >= np.nanmax(values, axis=0, initial=0)).all())


def without_totals(matrix: LabelledMatrix, is_strict: bool) -> LabelledMatrix:
    """Leave out the rows and columns that sum up the others.

    With `is_strict`, a column named as a total must be one. A row may be the term "total".
    """
    for _ in ("rows", "columns"):
        with np.errstate(all="ignore"):
            found = _summing_rows(matrix.values, matrix.features)
        for place, what in sorted(found.items()):
            name = matrix.features[place]
            matrix.notes.append(f'"{name}" is the {what} of the others, and was left out.')
        kept = ~np.isin(np.arange(len(matrix.features)), list(found))
        matrix = matrix.with_features(kept).transposed()
    for name in matrix.samples if is_strict else []:
        if TOTALS.fullmatch(name) or MEANS.fullmatch(name):
            raise InputError(
                f'the column "{name}" is named as a summary, but is not that of the others. Set '
                f'`annotations: ["{name}"]` to leave it out, or `annotations: []` to fit it.'
            )
    for place in {0, len(matrix.features) - 1}:
        name = matrix.features[place]
        if is_strict and TOTALS.fullmatch(name) and _tops_all(dense(matrix.values), place):
            raise InputError(
                f'the row "{name}" is named as a total, but is not the sum of the others. Delete '
                "it, or set `annotations: []` to fit it."
            )
    return matrix
