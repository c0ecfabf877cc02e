"""The sets of .gmt files, among the genes that were measured."""

from dataclasses import dataclass
from pathlib import Path

from sparsenmf.analysis.read import feature_names
from sparsenmf.analysis.read.registry import blaming
from sparsenmf.analysis.read.text import read_text
from sparsenmf.data.labelled import some_of
from sparsenmf.errors import InputError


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
