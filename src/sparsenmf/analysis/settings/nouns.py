"""The reader's own nouns for each kind of data. This is light to import."""

from dataclasses import dataclass, replace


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

    def filled(self, note: str) -> str:
        """Finish a note that was written with `SLOT`'s nouns."""
        for noun in _GENERAL:
            note = note.replace(getattr(SLOT, noun), getattr(self, noun))
        return note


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
# The ids may show the kind of data, so a note on reading or preparing leaves its nouns open.
_GENERAL = ("sample", "samples", "feature", "features", "component", "components")
SLOT = replace(NOUNS["plain"], **{noun: f"⟦{noun}⟧" for noun in _GENERAL})


def nouns_for(kind: str, is_declared: bool, single_cells: bool) -> Nouns:
    """Return the nouns of a kind of data. Features are called genes only if a key says so."""
    if kind != "genes":
        return NOUNS[kind]
    return NOUNS["cells" if single_cells else "genes" if is_declared else "plain"]
