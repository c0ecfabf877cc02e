"""Features chosen by name: `include_features`, `exclude_features` and `stop_words`."""

import os
import re
import unicodedata
from fnmatch import translate
from pathlib import Path

import numpy as np

from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.labelled import LabelledMatrix, display_names
from sparsenmf.data.readers.registry import blaming
from sparsenmf.data.readers.text import read_names


def listed(choice: list[str] | PathLike) -> list[str]:
    """Return a list as it is, or read one from a file that has an entry on each line."""
    if not isinstance(choice, str | os.PathLike):
        return choice
    with blaming(choice):
        return read_names(Path(choice))


def stop_words(choice: list[str] | str) -> list[str]:
    """Return the stop words in lower case, from "english", a list or a file."""
    if choice != "english":
        return [unicodedata.normalize("NFKC", word).lower() for word in listed(choice)]
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return sorted(ENGLISH_STOP_WORDS)


def matching(matrix: LabelledMatrix, entries: list[str]) -> tuple[np.ndarray, list[str]]:
    """Return a mask of the features that an entry matches, and the entries that match none.

    An entry is first taken as a name, since some have brackets: A[C>A]A.
    """
    symbols = display_names(matrix.features, matrix.feature_columns)
    known = {*matrix.features, *symbols}
    found = known.intersection(entries)
    unused = []
    for entry in (entry for entry in entries if entry not in known):
        is_pattern = bool(set("*?[") & set(entry))
        fitting = list(filter(re.compile(translate(entry)).match, known)) if is_pattern else []
        found.update(fitting)
        if not fitting:
            unused.append(entry)
    names = zip(matrix.features, symbols, strict=True)
    return np.array([name in found or symbol in found for name, symbol in names]), unused
