"""A feature's ids and its symbol, and the one way in which two lists of features are matched."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from sparsenmf.analysis.read import channels
from sparsenmf.analysis.read.cells import MISSING
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.data.labelled import Columns, LabelledMatrix

SYMBOL = "symbol"
IDS, UNVERSIONED, SYMBOLS = "ids", "ids without their version", "symbols"
IN_ANY_CASE = "symbols, ignoring their case"

_ID_HEADING = re.compile(
    r"(gene|feature)_?ids?|(ensembl|entrez)(_?gene)?(_?ids?)?|ncbi_?gene_?id", re.IGNORECASE
)
_SYMBOL_HEADING = re.compile(
    r"((pr_)?gene|hugo|hgnc|mgi)?_?symbols?|(external_)?gene_?names?|feature_name", re.IGNORECASE
)
_VERSION = re.compile(r"^(ENS[A-Z]*\d+|[NX][MRP]_\d+)\.\d+")  # Ensembl's and RefSeq's
_DIRECTION = re.compile(r" \((up|down)\)$")  # of `negatives: split`


class Named(Protocol):
    """Anything that has features: a matrix, a prepared one, or a model."""

    @property
    def features(self) -> list[str]:
        """The features' own names, which may be ids or symbols."""

    @property
    def feature_columns(self) -> Columns:
        """What else is known of the features."""


@dataclass(frozen=True)
class Names:
    """The names of features, without their values."""

    features: list[str]
    feature_columns: Columns


def _headed(pattern: re.Pattern[str], columns: Columns) -> list[str]:
    return [name for name in columns if pattern.fullmatch(re.sub(r"[ .]", "_", name))]


def _marks_of_gaps(cells: list[str]) -> Counter[str]:
    marks = MISSING | {"---"}  # Affymetrix's
    return Counter(cell for cell in cells if cell.strip().lower() in marks)


def _blanked(cells: list[str]) -> list[str]:
    """Return the cells with each gap empty. One "na" or "none" is a gene of flies, or a word."""
    marks = _marks_of_gaps(cells)
    gaps = {cell for cell, count in marks.items() if count > 1 or not cell.islower()}
    return ["" if cell in gaps else cell for cell in cells]


def _holds_symbols(cells: list[str]) -> bool:
    """Return whether descriptions are symbols, as GTEx's are: short, and mostly distinct."""
    single_words = {cell for cell in _blanked(cells) if cell and " " not in cell}
    return len(single_words) > len(cells) / 2


def _symbol_heading(columns: Columns) -> str | None:
    described = (n for n in columns if n.lower() == "description" and _holds_symbols(columns[n]))
    filled = (name for name in _headed(_SYMBOL_HEADING, columns) if any(columns[name]))
    return next(filled, None) or next(described, None)


def naming_columns(named: Named) -> Columns:
    """Return those of the features' columns that hold ids or symbols."""
    columns = named.feature_columns
    headings = [*_headed(_ID_HEADING, columns), _symbol_heading(columns)]
    return {name: columns[name] for name in headings if name}


def direction_of(name: str) -> str:
    """Return the " (up)" or " (down)" at the end of a split feature's name, or else nothing."""
    found = name.endswith(")") and _DIRECTION.search(name)
    return found[0] if found else ""


def unsplit(named: Named) -> Names:
    """Return the names as they were before any `negatives: split`, each where it now stands."""
    names = [_DIRECTION.sub("", name) if name[-1:] == ")" else name for name in named.features]
    return Names(names, named.feature_columns)


def symbols_of(named: Named) -> list[str]:
    """Return each feature's symbol, or an empty text. Without symbols, the own names serve."""
    heading = _symbol_heading(named.feature_columns)
    return _blanked(named.feature_columns[heading] if heading else unsplit(named).features)


def display_names(named: Named) -> list[str]:
    """Return the features' symbols where the file has them, and else their own names."""
    pairs = zip(symbols_of(named), named.features, strict=True)
    return [symbol + direction_of(name) if symbol else name for symbol, name in pairs]


def renamed(matrix: LabelledMatrix, features: list[str]) -> LabelledMatrix:
    """Give the features other names, and keep the old as their symbols if they have none."""
    columns = matrix.feature_columns
    lacks_symbols = features != matrix.features and not _symbol_heading(columns)
    if lacks_symbols and not any(map(_VERSION.match, matrix.features)):
        columns = columns | {SYMBOL: matrix.features}
    return replace(matrix, features=features, feature_columns=columns)


def blank_places(names: list[str]) -> list[int]:
    """Return the places of the features with no name. One "NA" is a name, and two are gaps."""
    marks = _marks_of_gaps(names)
    return [place for place, name in enumerate(names) if not name or marks[name] > 1]


def keyed_by_ids(matrix: LabelledMatrix) -> LabelledMatrix:
    """Name the features by a column of ids, if that tells more of them apart than their names."""
    own = matrix.features
    for heading in _headed(_ID_HEADING, matrix.feature_columns):
        cells = _blanked(matrix.feature_columns[heading])
        ids = [cell or name for cell, name in zip(cells, own, strict=True)]
        if len(set(ids) - {""}) > len(set(own) - {""}):
            note = f'Some names are blank or repeated, so "{heading}" names the {SLOT.features}.'
            return replace(renamed(matrix, ids), notes=[*matrix.notes, note])
    return matrix


def unversioned(name: str) -> str:
    """Return an id without its version, such as the ".12" of an Ensembl id."""
    return _VERSION.sub(r"\1", name)


def namings(named: Named) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield each way of naming the features, with all the lists that name them in that way."""
    columns = named.feature_columns
    ids = [channels.standard(named.features)]
    ids += [columns[heading] for heading in _headed(_ID_HEADING, columns)]
    yield IDS, ids
    yield UNVERSIONED, [list(map(unversioned, each)) for each in ids]
    symbols = symbols_of(named)
    yield SYMBOLS, [symbols]
    yield IN_ANY_CASE, [[symbol.upper() for symbol in symbols]]


def _unambiguous(keys: list[str], own: list[str]) -> list[str]:
    """Replace each key that is blank, or that several features have, by the feature's own name."""
    if keys == own:
        return own
    owners = Counter(key for key, _ in set(zip(_blanked(keys), own, strict=True)))
    usable = {key for key, count in owners.items() if count == 1 and key}
    return [
        key if key in usable else name if name not in usable else f"{name} ({key})"
        for key, name in zip(keys, own, strict=True)
    ]


@dataclass(frozen=True)
class Match:
    """The `keys` of each side's features, which are equal where they are the same feature.

    `by` says what the keys are, and `count` how many all the sides share.
    """

    by: str
    keys: list[list[str]]
    count: int

    @property
    def places(self) -> np.ndarray:
        """For each feature of the first side, its place in the second, or else -1."""
        known = {key: place for place, key in enumerate(self.keys[1])}
        return np.array([known.get(key, -1) for key in self.keys[0]], int)

    def note(self, whose: str) -> str:
        """Say how many of the first side's features were matched, and by what."""
        total = len(set(self.keys[0]))
        return f"We matched {self.count:,} of {whose} {total:,} {SLOT.features} by {self.by}."


def _candidates(sides: tuple[Named, ...]) -> Iterator[Match]:
    for of_each in zip(*map(namings, sides), strict=True):
        firsts, *others = (
            [_unambiguous(keys, side.features) for keys in lists]
            for side, (_, lists) in zip(sides, of_each, strict=True)
        )
        for first in firsts:
            known = set(first)
            best = [max(lists, key=lambda keys: len(known.intersection(keys))) for lists in others]
            yield Match(of_each[0][0], [first, *best], len(known.intersection(*best)))


def match(*sides: Named) -> Match:
    """Match features by the first way of naming them that matches most."""
    most = min(len(side.features) for side in sides)
    tried = []
    for candidate in _candidates(sides):
        if candidate.count == most:
            return candidate
        tried.append(candidate)
    return max(tried, key=lambda each: each.count)
