"""Fitting in with the Snakemake that runs us, alone or as a module of another workflow."""

import atexit
import hashlib
import logging
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sparsenmf.data.keys import Plain
from sparsenmf.errors import InputError
from sparsenmf.pipeline.config import Config, config_schema, load, refuse_repeated_keys, typed
from sparsenmf.pipeline.job import ERROR_MARK
from sparsenmf.pipeline.output_folder import Results

_WRAPPERS = Path(".snakemake/interpreters")


def settings_from(config: Plain, origins: Any, root: Path, is_hosted: bool) -> Config:
    """Check the config that Snakemake has read. `origins` has its files, and what --config set."""
    schema = config_schema(root)
    for path in origins.configfiles:
        refuse_repeated_keys(Path(path).read_bytes(), str(path))
    for argument in origins.config_args or []:
        refuse_repeated_keys(argument.partition("=")[2], "--config")
    if is_hosted:
        config = {key: value for key, value in config.items() if key in schema["properties"]}
    as_text = {key: value for key, value in config.items() if key in origins.config}
    return load(config | typed(as_text, schema), root)


def storage_prefix(storage: Any) -> str | None:
    """Return the prefix of Snakemake's default storage, or None if it has no such storage."""
    return (storage.default_storage_prefix or "") if storage.default_storage_provider else None


class Guard(logging.Handler):
    """A handler for Snakemake's logger, which acts just before a job's outputs are deleted.

    `rules` is the folder of our own rules, since a host's files are not ours to move.
    """

    def __init__(self, results: Results, workflow: Any, rules: Path) -> None:
        super().__init__()
        self.results = results
        self.workflow = workflow
        self.rules = rules

    def emit(self, record: logging.LogRecord) -> None:
        """Clear the way for the jobs that Snakemake is about to start."""
        if vars(record).get("event") != "job_started" or self.workflow.touch:
            return
        for started in self.workflow.scheduler.running:
            if started.jobid not in vars(record)["jobs"]:
                continue
            for job in started.jobs if started.is_group() else [started]:
                if Path(job.rule.snakefile).resolve().is_relative_to(self.rules):
                    self.results.clear_the_way(map(Path, job.output))


class Keeper(logging.Handler):
    """A handler for Snakemake's logger, which stands in for `onstart` and `onerror`.

    Snakemake ignores those in a module.
    """

    def __init__(self, results: Results, is_dry_run: Callable[[], bool]) -> None:
        super().__init__()
        self.results = results
        self.is_dry_run = is_dry_run
        self.has_started = False
        self.has_succeeded = False

    def emit(self, record: logging.LogRecord) -> None:
        """Set the results aside when Snakemake lists the jobs that it is about to run."""
        facts = vars(record)
        if facts.get("event") == "progress":
            self.has_succeeded = facts["done"] == facts["total"]
        if facts.get("event") == "run_info" and not (self.has_started or self.is_dry_run()):
            self.has_started = True
            self.results.set_aside()
            atexit.register(self._finish)

    def _finish(self) -> None:
        for message in self.results.release(self.has_succeeded):
            print(message, file=sys.stderr)


def shell_safe_interpreter() -> str:
    """Return a path to Python that needs no quotes, since Snakemake does not quote it.

    A link would bring the whole environment into a copy or an archive of the folder.
    """
    quoted = shlex.quote(sys.executable)
    if quoted == sys.executable:
        return sys.executable
    wrapper = _WRAPPERS / hashlib.sha256(os.fsencode(quoted)).hexdigest()[:8]
    if not os.access(wrapper, os.X_OK):
        wrapper.parent.mkdir(parents=True, exist_ok=True)
        wrapper.write_bytes(os.fsencode(f'#!/bin/sh\nexec {quoted} "$@"\n'))
        wrapper.chmod(0o755)
    return str(wrapper)


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """End Snakemake with our own message, and no traceback, if the config cannot be used."""
    try:
        yield
    except InputError as error:
        sys.exit(f"{ERROR_MARK}{error}")
