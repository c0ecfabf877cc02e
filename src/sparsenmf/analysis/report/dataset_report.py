"""The files that follow from a result: its further figures, front, comparison and report."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from sparsenmf.analysis.report import files, lookup, page_rows
from sparsenmf.analysis.report.cohort_text import presence
from sparsenmf.analysis.report.comparison_text import (
    compared_layout,
    conclusion,
    experiments_named,
    rank_explained,
)
from sparsenmf.analysis.report.methods_text import cited_in, methods_text
from sparsenmf.analysis.report.names import (
    marked,
    titles,
    with_numbered_folders,
    without_hidden_levels,
)
from sparsenmf.analysis.report.page_rows import write_report_page
from sparsenmf.analysis.report.signature_tables import carriers, exposures_in, prevalence
from sparsenmf.analysis.report.wording import number_of_groups
from sparsenmf.analysis.settings import thresholds
from sparsenmf.analysis.settings.comparison import Design
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.nouns import NOUNS
from sparsenmf.analysis.settings.stages import DEPTH
from sparsenmf.data.atomic_files import read_json
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import without_examples
from sparsenmf.experiments.report.names import front_title, methods_defined, setting_title, titled
from sparsenmf.experiments.report.tsv import read_tsv, write_tables, write_tsv
from sparsenmf.experiments.tables import option_and_value
from sparsenmf.pipeline.events import further_warnings
from sparsenmf.progress import announce

if TYPE_CHECKING:
    from pandas import DataFrame

    from sparsenmf.analysis.survey.store import Store
    from sparsenmf.experiments.fronts import Front

_MOST_COLUMNS = 15
_LONGEST_HEADING = 16
_ONLY_LINKED = (
    "W",
    "heatmap",
    "consensus",
    "clusters_by_rank",
    "reference_W",
    "reference_nearest",
    "survival",
)


def _explained(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Return the R² of each column for each `owner`: the groups, and then the components."""
    of_groups = tables["group_associations"].rename(columns={"group": "owner"})
    tests = tables["associations"].rename(columns={"component": "owner"})
    parts = of_groups, tests[tests["of"] == "component"]
    return pd.concat([part[["column", "owner", "r2"]].astype({"r2": float}) for part in parts])


def _strongest(tests: pd.DataFrame) -> pd.DataFrame:
    columns = tests.groupby("column").r2.max().nlargest(_MOST_COLUMNS).index
    return tests[tests.column.isin(columns)]


def _wide(
    names: dict[str, str], table: pd.DataFrame, rows: list[str], columns: str, values: str
) -> pd.DataFrame:
    """Pivot a long table to a column for each component or group, and keep its order."""
    wide = table.pivot_table(values, rows, columns, "first", sort=False).round(3)
    return wide.set_axis(titles(wide, names, _LONGEST_HEADING), axis=1).reset_index()


def _cohort(folder: Path) -> Plain:
    """Return what the page says of another cohort, which has a page of its own."""
    paths = (folder / f"{name}.tsv" for name in ("components", "group_profiles", "log_rank"))
    found = {path.stem: read_tsv(path) for path in paths if path.exists()}
    summary = read_json(folder / files.COHORT_SUMMARY)
    return found | summary | {"claim": presence(found, summary)}


def _comparison(folder: Path, title: str, design: Design, summary: Plain) -> Plain:
    cells = read_tsv(folder / "table.tsv") if design.table else None
    settings = {name: ranks[0].fitting for name, ranks in design.consensus.items()}
    tabled = {each.fitting.method for each in design.table}
    others = [*(each.method for each in settings.values()), *design.searches]
    return {
        "folder": folder,
        "experiments": experiments_named(design),
        "rank": rank_explained(design, summary),
        "conclusion": design.table and conclusion(cells),
        "layout": design.table and compared_layout(cells, title, design.runs),
        "definitions": methods_defined(name for name in others if name not in tabled),
        "consensus": {
            name: setting_title(each.method, *option_and_value(each.options))
            for name, each in settings.items()
        },
        "fronts": {method: front_title(method) for method in design.searches},
    }


def _without_hidden(
    tables: dict[str, pd.DataFrame], hidden: list[str], label_column: str | None
) -> dict[str, pd.DataFrame]:
    """Return the tables less every value of the columns that no key names."""
    shares = tables["shares_by_column"]
    sheet = tables["samples"]
    tables = tables | {
        "shares_by_column": shares[~shares.column.isin(hidden)],
        "samples": sheet.drop(columns=sheet.columns[1:].intersection(hidden)),
    }
    if "donor_tests" in tables:
        tables |= without_hidden_levels(tables, hidden)
    if label_column in hidden:
        tables["clusters"] = tables["clusters"].drop(columns="label")
        del tables["confusion"], tables["group_confusion"]
    return tables


def write_report(folder: Path, name: str, settings: Settings, explored: list[Plain]) -> None:
    """Write report.html. `explored` has the explorer's data for the front, if there is one."""
    announce("Writing the report")
    present = [table for table in files.TABLES if (folder / f"{table}.tsv").exists()]
    tables = {
        table: read_tsv(folder / f"{table}.tsv", as_text=table == "samples")
        for table in present
        if table not in _ONLY_LINKED
    }
    summary = read_json(folder / "summary.json")
    summary["notes"] = list(map(without_examples, summary["notes"]))
    hidden = summary["hidden_columns"]
    tables, (summary, explored) = with_numbered_folders(tables, hidden, summary, explored)
    tables = _without_hidden(tables, hidden, summary["label_column"])
    names = marked(summary["names"], summary["flags"])
    known = exposures_in(tables)
    design = Design.for_answer(settings.comparing, settings.fitting, summary)
    described = {f"{table}.tsv": files.TABLES[table] for table in present} | files.OTHERS
    if summary["kind"] != "genes":
        del described["enrichment/"]
    nouns = NOUNS[summary["nouns"]]
    title = files.title_for(name, settings)
    methods = methods_text(settings, summary, tables["rank_survey"], design)
    rows = page_rows.group_rows(tables, names), page_rows.component_rows(tables)
    explained = _explained(tables)
    is_technical = explained.column.isin([DEPTH, *settings.sheets.watched])
    write_report_page(
        folder,
        "dataset.html",
        title=title or name,
        settings=settings,
        thresholds=thresholds,
        summary=summary,
        tables=tables,
        n=nouns,
        names=names,
        warnings=further_warnings(summary),
        group_rows=rows[0],
        component_rows=rows[1],
        why_these_groups=number_of_groups(tables["levels"], summary["recommended_groups"], nouns),
        unlike_their_share=page_rows.unlike_their_largest_share(tables),
        by_technique=explained[is_technical].replace({"column": {DEPTH: nouns.total}}),
        by_sheet=explained[~is_technical],
        lookup=lookup.of_dataset(tables, summary, rows, settings.answering.markers),
        common=known and prevalence(carriers(known)),
        cohorts={name: _cohort(folder / "cohorts" / name) for name in settings.validating.cohorts},
        fronts=explored,
        comparison=design and _comparison(folder / "compare", title, design, summary),
        methods=methods,
        works=cited_in(" ".join(methods)),
        files={file: words.format(**vars(nouns)) for file, words in described.items()},
        strongest=_strongest,
        wide=partial(_wide, names),
    )


@dataclass(frozen=True)
class AnswerFolder:
    """A folder in which `write_result` has written, for `Answer.save` and for the jobs alike.

    The report alone needs no fits, solvers or figures, so those are loaded only when they are used.
    """

    path: Path
    name: str
    settings: Settings
    open_store: Callable[[], "Store"]

    def write(self, file: str) -> None:
        """Write one of `files.further_files`, and the files that go with it."""
        match Path(file).parts:
            case ["survival.png" | "cox.png" | "donors.png"]:
                self._write_figure(Path(file).stem)
            case ["front.tsv"]:
                self._write_front()
            case ["front", point, _]:
                write_tables(self.path / "front" / point, self._front.factors(point))
            case ["compare", figure]:
                self._write_comparison(Path(figure).stem)
            case ["report.html"]:
                self._write_report()
            case _:
                raise ValueError(f"{file} is no file of an answer")

    def _tables(self, *names: str) -> dict[str, "DataFrame"]:
        return {name: read_tsv(self.path / f"{name}.tsv") for name in names}

    def _write_figure(self, name: str) -> None:
        from sparsenmf.analysis.read.follow_up import time_title
        from sparsenmf.analysis.report.finding_figures import (
            donor_figure,
            forest_figure,
            survival_figure,
        )
        from sparsenmf.analysis.report.names import marked
        from sparsenmf.experiments.report import drawing

        summary = read_json(self.path / "summary.json")
        names = marked(summary["names"], summary["flags"])
        if name == "donors":
            tables = self._tables("donor_tests", "donor_shares")
            figure = donor_figure(tables, names, summary["hidden_columns"])
        elif name == "cox":
            figure = forest_figure(self._tables("cox"), names)
        else:
            assert self.settings.sheets.survival
            time = time_title(self.settings.sheets.survival)
            figure = survival_figure(self._tables("survival", "log_rank"), names, time)
        drawing.save_as(figure, self.path / name)

    @cached_property
    def _front(self) -> "Front":
        from sparsenmf.analysis.model.saved_model import Model
        from sparsenmf.analysis.report.comparison import answers_own_front

        basis = Model.load(self.path / "model.npz").fitted_basis
        return answers_own_front(self.open_store(), self.settings.fitting, basis)

    def _write_front(self) -> None:
        from sparsenmf.analysis.report.comparison_figures import fronts_figure
        from sparsenmf.experiments.report import drawing

        table = self._front.table
        subject = f"What sparsity costs at k = {self._front.search.experiment.k}"
        title = titled(files.title_for(self.name, self.settings), subject)
        write_tsv(self.path / "front.tsv", table)
        figure = fronts_figure(table.assign(method="budget"), title)
        drawing.save_as(figure, self.path / "front")

    def _write_comparison(self, part: str) -> None:
        from sparsenmf.analysis.report.comparison import Compared
        from sparsenmf.analysis.report.comparison_files import write_part

        summary = read_json(self.path / "summary.json")
        design = Design.for_answer(self.settings.comparing, self.settings.fitting, summary)
        assert design
        store = self.open_store()
        data = store.data.for_experiments(self.settings.fitting)
        title = files.title_for(self.name, self.settings)
        write_part(
            Compared(self.name, title, data, store.runs, design), self.path / "compare", part
        )

    def _write_report(self) -> None:
        explored = []
        if self.settings.tracing.points:
            from sparsenmf.experiments.report.explorer import explorer_front

            explored.append(explorer_front(self._front))
        write_report(self.path, self.name, self.settings, explored)
