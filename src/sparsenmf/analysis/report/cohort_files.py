"""The folder of a cohort that was scored with a model."""

import json
from pathlib import Path
from typing import TypedDict

import pandas as pd

from sparsenmf.analysis.report import files
from sparsenmf.analysis.report.cohort_figure import presence_figure
from sparsenmf.analysis.report.cohort_wording import cohort_findings
from sparsenmf.analysis.report.nouns import NOUNS
from sparsenmf.analysis.report.page_rows import write_report_page
from sparsenmf.analysis.report.survival_figure import forest_figure, survival_figure
from sparsenmf.data import file_record
from sparsenmf.data.atomic_files import require_free, write_text
from sparsenmf.data.labelled import without_examples
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.tsv import write_tables

VERSION = 1


class CohortSummary(TypedDict):
    """What projection.json holds. docs/outputs.md says what each key means."""

    version: int
    samples: int
    recentred: bool
    unexplained: int | None
    label_column: str | None
    shows_labels: bool
    group_agreement: dict[str, float] | None
    names: dict[str, str]
    time: str | None
    unit: str
    nouns: str
    notes: list[str]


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
        files={f"{name}.tsv": nouns.said(files.COHORT_TABLES[name]) for name in tables},
    )
