"""Features chosen by name: those to include or exclude, stop words, and the sets of .gmt files."""

import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import translate
from pathlib import Path

import numpy as np

from sparsenmf.analysis.read import feature_names, words
from sparsenmf.analysis.read.feature_names import IN_ANY_CASE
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


def _fitting(entry: str, names: set[str]) -> set[str]:
    """Return the names that an entry fits. It is first a name, as some have brackets: A[C>A]A."""
    if entry in names or not _WILDCARD.search(entry):
        return names & {entry, feature_names.unversioned(entry)}
    return set(filter(re.compile(translate(entry)).match, names))


def matching(matrix: LabelledMatrix, key: str, entries: list[str]) -> tuple[np.ndarray, str]:
    """Return a mask of the features that a key's entries match, and a note.

    The entries may be a mix of ids and symbols, so every way of naming counts. Case is ignored
    only for an entry that fits nothing otherwise.
    """
    namings = dict(feature_names.namings(feature_names.unsplit(matrix)))
    namings[feature_names.IDS].append(matrix.features)
    [capitals] = namings.pop(IN_ANY_CASE)
    known = {name for lists in namings.values() for names in lists for name in names} - {""}
    fits = {entry: _fitting(entry, known) for entry in entries}
    in_capitals = set(capitals) - {""}
    recased = {each: _fitting(each.upper(), in_capitals) for each in entries if not fits[each]}
    unused = [entry for entry, names in recased.items() if not names]
    if unused and len(unused) == len(fits):
        by_capitals = {name.upper(): name for name in sorted(known)}
        nearest = get_close_matches(unused[0].upper(), by_capitals, cutoff=0)
        raise InputError(
            f"{matrix.source}, in `{key}`: no feature fits {some_of(unused)}. The nearest names "
            f"are {some_of([by_capitals[each] for each in nearest])}.\n"
            "Spell the entries as the matrix does, or leave them out."
        )
    found = np.zeros(len(matrix.features), bool)
    counts = []
    for way, lists in (namings | {IN_ANY_CASE: [capitals]}).items():
        wanted = set().union(*(recased if way == IN_ANY_CASE else fits).values())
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
            sets[f"{name} (line {number})"] = genes
    return sets


def read_gene_sets(paths: list[str] | str | None, named: feature_names.Named) -> GeneSets | None:
    """Read the files, and match their genes by the first way of naming that matches most."""
    if not paths:
        return None
    files = {}
    for path in map(Path, [paths] if isinstance(paths, str) else paths):
        with blaming(path):
            files[path] = _read_gmt(path)
    known = {gene for sets in files.values() for own in sets.values() for gene in own}
    in_capitals = set(map(str.upper, known))
    namings = feature_names.namings(feature_names.unsplit(named))
    ways = [(way, genes) for way, lists in namings for genes in lists]
    counts = [len((in_capitals if way == IN_ANY_CASE else known) & {*own}) for way, own in ways]
    way, genes = ways[counts.index(max(counts))]
    if way == IN_ANY_CASE:
        known = in_capitals
        for sets in files.values():
            sets.update({name: set(map(str.upper, own)) for name, own in sets.items()})
    measured = set(genes)
    members: dict[str, set[str]] = {}
    for path, sets in files.items():
        listed = set().union(*sets.values())
        if not listed & measured:
            raise InputError(
                f"{path}: none of its genes ({some_of(sorted(listed), 3)}) is a feature of "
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
