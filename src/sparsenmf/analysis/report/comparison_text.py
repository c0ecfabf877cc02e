"""The sentences that open a comparison."""

import pandas as pd

from sparsenmf.analysis.findings.tally import outcome, outcomes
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
