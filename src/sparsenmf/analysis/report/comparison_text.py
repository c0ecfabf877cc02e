"""A comparison's wins, ties and losses, and the sentences and the table that state them."""

import pandas as pd

from sparsenmf.analysis.settings.comparison import Design
from sparsenmf.data.keys import Plain
from sparsenmf.experiments.report.grid_tables import (
    COLUMNS_A_BLOCK,
    SETTING,
    Layout,
    caption_of,
    column_blocks,
    rows_of,
)
from sparsenmf.experiments.report.names import setting_title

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


def _title(cell: pd.Series) -> str:
    return setting_title(cell.method, cell.option, cell.value).replace(", ", " at ", 1)


def conclusion(cells: pd.DataFrame) -> str:
    """Say which setting clusters best, and whether its lead is beyond the spread of the runs."""
    if "purity" not in set(cells.measure):
        return "Without labels, the comparison cannot say which method clusters best."
    done = cells[cells.restarts > 0]
    purities = done[done.measure == "purity"]
    if purities.empty:
        return "Every run failed, so no method clusters best."
    entropies = done.ours[done.measure == "entropy"].to_numpy()
    ranked = purities.assign(lost=-purities.ours.round(9), entropy=entropies.round(9))
    ranked = ranked.sort_values(["lost", "entropy"], kind="stable")
    best = ranked.iloc[0]
    if len(ranked) == 1:
        return f"{_title(best)} has a purity of {best.ours:.3f}. No other setting gave a result."
    equals = int((ranked.lost == best.lost).sum()) - 1
    if equals == len(ranked) - 1:
        return f"No method clusters best: every setting has a purity of {best.ours:.3f}."
    baseline = purities.iloc[0]
    rival = baseline if baseline.ours < best.ours - 1e-9 else ranked.iloc[equals + 1]
    shared = {0: "", 1: ", which one other setting equals"}.get(
        equals, f", which {equals} other settings equal"
    )
    is_clear = outcome(best, rival) == "wins"
    verdict = (
        "beyond the spread of the runs" if is_clear else "within the spread, and may be chance"
    )
    return (
        f"{_title(best)} clusters best, with a purity of {best.ours:.3f}{shared}. Its lead over "
        f"{_title(rival)}, which has {rival.ours:.3f}, is {verdict}."
    )


def experiments_named(design: Design) -> str:
    """Name the papers' experiments that a comparison ran."""
    parts = {"table of methods": design.table, "consensus figures": design.consensus}
    names = []
    if ran := [name for name, experiments in parts.items() if experiments]:
        names.append(f"Kim & Park's {' and '.join(ran)}")
    if design.searches:
        names.append("Foley et al.'s fronts")
    return ", and ".join(names)


def rank_explained(design: Design, summary: Plain) -> str:
    """Say where a comparison's rank comes from, if it is not the answer's."""
    k = design.k
    if k == summary["k"] or not (design.table or design.searches):
        return ""
    if k == summary["classes"]:
        reason = "the number of classes in the labels, as in the papers"
    elif summary["classes"] < 2 and k == max(summary["recommended_k"], 2):
        reason = (
            "the recommended rank" if k == summary["recommended_k"] else "the least that clusters"
        )
    else:
        reason = "as `compare.k` asks"
    own = "was chosen without labels" if summary["k"] == summary["recommended_k"] else "is shown"
    return f"The comparison uses k = {k}, {reason}. In the answer above, k = {summary['k']} {own}."


def compared_layout(cells: pd.DataFrame, title: str, runs: int) -> Layout:
    """Lay out a comparison. Its first setting is the baseline, which starts every block."""
    cells = cells.assign(verdict=outcomes(cells))
    is_baseline = cells.groupby(SETTING, sort=False, dropna=False).ngroup() == 0
    baseline = cells[is_baseline]
    reading = f"Each entry is the mean of {runs} runs."
    if not is_baseline.all():
        reading += (
            " Each setting is compared with the first column. It wins or loses if their spreads "
            "do not overlap, and ties if they do."
        )
    blocks = [[baseline, *each] for each in column_blocks(cells[~is_baseline], COLUMNS_A_BLOCK - 1)]
    caption = caption_of(cells, title, runs, reading)
    return Layout("", caption, list(map(rows_of, blocks)), conclusion(cells))
