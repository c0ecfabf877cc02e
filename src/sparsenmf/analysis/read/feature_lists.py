"""Features chosen by name: `include_features`, `exclude_features` and `stop_words`."""

import os
import re
from difflib import get_close_matches
from fnmatch import translate
from pathlib import Path

import numpy as np

from sparsenmf.analysis.read import feature_names, words
from sparsenmf.analysis.read.registry import blaming
from sparsenmf.analysis.read.text import read_names
from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.labelled import LabelledMatrix, counted, some_of
from sparsenmf.errors import InputError

_WILDCARD = re.compile(r"[*?\[]")


def listed(choice: list[str] | PathLike) -> list[str]:
    """Return a list as it is, or read one from a file that has an entry on each line."""
    if not isinstance(choice, str | os.PathLike):
        return choice
    with blaming(choice):
        return read_names(Path(choice))


def stop_words(choice: list[str] | str) -> list[str]:
    """Return the stop words as they are counted, from "english", a list or a file."""
    if choice == "english":
        return words.english_stop_words()
    return list(map(words.normalised, listed(choice)))


def _fitting(entry: str, names: set[str], flags: int = 0) -> set[str]:
    """Return the names that an entry fits. It is first a name, as some have brackets: A[C>A]A."""
    if entry in names or not _WILDCARD.search(entry):
        return names & {entry}
    return set(filter(re.compile(translate(entry), flags).match, names))


def _check_matched(where: str, unused: list[str], wanted: set[str], known: set[str]) -> None:
    """Refuse a list that matches nothing, or a pattern that misses only for its case."""
    patterns = filter(_WILDCARD.search, unused)
    in_any_case = set().union(*(_fitting(each, known, re.IGNORECASE) for each in patterns))
    near = sorted(in_any_case - wanted)
    if not unused or (wanted and not near):
        return
    if not near:
        by_capitals = {name.upper(): name for name in sorted(known)}
        nearest = get_close_matches(unused[0].upper(), by_capitals, cutoff=0)
        near = [by_capitals[each] for each in nearest]
    raise InputError(
        f"{where}: no feature fits {some_of(unused)}. The nearest names are {some_of(near)}.\n"
        "Spell the entries as the matrix does, in the same case, or leave them out."
    )


def matching(matrix: LabelledMatrix, key: str, entries: list[str]) -> tuple[np.ndarray, str]:
    """Return a mask of the features that a key's entries match, and a note.

    The entries may be a mix of ids and symbols, so every way of naming counts.
    """
    namings = dict(feature_names.namings(feature_names.unsplit(matrix)))
    namings[feature_names.IDS].append(matrix.features)
    known = {name for lists in namings.values() for names in lists for name in names} - {""}
    fits = {
        entry: _fitting(entry, known) or known & {feature_names.unversioned(entry)}
        for entry in entries
    }
    wanted = set().union(*fits.values())
    unused = [entry for entry, names in fits.items() if not names]
    _check_matched(f"{matrix.source}, in `{key}`", unused, wanted, known)
    found = np.zeros(len(matrix.features), bool)
    counts = []
    for way, lists in namings.items():
        is_new = np.any([[name in wanted for name in names] for names in lists], axis=0) & ~found
        if is_new.any():
            counts.append(f"{counted(int(is_new.sum()), 'feature')} by {way}")
        found |= is_new
    lacking = f" Nothing matches {some_of(unused)}." if unused else ""
    return found, f"The list `{key}` matched {' and '.join(counts) or 'no feature'}.{lacking}"
