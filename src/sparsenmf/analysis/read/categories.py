"""A column of the sample sheet as a few categories, to colour or to group by."""

import pandas as pd

from sparsenmf.analysis.read.sheet_cells import holds_numbers
from sparsenmf.data.labelled import natural_order

_MOST = 40
_BINS = 10


def categories_of(cells: list[str], is_categorical: bool) -> pd.Categorical | None:
    """Return a column as ordered categories, with many numbers in bins. Ids and text give None."""
    column = pd.Series(cells)
    distinct = sorted(set(cells) - {""}, key=natural_order)
    if holds_numbers(distinct):
        numbers = pd.to_numeric(column, errors="coerce")
        if len(distinct) > min(_MOST, len(cells) / 3) and not is_categorical:
            bins = pd.qcut(numbers, max(2, min(_BINS, len(cells) // 8)), duplicates="drop").array
            limits = numbers.groupby(bins, observed=False).agg(["min", "max"]).dropna()
            names = {span: f"{low:.6g} to {high:.6g}" for span, (low, high) in limits.iterrows()}
            return pd.Categorical(pd.Series(bins).map(names), list(dict.fromkeys(names.values())))
        distinct = list(
            column[numbers.sort_values(kind="stable").index][lambda c: c != ""].unique()
        )
    if not 1 < len(distinct) <= min(_MOST, len(cells) - 1):
        return None
    return pd.Categorical(column.where(column != ""), distinct)
