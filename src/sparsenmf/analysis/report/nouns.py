"""The reader's own nouns for each kind of data. This is light to import."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparsenmf.analysis.findings.result import Result

_GENERAL = r"(?<![\w./-])(?P<noun>(?i:sample|feature|component)s?)(?![\w/-]|\.\w| sheet)"
_NOT_OURS = r'`[^`]*`|"[^"]*"'  # keys, and the user's own text


@dataclass(frozen=True)
class Nouns:
    """What the columns, the rows and the components of a matrix are called, and a column's sum."""

    name: str
    sample: str
    samples: str
    feature: str
    features: str
    component: str
    components: str
    total: str
    definition: str

    def counted(self, count: int, noun: str) -> str:
        """Return such words as "1 cell" or "2,800 cells". `noun` is a field, such as "sample"."""
        return f"{count:,} {getattr(self, noun if count == 1 else noun + 's')}"

    def said(self, text: str, source: str = "") -> str:
        """Put these nouns into a note that speaks of samples, features and components.

        Keys in backticks, text in quotes, and the name of the data's `source` stay as they are.
        """

        def own_noun(found: re.Match[str]) -> str:
            if not (noun := found["noun"]):
                return found[0]
            own = getattr(self, noun.lower())
            return own.capitalize() if noun[0].isupper() else own

        kept = [_NOT_OURS, f"from {re.escape(source)}"] if source else [_NOT_OURS]
        return re.sub("|".join([*kept, _GENERAL]), own_noun, text)


_PROGRAM = "a set of genes that are active together"
_TABLE = [
    ("cells", "cell", "cells", "gene", "genes", "program", "programs", "depth", _PROGRAM),
    ("genes", "sample", "samples", "gene", "genes", "program", "programs", "depth", _PROGRAM),
    ("signatures", "tumour", "tumours", "mutation type", "mutation types", "signature",
     "signatures", "number of mutations", "the pattern of mutations that one process leaves"),
    ("topics", "document", "documents", "word", "words", "topic", "topics", "length",
     "a set of words that are used together"),
    ("spectra", "spectrum", "spectra", "channel", "channels", "component", "components",
     "total signal", "the spectrum of one source"),
    ("images", "picture", "pictures", "pixel", "pixels", "basis image", "basis images",
     "brightness", "a part from which the pictures are built"),
    ("plain", "sample", "samples", "feature", "features", "component", "components", "depth",
     "a set of features that are high together"),
]  # fmt: skip
NOUNS = {row[0]: Nouns(*row) for row in _TABLE}


def nouns_for(kind: str, is_declared: bool, single_cells: bool) -> Nouns:
    """Return the nouns of a kind of data. Features are called genes only if a key says so."""
    if kind != "genes":
        return NOUNS[kind]
    return NOUNS["cells" if single_cells else "genes" if is_declared else "plain"]


def nouns_of(result: "Result") -> Nouns:
    """Return the nouns of a result."""
    return nouns_for(result.kind, "kind" in result.data.reading, result.sheets.single_cells)
