"""The folder of a cohort that was scored with a model: its figures, files and page."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sparsenmf.analysis.report import files
from sparsenmf.analysis.report.cohort_text import CohortSummary, cohort_findings
from sparsenmf.analysis.report.finding_figures import forest_figure, survival_figure
from sparsenmf.analysis.report.names import titles
from sparsenmf.analysis.report.page_rows import write_report_page
from sparsenmf.analysis.settings.nouns import NOUNS, Nouns
from sparsenmf.data import file_record
from sparsenmf.data.atomic_files import require_free, write_text
from sparsenmf.data.labelled import without_examples
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE, GREY
from sparsenmf.experiments.report.tsv import write_tables


@drawing.styled
def presence_figure(tables: dict[str, pd.DataFrame], names: dict[str, str], nouns: Nouns) -> Figure:
    """Draw each group's and each component's share in both cohorts."""
    parts = {
        f"Each group's share of the {nouns.samples}": tables["group_profiles"],
        f"Each {nouns.component}'s mean share of a {nouns.sample}": tables["components"],
    }
    figure = drawing.new_figure(9, 1.3 + 0.3 * max(map(len, parts.values())))
    for axes, (label, table) in zip(figure.subplots(1, 2), parts.items(), strict=True):
        rows = np.arange(len(table))
        axes.barh(rows - 0.19, table.model_share, 0.38, color=GREY, label="The first cohort")
        axes.barh(rows + 0.19, table.share, 0.38, color=BLUE, label="This cohort")
        axes.set_yticks(rows, list(map(drawing.short, titles(table.iloc[:, 0], names))))
        axes.set(xlabel=label, ylim=(len(table) - 0.4, -0.6))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, title="Cohort"
    )
    return figure


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier cohort."""
    require_free(folder, "cohort", files.COHORT_SUMMARY)


def write_cohort(
    folder: Path, title: str, tables: dict[str, pd.DataFrame], summary: CohortSummary
) -> None:
    """Write a cohort's tables, figures and page, in the place of any earlier ones."""
    file_record.remove(folder / name for name in files.OF_A_COHORT)
    write_text(folder / files.COHORT_SUMMARY, json.dumps(summary, indent=2, ensure_ascii=False))
    write_tables(folder, tables)
    names = summary["names"]
    nouns = NOUNS[summary["nouns"]]
    if "components" in tables:
        drawing.save_as(presence_figure(tables, names, nouns), folder / "presence")
    if summary["time"]:
        drawing.save_as(survival_figure(tables, names, summary["time"]), folder / "survival")
        drawing.save_as(forest_figure(tables, names), folder / "cox")
    write_report_page(
        folder,
        "cohort.html",
        title=title,
        tables=tables,
        summary=summary,
        names=names,
        n=nouns,
        findings=cohort_findings(tables, summary),
        notes=list(map(without_examples, summary["notes"])),
        files={f"{name}.tsv": files.COHORT_TABLES[name].format(**vars(nouns)) for name in tables},
    )
