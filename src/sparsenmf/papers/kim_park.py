"""Kim and Park's cells and claims, judged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from sparsenmf.papers.cells import column_name, published_cells
from sparsenmf.papers.verdicts import (
    NOT_RUN,
    Row,
    as_printed,
    judge_cases,
    judge_claim,
    judge_number,
    not_tested,
)
from sparsenmf.report.names import MEASURES, option_title, setting_title
from sparsenmf.settings.keys import Plain
from sparsenmf.solvers.registry import METHODS

_DATA = {"table1": "ALLAML", "table2": "CNS"}
_TIE = 5e-4  # the figures cannot show a smaller difference of correlations
_CONTROL = 10  # points of zeros in H; SNMF/R's grid moves them by about 40


@dataclass(frozen=True)
class Evidence:
    """Our results, and the published ones, on which Kim and Park's claims are judged."""

    tables: dict[str, pd.DataFrame]
    consensus: dict[str, pd.DataFrame]  # by method, then k
    sweeps: pd.DataFrame
    faces: pd.DataFrame | None
    published: Plain

    @classmethod
    def of(cls, tables: dict[str, pd.DataFrame], published: Plain) -> "Evidence":
        """Gather the evidence from the workflow's tables, which are given by name."""
        figures = {"dur": tables["figure1"], "snmf_r": tables["figure2"]}
        return cls(
            tables={name: tables[name] for name in ("table1", "table2", "table3")},
            consensus={method: each.set_index("k") for method, each in figures.items()},
            sweeps=tables["sweeps"],
            faces=tables.get("faces"),
            published=published,
        )

    def means(self, table: str, method: str) -> pd.DataFrame:
        """Return our cells of one method: the option's values × the measures."""
        cells = self.tables[table].query("method == @method").fillna({"value": 0})
        return cells.pivot(index="value", columns="measure", values="ours").round(9)

    def swept(self, dataset: str, method: str) -> pd.DataFrame:
        """Return the runs of one method's sweep on one data set."""
        return self.sweeps.query("dataset == @dataset and method == @method")


def _column_title(column: str) -> str:
    method, _, value = column.partition(" ")
    option = METHODS[method].options[0] if value else ""
    return setting_title(method, option, float(value) if value else np.nan)


def _cells(evidence: Evidence) -> Iterator[Row]:
    for table, frame in evidence.tables.items():
        ours = {
            (column_name(cell.method, cell.value), cell.measure): cell
            for cell in frame.itertuples()
            if cell.published
        }
        printed = published_cells(evidence.published, table)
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
                    f"Another machine. As a ratio to {_column_title(first_column)}: "
                    f"{float(text) / float(printed[first]):.2f} published, {ratio} ours."
                )
                row = replace(row, ours=f"{cell.ours:.3f}", note=note)
            elif cell is not None:
                row = judge_number(item, title, text, cell.ours, (cell.low, cell.high))
                if row.verdict != "exact":
                    ends = dict.fromkeys(as_printed(end, text) for end in (cell.min, cell.max))
                    note = f"Single runs, which do not decide, give {' to '.join(ends)}."
                    row = replace(row, note=note)
            yield row


def _trends(evidence: Evidence) -> Iterator[Row]:
    for method, symbol, rises, falls in (("snmf_l", "α", "W", "H"), ("snmf_r", "β", "H", "W")):
        cases = {}
        for table, name in _DATA.items():
            for (_, low), (value, high) in pairwise(evidence.means(table, method).iterrows()):
                more, fewer = (high[f"zeros_{f}"] - low[f"zeros_{f}"] for f in (rises, falls))
                cases[f"{name} up to {symbol} = {value:g}"] = more > 0 >= fewer
        claim = f"A larger {symbol} makes {rises} sparser and {falls} less sparse"
        yield judge_cases(f"{method} controls sparsity", claim, cases)
    errors = evidence.swept("allaml_scaled", "pgd").groupby("value").error.mean()
    yield judge_cases(
        "sparsity costs error",
        "Stronger constraints give larger errors, in general",
        {
            f"s_H up to {value:g}": high > low
            for (_, low), (value, high) in pairwise(errors.items())
        },
        "SNMF/PGD fixes the sparseness, so a value below the data's own costs error too.",
    )


def _clusters_better(ours: pd.Series, theirs: pd.Series) -> bool:
    return bool(ours.purity > theirs.purity and ours.entropy < theirs.entropy)


def _against_dur(evidence: Evidence) -> Iterator[Row]:
    cases = {
        f"{name}, β = {beta:g}": _clusters_better(cells, evidence.means(table, "dur").iloc[0])
        for table, name in _DATA.items()
        for beta, cells in evidence.means(table, "snmf_r").iterrows()
    }
    claim = "SNMF/R has higher purity and lower entropy than NMF/DUR"
    yield judge_cases("snmf_r clusters better than dur", claim, cases)


def _against_pgd(evidence: Evidence) -> Iterator[Row]:
    ours = evidence.means("table3", "snmf_r").iloc[0]
    pgd = evidence.means("table3", "pgd").iloc[0]
    yield judge_cases(
        "snmf_r sparser and closer than pgd",
        "SNMF/R is sparser than SNMF/PGD in W and H, with a smaller error",
        {
            "zeros in W": ours.zeros_W > pgd.zeros_W,
            "zeros in H": ours.zeros_H > pgd.zeros_H,
            "the error": ours.error < pgd.error,
        },
    )
    sweep = evidence.swept("allaml_scaled", "pgd").groupby("value")[["purity", "entropy"]].mean()
    yield judge_cases(
        "snmf_r clusters better than pgd",
        "SNMF/R clusters better than SNMF/PGD at any s_H",
        {f"s_H = {s_h:g}": _clusters_better(ours, row) for s_h, row in sweep.iterrows()},
    )
    for measure, best in (("purity", sweep.purity.max()), ("entropy", sweep.entropy.min())):
        printed = evidence.published["pgd_sweep"][measure]
        title = f"In the text, SNMF/PGD's best {measure}"
        yield judge_number(f"text: pgd's best {measure}", title, printed, best)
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
        "Another machine, and another implementation of both methods.",
    )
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
        claim = f"For {METHODS[method].title}, the cophenetic correlation singles out k = 4 on CNS"
        if 4 not in rho:
            yield not_tested(name, claim, "", NOT_RUN)
            continue
        highest = list(rho.index[rho >= rho.max() - _TIE])
        yield judge_claim(
            name,
            claim,
            highest == [4],
            ", ".join(f"{value:.4f} at k = {k}" for k, value in rho.items()),
            f"k = 4 must be the only maximum. Within {_TIE} of it: "
            f"k = {', '.join(map(str, highest))}.",
        )
    ours = evidence.consensus["snmf_r"]
    dur = evidence.consensus["dur"]
    yield judge_cases(
        "snmf_r's consensus is perfect",
        "SNMF/R's consensus is perfect for k = 2, 3 and 4",
        {f"k = {k}": ours.cophenetic[k] == 1 for k in (2, 3, 4) if k in ours.index},
    )
    has_both = {4, 5} <= set(ours.index)
    yield judge_cases(
        "snmf_r's consensus drops at five",
        "SNMF/R's correlation drops from k = 4 to 5",
        {"k = 5": ours.cophenetic[5] < ours.cophenetic[4] - _TIE} if has_both else {},
    )
    yield judge_cases(
        "snmf_r's consensus is finer than dur's",
        "SNMF/R has a higher correlation than NMF/DUR",
        {f"k = {k}": ours.low[k] > dur.cophenetic[k] for k in ours.index},
        "Higher is by more than the spread of SNMF/R's correlation when its runs are drawn again.",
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
        {f"α = {row.value:g}": row.cover < standard / 2 for row in penalised.itertuples()},
        "A part covers under half the pixels that a basis image of standard NMF does.",
    )


CLAIMS = (_trends, _against_dur, _against_pgd, _cnmf, _consensus, _faces, _cells)
