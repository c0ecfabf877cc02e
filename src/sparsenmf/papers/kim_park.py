"""Kim and Park's printed cells and their claims, judged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from sparsenmf.data.keys import Plain
from sparsenmf.experiments.report.grid_tables import Cell, Layout, laid_out
from sparsenmf.experiments.report.names import MEASURES, option_title, printed, setting_title
from sparsenmf.papers.verdicts import (
    NOT_RUN,
    Row,
    as_printed,
    judge_cases,
    judge_claim,
    judge_number,
    judged,
    not_tested,
    number_verdict,
    with_paper,
)
from sparsenmf.solvers.registry import METHODS

_TITLES = {"1": "ALLAML", "2": "CNS", "3": "Scaled ALLAML"}
_DATA = {"table1": "ALLAML", "table2": "CNS"}
_TIE = 5e-4  # the figures cannot show a smaller difference of correlations
_CONTROL = 10  # points of zeros in H; SNMF/R's grid moves them by about 40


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
    in_print = published_cells(published, table) if cells.k.iloc[0] == published[table]["k"] else {}
    texts = [
        in_print.get((column_name(cell.method, cell.value), cell.measure), "")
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


def _judged_cell(cell: pd.Series) -> Cell:
    ours, median, low, high = (
        printed(cell.measure, cell[key]) for key in ("ours", "median", "low", "high")
    )
    verdict = cell_verdict(cell)
    details = [verdict.replace("_", " ")] if verdict else []
    details.append(f"spread {low}–{high}" if low != high else "no spread")
    if median != ours:
        details.append(f"median {median}")
    return Cell(ours, f"({cell.published})" if cell.published else "", tuple(details), verdict)


def judged_layout(cells: pd.DataFrame, number: str, runs: int) -> Layout:
    """Lay out one of the tables with its verdicts."""
    start = (
        f"{_TITLES[number]}, k = {cells.k.iloc[0]}. Each entry is the mean of our {runs} runs, "
        "with any published value in brackets. The time is their total."
    )
    reading = (
        f"To show how much such a mean varies, we drew many sets of {runs} from the "
        f"{cells.restarts.max()} restarts, with replacement. The spread holds 95% of their means. "
        "The restarts' median is given too, where it differs from the mean."
    )
    return replace(
        laid_out(cells, _judged_cell, f"kim-park-{number}", start, reading), number=number
    )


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
        in_print = published_cells(published, table)
        first_column = next(iter(in_print))[0]
        for (column, measure), text in in_print.items():
            item = f"{table}: {column}: {measure}"
            title = f"Table {table[-1]}, {_column_title(column)}: {MEASURES[measure].title}"
            cell = ours.get((column, measure))
            row = Row(item, text, "", "not_comparable", NOT_RUN, kind="number", title=title)
            if cell is not None and measure == "seconds":
                first = (first_column, measure)
                ratio = f"{cell.ours / ours[first].ours:.2f}" if first in ours else "unknown"
                note = (
                    f"The machines differ. As a ratio to {_column_title(first_column)}: "
                    f"{ratio} ({float(text) / float(in_print[first]):.2f})."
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


@dataclass(frozen=True)
class Evidence:
    """Our results, and the published ones, on which Kim and Park's claims are judged."""

    tables: dict[str, pd.DataFrame]
    consensus: dict[str, pd.DataFrame]  # by method, then k
    sweeps: pd.DataFrame
    faces: pd.DataFrame | None
    published: Plain

    @classmethod
    def from_tables(cls, tables: dict[str, pd.DataFrame], published: Plain) -> "Evidence":
        """Gather the evidence from the workflow's tables, which are given by name."""
        figures = {"dur": tables["figure1"], "snmf_r": tables["figure2"]}
        return cls(
            tables={name: tables[name] for name in ("table1", "table2", "table3")},
            consensus={method: each.set_index("k") for method, each in figures.items()},
            sweeps=tables["sweeps"],
            faces=tables.get("faces"),
            published=published,
        )

    def as_published(self) -> "Evidence":
        """Return this with the printed cells in the place of ours."""
        tables = {name: published_table(self.published, name) for name in self.tables}
        return replace(self, tables=tables)

    def means(self, table: str, method: str) -> pd.DataFrame:
        """Return our cells of one method: the option's values × the measures."""
        cells = self.tables[table].query("method == @method").fillna({"value": 0})
        return cells.pivot(index="value", columns="measure", values="ours").round(9)

    def swept(self, dataset: str, method: str) -> pd.DataFrame:
        """Return the runs of one method's sweep on one data set."""
        return self.sweeps.query("dataset == @dataset and method == @method")


def _trends(evidence: Evidence) -> Iterator[Row]:
    for method, symbol, rises, falls in (("snmf_l", "α", "W", "H"), ("snmf_r", "β", "H", "W")):
        cases = {}
        for table, name in _DATA.items():
            for (_, low), (value, high) in pairwise(evidence.means(table, method).iterrows()):
                more, fewer = (high[f"zeros_{f}"] - low[f"zeros_{f}"] for f in (rises, falls))
                moved = f"{more:+.2f} points of zeros in {rises}, {fewer:+.2f} in {falls}"
                cases[f"{name} up to {symbol} = {value:g} ({moved})"] = more > 0 >= fewer
        claim = f"A larger {symbol} makes {rises} sparser and {falls} less sparse"
        yield judge_cases(f"{method} controls sparsity", claim, cases)


def _cost(evidence: Evidence) -> Iterator[Row]:
    errors = evidence.swept("allaml_scaled", "pgd").groupby("value").error.mean()
    yield judge_cases(
        "sparsity costs error",
        "Stronger constraints give larger errors, in general",
        {
            f"s_H up to {value:g} (error {low:.0f} to {high:.0f})": high > low
            for (_, low), (value, high) in pairwise(errors.items())
        },
    )


def _clustering(name: str, ours: pd.Series, theirs: pd.Series) -> dict[str, bool]:
    """Return the case that SNMF/R has the higher purity and the lower entropy."""
    numbers = [f"{m} {ours[m]:.3f} against {theirs[m]:.3f}" for m in ("purity", "entropy")]
    is_better = ours.purity > theirs.purity and ours.entropy < theirs.entropy
    return {f"{name} ({', '.join(numbers)})": bool(is_better)}


def _against_dur(evidence: Evidence) -> Iterator[Row]:
    cases: dict[str, bool] = {}
    for table, name in _DATA.items():
        dur = evidence.means(table, "dur").iloc[0]
        for beta, cells in evidence.means(table, "snmf_r").iterrows():
            cases |= _clustering(f"{name} at β = {beta:g}", cells, dur)
    claim = "SNMF/R has higher purity and lower entropy than NMF/DUR"
    yield judge_cases("snmf_r clusters better than dur", claim, cases)


def _table_3(evidence: Evidence) -> Iterator[Row]:
    ours = evidence.means("table3", "snmf_r").iloc[0]
    pgd = evidence.means("table3", "pgd").iloc[0]

    def named(words: str, measure: str) -> str:
        return f"{words} ({ours[measure]:.2f} against {pgd[measure]:.2f})"

    yield judge_cases(
        "snmf_r sparser and closer than pgd",
        "SNMF/R is sparser than SNMF/PGD in W and H, with a smaller error",
        {
            named("zeros in W", "zeros_W"): ours.zeros_W > pgd.zeros_W,
            named("zeros in H", "zeros_H"): ours.zeros_H > pgd.zeros_H,
            named("the error", "error"): ours.error < pgd.error,
        },
    )
    ratio = pgd.iterations / ours.iterations
    yield judge_claim(
        "snmf_r needs fewer iterations than pgd",
        "SNMF/R needs an order of magnitude fewer iterations than SNMF/PGD",
        ratio >= 10**0.5,
        f"{ratio:.1f} times fewer",
        "The test is a factor of 3.2, the least that rounds to ten on a log scale.",
    )
    yield not_tested(
        "snmf_r needs fewer seconds than pgd",
        "SNMF/R needs an order of magnitude less time than SNMF/PGD",
        f"{pgd.seconds / ours.seconds:.1f} times less",
        "Both the machine and the implementations of the two methods are different.",
    )


def _on_the_tables(evidence: Evidence) -> Iterator[Row]:
    """Judge the claims that the three tables decide, on our cells and on the printed ones."""
    claims = (_trends, _against_dur, _table_3)
    return with_paper(judged(claims, evidence), judged(claims, evidence.as_published()))


def _pgd_sweep(evidence: Evidence) -> Iterator[Row]:
    ours = evidence.means("table3", "snmf_r").iloc[0]
    sweep = evidence.swept("allaml_scaled", "pgd").groupby("value")[["purity", "entropy"]].mean()
    cases: dict[str, bool] = {}
    for s_h, row in sweep.iterrows():
        cases |= _clustering(f"s_H = {s_h:g}", ours, row)
    in_print = evidence.published["pgd_sweep"]
    theirs = evidence.as_published().means("table3", "snmf_r").iloc[0]
    [(numbers, _)] = _clustering("", theirs, pd.Series(in_print).astype(float)).items()
    claim = "SNMF/R clusters better than SNMF/PGD at any s_H"
    row = judge_cases("snmf_r clusters better than pgd", claim, cases)
    yield replace(row, in_paper=f"{numbers.strip(' ()')} at SNMF/PGD's best")
    for measure, best in (("purity", sweep.purity.max()), ("entropy", sweep.entropy.min())):
        title = f"In the text, SNMF/PGD's best {measure}"
        yield judge_number(f"text: pgd's best {measure}", title, in_print[measure], best)
    yield not_tested(
        "pgd fails on unscaled data",
        "Hoyer's Matlab code fails with a constraint on H unless the data is scaled down",
        f"purity {evidence.swept('allaml', 'pgd').purity.mean():.3f} without scaling",
        "The claim is about that code, which was not run. The figure is our own SNMF/PGD's.",
    )


def _cnmf(evidence: Evidence) -> Iterator[Row]:
    runs = evidence.swept("allaml", "cnmf").dropna(subset="error")
    zeros = runs.groupby(["value", "option"]).zeros_H.mean()  # the weakest penalty first
    name = "cnmf cannot control sparsity"
    claim = "CNMF's updates do not control sparsity well"
    if runs.value.nunique() < 2:
        yield not_tested(name, claim, "", NOT_RUN)
        return
    yield judge_claim(
        name,
        claim,
        zeros.max() - zeros.iloc[0] < _CONTROL,
        "zeros in H: "
        + "; ".join(f"{share:.1f}% at {option_title(o, v)}" for (v, o), share in zeros.items()),
        f"Control would be a stronger penalty that adds {_CONTROL} points of zeros, as SNMF/R's "
        "does. With α = 0, W can grow until β binds nothing, so α = β is tried too.",
    )


def _consensus(evidence: Evidence) -> Iterator[Row]:
    for method, table in evidence.consensus.items():
        rho = table.cophenetic
        name = f"{method} finds four clusters"
        claim = (
            f"For {METHODS[method].title}, the cophenetic correlation on CNS is maximal at k = 4"
        )
        if 4 not in rho:
            yield not_tested(name, claim, "", NOT_RUN)
            continue
        highest = list(rho.index[rho >= rho.max() - _TIE])
        tied = " or ".join(str(k) for k in highest if k != 4)
        is_tied = 4 in highest and tied
        yield judge_claim(
            name,
            claim,
            4 in highest,
            ", ".join(f"{value:.4f} at k = {k}" for k, value in rho.items()),
            f"It is as high at other ranks, so it cannot tell 4 from {tied}." if is_tied else "",
        )
    ours = evidence.consensus["snmf_r"]
    dur = evidence.consensus["dur"]
    yield judge_cases(
        "snmf_r's consensus is perfect",
        "SNMF/R's consensus is perfect for k = 2, 3 and 4",
        {f"k = {k} ({rho:.4f})": rho == 1 for k, rho in ours.cophenetic.items() if k in (2, 3, 4)},
    )
    name = "snmf_r's consensus drops at five"
    claim = "SNMF/R's correlation drops from k = 4 to 5"
    if {4, 5} <= set(ours.index):
        four, five = ours.cophenetic[[4, 5]]
        yield judge_claim(name, claim, five < four - _TIE, f"{four:.4f} to {five:.4f}", "")
    else:
        yield not_tested(name, claim, "", NOT_RUN)
    yield judge_cases(
        "snmf_r's consensus is finer than dur's",
        "SNMF/R has a higher correlation than NMF/DUR",
        {
            f"k = {k} ({ours.cophenetic[k]:.4f}, with a spread down to {low:.4f}, against "
            f"{dur.cophenetic[k]:.4f})": low > dur.cophenetic[k]
            for k, low in ours.low.items()
        },
        "The test is a lead beyond the spread of SNMF/R's correlation when its runs are redrawn.",
    )


def _faces(evidence: Evidence) -> Iterator[Row]:
    name = "snmf_l gives parts of faces"
    claim = "SNMF/L gives parts-based basis images"
    if evidence.faces is None:
        why = "The paper shows no such result. kim_park.faces.in_report checks it on the ORL faces."
        yield not_tested(name, claim, "", why)
        return
    standard = evidence.faces.query("method == 'mu'").cover.iloc[0]
    penalised = evidence.faces.query("method != 'mu'")
    yield judge_cases(
        name,
        claim,
        {
            f"α = {row.value:g} ({row.cover:.0%} against {standard:.0%})": row.cover < standard / 2
            for row in penalised.itertuples()
        },
        "A part covers under half the pixels that a basis image of standard NMF does.",
    )


def _cells(evidence: Evidence) -> Iterator[Row]:
    return cell_rows(evidence.tables, evidence.published)


CLAIMS = (_on_the_tables, _cost, _pgd_sweep, _cnmf, _consensus, _faces, _cells)
