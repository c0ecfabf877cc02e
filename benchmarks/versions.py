"""This checkout and the last release, each as a warm process and as a command."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.contenders import HERE

RELEASE = "a4119ca"
PROGRAM = str(Path(sys.executable).with_name("sparsenmf"))
Job = dict[str, Any]


def seconds_of(command: list[Any], environment: dict[str, str] | None = None) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), env=environment, capture_output=True, check=True)
    return time.perf_counter() - started


class Version:
    """The package in this checkout, or else at a commit."""

    def __init__(self, commit: str | None = None) -> None:
        self.name = commit or "ours"
        self.environment = dict(os.environ)
        self._worker: subprocess.Popen | None = None
        if commit:
            self._checkout = tempfile.TemporaryDirectory()
            archive = subprocess.check_output(["git", "archive", commit], cwd=HERE.parent)
            subprocess.run(["tar", "-x", "-C", self._checkout.name], input=archive, check=True)
            self.environment["PYTHONPATH"] = f"{self._checkout.name}/src"

    def warm_up(self, job: Job) -> None:
        """Start a new process, so that no earlier work counts towards its memory."""
        self.close()
        self._worker = subprocess.Popen(
            [sys.executable, HERE / "whole_job_worker.py"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1,
            env=self.environment,
        )  # fmt: skip
        self.analyze(job)

    def analyze(self, job: Job) -> Job:
        assert self._worker and self._worker.stdin and self._worker.stdout
        self._worker.stdin.write(json.dumps(job) + "\n")
        return json.loads(self._worker.stdout.readline())

    def run(self, *arguments: object) -> float:
        """Return the seconds from the command to the report, in a new folder."""
        with tempfile.TemporaryDirectory() as out:
            return seconds_of([PROGRAM, "run", *arguments, f"--out={out}"], self.environment)

    def close(self) -> None:
        if self._worker:
            self._worker.communicate()
        self._worker = None
