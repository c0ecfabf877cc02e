"""What a user hears of a run: its progress, its failures, and at the end its findings."""

import atexit
import csv
import io
import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sparsenmf.data.atomic_files import read_json
from sparsenmf.papers.headline import headline
from sparsenmf.pipeline.job import marked_lines
from sparsenmf.pipeline.output_folder import Results

PROGRESS = Path("logs/progress.json")
STAGES = Path("logs/stages.txt")
MESSAGES = Path("logs/messages.json")
ONLY_DATA_MISSING = Path("logs/only-data-missing")
_LIMITS = {"OUT_OF_MEMORY": ("memory", "mem_mb"), "TIMEOUT": ("time", "runtime")}  # as Slurm says


def forget_last_run(folder: Path = Path()) -> None:
    """Delete the records of the last run's progress and failures."""
    for path in (PROGRESS, STAGES, MESSAGES, ONLY_DATA_MISSING):
        (folder / path).unlink(missing_ok=True)


def _write(path: Path, content: object) -> None:
    with suppress(OSError):  # a full disk is the jobs' to report
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content), encoding="utf-8")


def read(path: Path) -> list:
    """Read a record of events, which is empty if the file is absent or is being written."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return []


def _message(rule: str, log: Path, from_scheduler: str) -> str:
    """Return a failed job's own message, or else what is known of its end."""
    with suppress(OSError):
        if message := marked_lines(log.read_text("utf-8", "replace")):
            return message
    for status, (limit, resource) in _LIMITS.items():
        if status in from_scheduler:
            return (
                f"A job of the rule {rule} was killed at its limit of {limit}. Raise `retries` in "
                f"the profile, or give it `set-resources: {{{rule}: {{{resource}: …}}}}`."
            )
    return (
        f"A job of the rule {rule} ended without a message. It may have been killed, for memory "
        f"or time, or have failed to start: see {log.absolute()} and Snakemake's own log."
    )


class Recorder(logging.Handler):
    """A handler for Snakemake's logger, which records the progress and the failed jobs."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results
        self.failed: dict[int, tuple[str, Path, str]] = {}

    def emit(self, record: logging.LogRecord) -> None:
        """Take note of one event."""
        facts = vars(record)
        event = facts.get("event")
        if event == "progress":
            _write(PROGRESS, [facts["done"], facts["total"]])
        elif event == "job_error" and facts["log"]:
            message = facts.get("rule_msg") or ""
            log = Path(re.sub(r" \([a-z ]+ storage\)$", "", facts["log"][0]))
            self.failed[facts["jobid"]] = facts["rule_name"], log, message
        elif event == "job_finished":  # on a retry
            self.failed.pop(facts.get("job_id", -1), None)

    def conclude(self, has_succeeded: bool) -> None:
        """Repeat the failed jobs' messages at the end, and say which files were moved."""
        messages = list(dict.fromkeys(_message(*job) for job in self.failed.values()))
        messages += self.results.release(has_succeeded)
        for message in messages:
            print(f"\n{message}\n", file=sys.stderr)
        _write(MESSAGES, messages)
        if {rule for rule, *_ in self.failed.values()} == {"download"}:
            ONLY_DATA_MISSING.touch()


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
