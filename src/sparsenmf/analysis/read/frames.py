"""A DataFrame as a matrix, by the rules that hold for a table in a file."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse, starmap

import numpy as np
import pandas as pd
from scipy import sparse

from sparsenmf.analysis.read import layout, mutation_lists
from sparsenmf.analysis.read.cells import IDS, parse_numbers
from sparsenmf.analysis.read.documents import count_terms, from_columns
from sparsenmf.analysis.read.grid import Grid
from sparsenmf.analysis.read.sheet_cells import holds_numbers
from sparsenmf.analysis.read.table import matrix_of
from sparsenmf.analysis.read.text import Row
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.labelled import LabelledMatrix, as_text, categorical_headings, numbered
from sparsenmf.solvers.arrays import Values


class _FrameGrid(Grid):
    """A DataFrame's columns, which become text only when they are looked at."""

    def __init__(self, frame: pd.DataFrame, decimal: str) -> None:
        super().__init__(list(map(str, frame.columns)), [], has_header=True)
        self.frame = frame
        self.decimal = decimal
        self.types = list(frame.dtypes)

    def _is_typed(self, place: int) -> bool:
        return self.types[place].kind in "biuf"

    @property
    def categorical(self) -> set[int]:
        """The places of the columns whose type says that they are no numbers."""
        return {place for place, dtype in enumerate(self.types) if dtype.name == "category"}

    @cached_property
    def words(self) -> set[int]:
        """The places of the categorical columns, and of those that hold mostly words."""
        untyped = filterfalse(self._is_typed, range(len(self.types)))
        return self.categorical | {p for p in untyped if not holds_numbers(self.column(p))}

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.frame)

    def column(self, place: int) -> list[str]:
        """Return the cells of one column."""
        [cells] = as_text(self.frame.iloc[:, [place]]).values()
        return cells

    def values(self, places: list[int]) -> Values:
        """Return a copy of these columns' numbers, of which some may be written as text."""
        numbers = self.frame.iloc[:, places]
        if places and all(getattr(self.types[p], "fill_value", None) == 0 for p in places):
            return sparse.csc_array(numbers.sparse.to_coo(), dtype=float)
        is_typed = np.array(list(map(self._is_typed, places)), bool)
        values = np.empty(numbers.shape)
        values[:, is_typed] = numbers.loc[:, is_typed].to_numpy(float, na_value=np.nan)
        written = [place for place in places if not self._is_typed(place)]
        headings = [self.headings[place] for place in written]
        for row, cells in enumerate(zip(*map(self.column, written), strict=True)):
            values[row, ~is_typed] = parse_numbers(list(cells), self.decimal, row + 1, headings)
        return values


def _ids(grid: _FrameGrid, options: Reading) -> tuple[list[int], list[str] | None]:
    """Return the columns that name the rows, and the names. The index does, unless it numbers."""
    index = grid.frame.index
    if options.id_column not in (None, index.name):
        return layout.ids_of(grid, options)
    if index.dtype.kind in "iu" and index.name is None and grid.headings:
        has_words = 0 in grid.words and (1 in grid.words or layout.is_distinct(grid.column(0)))
        if options.row_names or has_words or IDS.fullmatch(grid.headings[0]):
            ids, names = layout.ids_of(grid, options)
            return ids, names or list(map(str, index))
    return [], list(map(str, index))


def from_texts(texts: Iterable[str], options: Reading) -> LabelledMatrix:
    """Count the terms of a sequence of texts. A Series' index names them, if it can."""
    series = pd.Series(texts, dtype=object)
    [cells] = as_text(series.to_frame()).values()
    is_named = series.index.is_unique and not series.index.equals(pd.RangeIndex(len(cells)))
    names = list(map(str, series.index)) if is_named else numbered("document", len(cells))
    return count_terms(cells, names, {}, options)


def from_frame(frame: pd.DataFrame, options: Reading) -> LabelledMatrix:
    """Copy a DataFrame of numbers as it is stored, or count its terms or a MAF's mutations."""
    headings = Row.from_cells(0, map(str, frame.columns))
    if mutation_lists.maf_start([headings]) is not None:
        lines = enumerate(zip(*as_text(frame).values(), strict=True), 1)
        return mutation_lists.counted([headings, *starmap(Row.from_cells, lines)], [])
    if options.text_column:
        named = {} if frame.index.dtype.kind == "i" else {"index": list(map(str, frame.index))}
        matrix = from_columns(named | as_text(frame), options)
    else:
        grid = _FrameGrid(frame, options.decimal or ".")
        if options.layout is None:
            mutation_lists.refuse_other_lists(grid.headings)
        ids, names = _ids(grid, options)
        matrix = matrix_of(grid, ids, names, grid.values, options, "sample", {})
        matrix.corner = matrix.corner or str(frame.index.name or "")
    return replace(matrix, categorical=categorical_headings(frame))
