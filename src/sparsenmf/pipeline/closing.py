"""The last lines of a run: each finding, and the path of its report. This is light to import."""

import atexit
import csv
import io
import logging
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from sparsenmf.data.atomic_files import read_json
from sparsenmf.papers.headline import headline


def further_warnings(summary: Mapping[str, Any]) -> list[str]:
    """Return the warnings that no finding of the headline repeats."""
    reasons = [finding["reason"] for finding in summary["headline"]]
    return [each for each in summary["warnings"] if not any(each in reason for reason in reasons)]


def headline_lines(summary: Mapping[str, Any]) -> list[str]:
    """Return a line for each finding, and then one for each further warning."""
    findings = [
        f"{finding['claim']} {finding['reason']}".strip() for finding in summary["headline"]
    ]
    return findings + [f"Warning: {warning}" for warning in further_warnings(summary)]


def verdict_lines(scorecard: Path) -> list[str]:
    """Return the counts of a scorecard's verdicts."""
    with scorecard.open(encoding="utf-8", newline="") as file:
        return headline(list(csv.DictReader(file, delimiter="\t")))


def print_findings(reports: Iterable[Path]) -> None:
    """Print the headline and the path of each report. One that is only in a storage is left out."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # the locale's may lack a sample's letters
    for report in reports:
        summary, scorecard = report.with_name("summary.json"), report.with_name("scorecard.tsv")
        if report.exists() and summary.exists():
            lines = [f"The data set {report.parent.name}:", *headline_lines(read_json(summary))]
        elif report.exists() and scorecard.exists():
            lines = ["The papers:", *verdict_lines(scorecard)]
        else:
            continue
        print("", *lines, f"Report: {report}", sep="\n")


class Closing(logging.Handler):
    """A handler for Snakemake's logger, which has the findings printed after Snakemake's own lines.

    `outputs` gives the files of all the jobs that the targets need, whether they ran or not.
    """

    def __init__(
        self, outputs: Callable[[], Iterable[str]], is_dry_run: Callable[[], bool]
    ) -> None:
        super().__init__()
        self._outputs = outputs
        self._is_dry_run = is_dry_run

    def emit(self, record: logging.LogRecord) -> None:
        """Catch a run that had nothing to do, for which Snakemake skips `onsuccess`."""
        if str(record.msg).startswith("Nothing to be done") and not self._is_dry_run():
            self.at_exit()

    def at_exit(self) -> None:
        """Print the findings when the process ends, with the papers' first."""
        reports = {
            Path(each).absolute() for each in self._outputs() if each.endswith("report.html")
        }
        atexit.register(print_findings, sorted(reports, key=lambda path: (len(path.parts), path)))
