"""Our cells of Kim and Park's tables beside the printed ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from sparsenmf.data.keys import Plain
from sparsenmf.experiments.report.grid_tables import Layout, papers_layout
from sparsenmf.experiments.report.names import MEASURES, setting_title
from sparsenmf.papers.verdicts import NOT_RUN, Row, as_printed, judge_number, number_verdict
from sparsenmf.solvers.registry import METHODS

_TITLES = {"1": "ALLAML", "2": "CNS", "3": "Scaled ALLAML"}


def column_name(method: str, value: float) -> str:
    """Return the name that the published tables have for a column, such as "snmf_r 0.01"."""
    return method if np.isnan(value) else f"{method} {value:g}"


def published_cells(published: Plain, table: str) -> dict[tuple[str, str], str]:
    """Return the printed text of each cell, by (column, measure)."""
    return {
        (column, measure): text
        for column, cells in published[table]["columns"].items()
        for measure, text in zip(published["measures"], cells.split(), strict=False)
    }


def published_table(published: Plain, table: str) -> pd.DataFrame:
    """Return the printed cells in the shape of our own table, with their values as `ours`."""
    rows = []
    for (column, measure), text in published_cells(published, table).items():
        method, _, value = column.partition(" ")
        rows.append((method, float(value or "nan"), measure, text, float(text)))
    return pd.DataFrame(rows, columns=["method", "value", "measure", "published", "ours"])


def with_published(cells: pd.DataFrame, published: Plain, table: str) -> pd.DataFrame:
    """Add the column `published`, which is empty where the paper has no such cell."""
    printed = published_cells(published, table) if cells.k.iloc[0] == published[table]["k"] else {}
    texts = [
        printed.get((column_name(cell.method, cell.value), cell.measure), "")
        for cell in cells.itertuples()
    ]
    cells = cells.copy()
    cells.insert(cells.columns.get_loc("ours"), "published", texts)
    return cells


def cell_verdict(cell: pd.Series) -> str:
    """Return the verdict on one cell, or an empty text if none was published."""
    if not cell.published:
        return ""
    if cell.measure == "seconds":
        return "not_comparable"
    return number_verdict(cell.published, cell.ours, (cell.low, cell.high))


def judged_layout(cells: pd.DataFrame, number: str, runs: int) -> Layout:
    """Lay out one of the tables with its verdicts."""
    verdicts = list(map(cell_verdict, cells.itertuples()))
    return papers_layout(cells.assign(verdict=verdicts), _TITLES[number], runs, number)


def _column_title(column: str) -> str:
    method, _, value = column.partition(" ")
    option = METHODS[method].options[0] if value else ""
    return setting_title(method, option, float(value) if value else np.nan)


def cell_rows(tables: dict[str, pd.DataFrame], published: Plain) -> Iterator[Row]:
    """Yield the scorecard's row for each printed cell."""
    for table, frame in tables.items():
        ours = {
            (column_name(cell.method, cell.value), cell.measure): cell
            for cell in frame.itertuples()
            if cell.published
        }
        printed = published_cells(published, table)
        first_column = next(iter(printed))[0]
        for (column, measure), text in printed.items():
            item = f"{table}: {column}: {measure}"
            title = f"Table {table[-1]}, {_column_title(column)}: {MEASURES[measure][0]}"
            cell = ours.get((column, measure))
            row = Row(item, text, "", "not_comparable", NOT_RUN, kind="number", title=title)
            if cell is not None and measure == "seconds":
                first = (first_column, measure)
                ratio = f"{cell.ours / ours[first].ours:.2f}" if first in ours else "unknown"
                note = (
                    f"The machines differ. As a ratio to {_column_title(first_column)}: "
                    f"{ratio} ({float(text) / float(printed[first]):.2f})."
                )
                row = replace(row, ours=f"{cell.ours:.3f}", note=note)
            elif cell is not None:
                row = judge_number(item, title, text, cell.ours, (cell.low, cell.high))
                if row.verdict != "exact":
                    ends = dict.fromkeys(as_printed(end, text) for end in (cell.min, cell.max))
                    cause = "Random starts differ. " if row.verdict == "within_spread" else ""
                    note = f"{cause}Our single runs give {' to '.join(ends)}."
                    row = replace(row, note=note)
            yield row
