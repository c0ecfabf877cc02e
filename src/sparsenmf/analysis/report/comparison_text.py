"""A comparison's wins, ties and losses, and the sentences and the table that state them."""

import re

import numpy as np
import pandas as pd

from sparsenmf.analysis.report.names import listed
from sparsenmf.analysis.settings.comparison import Design
from sparsenmf.data.keys import Plain
from sparsenmf.experiments.report import names
from sparsenmf.experiments.report.grid_tables import Cell, Layout, laid_out
from sparsenmf.experiments.report.names import MEASURES, printed

OF_CLUSTERS = ["purity", "entropy", "ari", "nmi"]
CONTESTED = [*OF_CLUSTERS, "error", "iterations"]
_MOST_NAMED = 3


def _merit(cell: pd.Series, statistic: str = "ours") -> float:
    """Return a value as the table prints it, with the sign that makes higher better."""
    value = float(printed(cell.measure, cell[statistic]))
    return value if MEASURES[cell.measure].is_better_if_higher else -value


def outcome(cell: pd.Series, other: pd.Series) -> str:
    """Return "wins", "ties" or "losses". In a tie, the means or their spreads meet as printed."""
    ours, theirs = ([_merit(each, at) for at in ("low", "ours", "high")] for each in (cell, other))
    if min(ours) > max(theirs):
        return "wins"
    return "losses" if max(ours) < min(theirs) else "ties"


def outcomes(table: pd.DataFrame) -> pd.Series:
    """Return each cell's outcome against the table's first setting, or an empty text for none."""
    found = []
    firsts: dict[str, pd.Series] = {}
    for _, cell in table.iterrows():
        first = firsts.setdefault(cell.measure, cell)
        is_contest = cell is not first and cell.measure in CONTESTED
        have_results = cell.restarts and first.restarts
        found.append(outcome(cell, first) if is_contest and have_results else "")
    return pd.Series(found, table.index)


def title_in_a_sentence(cell: pd.Series) -> str:
    """Return a setting's title, such as "SNMF/R (β = 1)"."""
    options = names.option_title(cell.option, cell.value)
    return names.method_title(cell.method) + (f" ({options})" if options else "")


def _leaders(cells: list[pd.Series]) -> list[pd.Series]:
    """Return the cells of a measure that the best one does not beat."""
    best = max(cells, key=_merit)
    return [cell for cell in cells if outcome(best, cell) != "wins"]


def _finding(leaders: list[pd.Series], count: int) -> str:
    measure = leaders[0].measure
    end = "highest" if MEASURES[measure].is_better_if_higher else "lowest"
    means = sorted(cell.ours for cell in leaders)
    span = " to ".join(dict.fromkeys(printed(measure, mean) for mean in (means[0], means[-1])))
    if len(leaders) == count:
        return f"All {count} settings tie, at {span}."
    if len(leaders) == 1:
        return f"It is {end} for {title_in_a_sentence(leaders[0])}, at {span}."
    who = f"{len(leaders)} of the {count} settings"
    if len(leaders) <= _MOST_NAMED:
        who = listed(list(map(title_in_a_sentence, leaders)))
    return f"There is a tie for the {end}, at {span}, between {who}."


def _verdict(leaders: dict[str, list[pd.Series]]) -> str:
    if "purity" not in leaders:
        return "Without labels, the comparison cannot say which method clusters best."
    titles = {title_in_a_sentence(cell) for measure in OF_CLUSTERS for cell in leaders[measure]}
    if len(titles) == 1:
        return f"{titles.pop()} clusters best by every measure."
    return "No one setting clusters best by every measure."


def conclusion(cells: pd.DataFrame) -> list[str]:
    """Return paragraphs: whether one setting clusters best, and what each measure shows."""
    done = [cell for _, cell in cells.iterrows() if cell.restarts]
    count = sum(cell.measure == "error" for cell in done)
    if count < 2:
        return [f"{'Only one' if count else 'No'} setting gave a result, so none can be compared."]
    measures = [name for name in [*OF_CLUSTERS, "error"] if name in set(cells.measure)]
    leaders = {name: _leaders([each for each in done if each.measure == name]) for name in measures}
    ties = "Two settings tie if the spreads of their means over the runs overlap."
    if min(cell.restarts for cell in done) == 1:
        ties = "A single run has no spread, so a lead may be chance. Raise `runs`."
    failed = cells[(cells.measure == "error") & (cells.restarts == 0)]
    if titles := [title_in_a_sentence(cell) for _, cell in failed.iterrows()]:
        ties += f" Every run failed for {listed(titles)}, and table.md says why."
    return [
        _verdict(leaders),
        f"{names.methods_defined(cells.method)} {ties}".strip(),
        *(f"{MEASURES[name].definition} {_finding(leaders[name], count)}" for name in measures),
    ]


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
    """Lay out a comparison, whose first setting is the baseline."""
    merits = cells.apply(lambda cell: _merit(cell) if cell.restarts else np.nan, axis=1)
    by_measure = merits.groupby(cells.measure)
    is_best = (merits == by_measure.transform("max")) & (merits > by_measure.transform("min"))

    def cell_of(cell: pd.Series) -> Cell:
        deviation = printed(cell.measure, cell.ours, beside=cell.deviation)
        beside = "" if pd.isna(cell.deviation) else f"± {deviation}"
        details = (cell.verdict.replace("losses", "loses"),) if cell.verdict else ()
        return Cell(printed(cell.measure, cell.ours), beside, details, cell.verdict, cell.is_best)

    start = (
        names.titled(title, f"The methods at k = {cells.k.iloc[0]}.")
        + f" Each entry is the mean ± the standard deviation of {runs} runs, and the time is their "
        "total. The best in each column is in bold, which for zeros is the most."
    )
    reading = (
        "A setting wins or loses against the first if their spreads do not overlap, and ties if "
        f"they do. A spread holds 95% of the means of {runs} runs that are drawn from all its runs."
    )
    label = "-".join(["compare", *re.findall(r"[A-Za-z0-9]+", title)])
    judged = cells.assign(verdict=outcomes(cells), is_best=is_best)
    return laid_out(judged, cell_of, label, start, reading)
