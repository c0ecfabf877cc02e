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
FINDINGS = Path("logs/findings.json")
ONLY_DATA_MISSING = Path("logs/only-data-missing")
_LIMITS = {"OUT_OF_MEMORY": ("memory", "mem_mb"), "TIMEOUT": ("time", "runtime")}  # as Slurm says


def forget_last_run(folder: Path = Path()) -> None:
    """Delete the records of the last run's progress and failures."""
    for path in (PROGRESS, STAGES, MESSAGES, FINDINGS, ONLY_DATA_MISSING):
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


def _said_in(log: Path) -> str:
    with suppress(OSError):
        return marked_lines(log.read_text("utf-8", "replace"))
    return ""


def _message(rule: str, log: Path, from_scheduler: str) -> str:
    """Return a failed job's own message, or else what is known of its end."""
    if message := _said_in(log):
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
    """A handler for Snakemake's logger, which records the progress and the jobs' messages."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results
        self.failed: dict[int, tuple[str, Path, str]] = {}
        self.logs: dict[int, Path] = {}
        self.said: list[str] = []  # by jobs that ended well, of a user's function that did not

    def emit(self, record: logging.LogRecord) -> None:
        """Take note of one event."""
        facts = vars(record)
        event = facts.get("event")
        if event == "progress":
            _write(PROGRESS, [facts["done"], facts["total"]])
        elif event in ("job_info", "job_error") and facts["log"]:
            log = Path(re.sub(r" \([a-z ]+ storage\)$", "", facts["log"][0]))
            self.logs[facts["jobid"]] = log
            if event == "job_error":
                self.failed[facts["jobid"]] = facts["rule_name"], log, facts.get("rule_msg") or ""
        elif event == "job_finished" and facts.get("job_id") in self.logs:
            self.failed.pop(facts["job_id"], None)  # on a retry
            self.said.append(_said_in(self.logs[facts["job_id"]]))

    def conclude(self, has_succeeded: bool) -> None:
        """Repeat the jobs' messages at the end, and say which files were moved."""
        failures = [_message(*job) for job in self.failed.values()]
        messages = list(dict.fromkeys(filter(None, self.said + failures)))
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


def print_findings(paths: Iterable[Path]) -> None:
    """Print each conclusion, and each report's headline, unless it is only in a storage."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # the locale's may lack a sample's letters
    for path in filter(Path.exists, paths):
        summary, scorecard = path.with_name("summary.json"), path.with_name("scorecard.tsv")
        if path.suffix == ".txt":
            print("", path.read_text("utf-8"), sep="\n", end="")
        elif summary.exists():
            lines = [f"The data set {path.parent.name}:", *headline_lines(read_json(summary))]
            print("", *lines, f"Report: {path}", sep="\n")
        elif scorecard.exists():
            print("", "The papers:", *verdict_lines(scorecard), f"Report: {path}", sep="\n")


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

    def record(self) -> list[Path]:
        """Note the files that hold the findings: the papers' first, and last those of all data."""
        endings = ("/report.html", "/compare/conclusion.txt", "/compare.txt")
        paths = {Path(each).absolute() for each in self._outputs() if each.endswith(endings)}
        ordered = sorted(
            paths, key=lambda path: (path.name == "compare.txt", len(path.parts), path)
        )
        _write(FINDINGS, list(map(str, ordered)))
        return ordered

    def at_exit(self) -> None:
        """Print the findings when the process ends."""
        atexit.register(print_findings, self.record())
