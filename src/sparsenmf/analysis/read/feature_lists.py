"""Features chosen by name: those to include or exclude, stop words, and the sets of .gmt files."""

import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import translate
from pathlib import Path

import numpy as np

from sparsenmf.analysis.read import feature_names, words
from sparsenmf.analysis.read.registry import blaming
from sparsenmf.analysis.read.text import read_names, read_text
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.labelled import LabelledMatrix, some_of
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
            counts.append(f"{SLOT.counted(int(is_new.sum()), 'feature')} by {way}")
        found |= is_new
    lacking = f" Nothing matches {some_of(unused)}." if unused else ""
    return found, f"The list `{key}` matched {' and '.join(counts) or 'no feature'}.{lacking}"


@dataclass(frozen=True)
class GeneSets:
    """Each set's measured `members`, and each feature's gene in the sets' own way of naming."""

    members: dict[str, set[str]]
    genes: list[str]
    note: str


def _read_gmt(path: Path) -> dict[str, set[str]]:
    sets: dict[str, set[str]] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        name, *others = (cell.strip().strip('"') for cell in line.split("\t"))
        if name.startswith("#") or not (name or any(others)):
            continue
        if not name or not others:
            raise InputError(
                f"line {number} is not a set. A .gmt file has a set on each line: its name, a "
                "description and its genes, with tabs between them."
            )
        genes = set(others[1:]) - {""}
        if sets.setdefault(name, genes) != genes:
            raise InputError(f'line {number}: an earlier set is called "{name}" too. Rename one.')
    return sets


def read_gene_sets(paths: list[str] | str | None, named: feature_names.Named) -> GeneSets | None:
    """Read the files, and match their genes by ids or by symbols: whichever matches most."""
    if not paths:
        return None
    files = {}
    for path in map(Path, [paths] if isinstance(paths, str) else paths):
        with blaming(path):
            files[path] = _read_gmt(path)
    listed = {path: set().union(*sets.values()) for path, sets in files.items()}
    known = set().union(*listed.values())
    namings = feature_names.namings(feature_names.unsplit(named))
    ways = [(way, genes) for way, lists in namings for genes in lists]
    way, genes = max(ways, key=lambda each: len(known.intersection(each[1])))
    measured = set(genes)
    members: dict[str, set[str]] = {}
    for path, sets in files.items():
        if not listed[path] & measured:
            raise InputError(
                f"{path}: none of its genes ({some_of(sorted(listed[path]), 3)}) is a feature of "
                f"the matrix ({some_of(genes, 3)}).\nGive sets for the same species, and with one "
                "kind of id in all the files."
            )
        for name, own in sets.items():
            if own & measured and members.setdefault(name, own & measured) != own & measured:
                members[f"{name} ({path.name})"] = own & measured
    note = (
        f"We tested {len(members):,} gene sets. Of their {len(known):,} genes, "
        f"{len(known & measured):,} were found in the data, by {way}."
    )
    return GeneSets(members, genes, note)
