"""A matrix with names."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from sparsenmf.data.storage import Stored
from sparsenmf.solvers.arrays import Values, is_sparse

if TYPE_CHECKING:
    from pandas import DataFrame

Columns = dict[str, list[str]]
FILE = "file"  # the samples' column that says which of several files each is from
_EXAMPLES = " Examples: "


class Annotations(TypedDict):
    """What is known of the samples. It is stored apart, so that new labels read no matrix again."""

    sample_columns: Columns
    label_column: str | None
    categorical: list[str]
    shown_columns: list[str]
    notes: list[str]


def _picked(items: list[str], places: np.ndarray) -> list[str]:
    return [items[place] for place in places]


@dataclass
class LabelledMatrix(Stored):
    """A matrix with the names of its features and samples, and what else is known of them.

    `values` is features × samples, dense or sparse. `notes` say how it was read.
    `corner` is the heading over the features' ids. Where the features `are_words` of texts, one
    that is absent was not used. `categorical` lists the columns that are known not to be numbers.
    """

    FORMAT = "matrix"

    values: Values = field(repr=False)
    features: list[str] = field(repr=False)
    samples: list[str] = field(repr=False)
    feature_columns: Columns = field(default_factory=dict, repr=False)
    sample_columns: Columns = field(default_factory=dict, repr=False)
    notes: list[str] = field(default_factory=list)
    source: str = ""
    corner: str = field(default="", repr=False)
    are_words: bool = field(default=False, repr=False)
    image_shape: list[int] | None = field(default=None, repr=False)
    warnings: list[str] = field(default_factory=list, repr=False)
    categorical: list[str] = field(default_factory=list, repr=False)

    def transposed(self) -> "LabelledMatrix":
        """Return the matrix with features and samples exchanged."""
        return replace(
            self,
            values=self.values.T,
            features=self.samples,
            samples=self.features,
            feature_columns=self.sample_columns,
            sample_columns=self.feature_columns,
        )

    def with_features(self, kept: np.ndarray) -> "LabelledMatrix":
        """Return the matrix with only the features of a mask, or of a list of places."""
        if kept.dtype == bool and kept.all():
            return self
        places = np.flatnonzero(kept) if kept.dtype == bool else kept
        return replace(
            self,
            values=self.values[places],
            features=_picked(self.features, places),
            feature_columns={n: _picked(c, places) for n, c in self.feature_columns.items()},
        )

    def with_values(self, values: Values, note: str) -> "LabelledMatrix":
        """Return the matrix with other values, and a note on how they came about."""
        return replace(self, values=values, notes=[*self.notes, note])

    def with_samples(self, kept: np.ndarray) -> "LabelledMatrix":
        """Return the matrix with only the samples of a mask, or of a list of places."""
        return self.transposed().with_features(kept).transposed()


def numbered(prefix: str, count: int) -> list[str]:
    """Return names such as row1, row2 and so on."""
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def unnamed(values: Values) -> LabelledMatrix:
    """Wrap bare values, with numbered rows and columns."""
    rows, columns = values.shape
    return LabelledMatrix(values, numbered("row", rows), numbered("column", columns))


def _text(value: object) -> str:
    """Return a value as text. pandas makes floats of whole numbers beside a gap."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def as_text(frame: "DataFrame") -> Columns:
    """Return a DataFrame's columns, with an empty text for a missing value."""
    return {
        str(name): [
            _text(value) if is_known else ""
            for value, is_known in zip(column.tolist(), column.notna().tolist(), strict=True)
        ]
        for name, column in frame.items()
    }


def categorical_headings(*frames: "DataFrame") -> list[str]:
    """Return the headings of the columns whose type is not a number, though they hold digits."""
    types = (each for frame in frames for each in frame.dtypes.items())
    return [str(name) for name, dtype in types if dtype.kind not in "biuf"]


def entries(values: Values) -> np.ndarray:
    """Return the stored numbers, as a view."""
    return values.data if is_sparse(values) else values


def some_of(names: list[str], most: int = 5) -> str:
    """Quote the first few names for a message, and count the rest."""
    shown = ", ".join(f'"{name[:60]}"' for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, noun: str) -> str:
    """Return such words as "1 sample" or "2,800 samples"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def examples(cells: list[str], most: int = 5) -> str:
    """Return the end of a note that quotes a user's cells, which a page leaves off."""
    return f"{_EXAMPLES}{some_of(cells, most)}."


def without_examples(note: str) -> str:
    """Return a note as a page may hold it."""
    return note.partition(_EXAMPLES)[0]


def natural_order(name: str) -> list[tuple[int, str]]:
    """Return a sorting key that puts G2 before G10."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(part) if place % 2 else 0, part) for place, part in enumerate(parts)]
