"""A result's tables, figures and model, as the files of its folder."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.report import dataset_figures, exports, files
from sparsenmf.analysis.report.exports import write_enrichment
from sparsenmf.analysis.report.summary import summary_of
from sparsenmf.analysis.report.summary_format import Summary
from sparsenmf.data import file_record
from sparsenmf.data.atomic_files import write_text
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.tsv import write_tables
from sparsenmf.progress import announce

Writer = Callable[[], None]


def _write_figure(folder: Path, result: Result, name: str) -> None:
    drawing.save_as(dataset_figures.figures_of(result)[name](result), folder / name)


def _write_plain_files(folder: Path, result: Result, summary: Summary) -> None:
    write_tables(folder, result.tables)
    result.model.save(folder / "model.npz")
    write_text(folder / "summary.json", json.dumps(summary, indent=2, ensure_ascii=False) + "\n")


def _drop_outdated(folder: Path) -> None:
    """Remove an earlier answer's optional files, which must not stand beside a new one."""
    found = (path for pattern in files.OPTIONAL_FILES for path in folder.glob(pattern))
    endings = (".tsv", ".png", ".pdf", ".md", ".tex", ".rnk", ".gmt")
    file_record.remove(path for path in found if path.suffix in endings)
    for summary in list(folder.glob(f"cohorts/*/{files.COHORT_SUMMARY}")):
        file_record.remove(map(summary.with_name, files.OF_A_COHORT))
    inner = [*folder.glob("front/*/"), *folder.glob("cohorts/*/")]
    for emptied in (*inner, *map(folder.joinpath, ("front", "cohorts", "compare", "enrichment"))):
        with suppress(OSError):
            emptied.rmdir()


def _writers(folder: Path, result: Result) -> list[Writer]:
    """Return functions that write every file. None needs another, so they may run at once."""
    summary = summary_of(result)
    sheets = {
        name: table for name, table in result.tables.items() if name not in files.FOR_PROGRAMS
    }
    return [
        partial(exports.write_workbook, folder / "tables.xlsx", sheets),
        *(partial(_write_figure, folder, result, name) for name in files.FIGURES),
        partial(write_enrichment, folder / "enrichment", result),
        partial(exports.write_h5ad, folder / "result.h5ad", result, summary),
        partial(_write_plain_files, folder, result, summary),
    ]


def _in_turn(writers: list[Writer]) -> None:
    for write in writers:
        write()


def write_result(
    folder: Path, result: Result, run_all: Callable[[list[Writer]], None] = _in_turn
) -> None:
    """Write the result's tables, figures and model. `run_all` may call the writers at once."""
    announce("Writing the tables and figures")
    _drop_outdated(folder)
    run_all(_writers(folder, result))
