"""Count each setting's wins, ties and losses over several data sets."""

import pandas as pd

OUTCOMES = ["wins", "ties", "losses"]
_SETTING = ["method", "option", "value"]
_BETTER_IF_HIGHER = {"purity": True, "entropy": False, "iterations": False}
COLUMNS = [*_SETTING, "against", "measure", *OUTCOMES, *(f"{each}_on" for each in OUTCOMES)]


def outcome(cell: pd.Series, first: pd.Series) -> str:
    """Return "wins", "ties" or "losses" for a cell.

    In a tie, the ranges of the two means overlap.
    """
    slack = 1e-9 * abs(first.ours)  # the tables hold ten digits
    if cell.low <= first.high + slack and first.low <= cell.high + slack:
        return "ties"
    return "wins" if (cell.low > first.high) == _BETTER_IF_HIGHER[cell.measure] else "losses"


def outcomes(table: pd.DataFrame) -> pd.Series:
    """Return each cell's outcome against the table's first column, or an empty text for none."""
    found = []
    firsts: dict[str, pd.Series] = {}
    for _, cell in table.iterrows():
        first = firsts.setdefault(cell.measure, cell)
        is_contest = cell is not first and cell.measure in _BETTER_IF_HIGHER
        have_results = cell.restarts and first.restarts
        found.append(outcome(cell, first) if is_contest and have_results else "")
    return pd.Series(found, table.index)


def tally(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Count the outcomes in the data sets' tables, each against the table's first column."""
    contests = []
    for table in tables:
        first = table.iloc[0]
        against = first.method if pd.isna(first.value) else f"{first.method} {first.value:g}"
        judged = table.assign(against=against, outcome=outcomes(table))
        contests.append(judged[judged.outcome != ""])
    key = [*_SETTING, "against", "measure"]
    rows = []
    for identity, group in pd.concat(contests).groupby(key, sort=False, dropna=False):
        names = [list(group.dataset[group.outcome == each]) for each in OUTCOMES]
        rows.append((*identity, *map(len, names), *map(", ".join, names)))
    order = {measure: place for place, measure in enumerate(_BETTER_IF_HIGHER)}
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values("measure", key=lambda measures: measures.map(order), kind="stable")
