"""Read a matrix from a user's files, without preparing it."""

from typing import Unpack

from sparsenmf.analysis.read.sources import Given
from sparsenmf.analysis.settings.config import checked_settings
from sparsenmf.analysis.settings.nouns import NOUNS
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.analysis.settings.typed_keys import ReadingKeys
from sparsenmf.analysis.shards.study import whole_matrix
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.errors import unknown


def read_matrix(path: Given, **options: Unpack[ReadingKeys]) -> LabelledMatrix:
    """Read a matrix from a table, a workbook, GCT, RES, Matrix Market, 10x, h5ad, NumPy or texts.

    Parameters
    ----------
    path : str, path or list of paths
        Several files, a pattern or a folder of counts are joined, as by `analyze`.
    **options
        The reading keys, from `orientation` to `kind` in `help(sparsenmf.analyze)`.

    Returns
    -------
    LabelledMatrix
        `values` of shape (features, samples), and the names `features` and `samples`. Values come
        as they are in the file: missing ones as NaN, negative ones unchanged.

    Raises
    ------
    InputError
        If the file is damaged or ambiguous.
    """
    for name in options.keys() - vars(Reading()):
        raise unknown("reading option", name, vars(Reading()))
    settings = checked_settings(options)
    matrix = whole_matrix(path, settings.reading, settings.steps, settings.is_checked)
    matrix.notes = list(map(NOUNS["plain"].filled, matrix.notes))
    matrix.warnings = list(map(NOUNS["plain"].filled, matrix.warnings))
    return matrix
