"""Our cells of Kim and Park's tables beside the printed ones."""

import numpy as np
import pandas as pd

from sparsenmf.papers.verdicts import number_verdict
from sparsenmf.report.grid_tables import Layout, layout
from sparsenmf.settings.keys import Plain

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
    return layout(cells.assign(verdict=verdicts), _TITLES[number], runs, number)
