"""Run the workflow in an output folder."""

from collections.abc import Callable
from pathlib import Path

import yaml

from sparsenmf.data.atomic_files import write_text
from sparsenmf.pipeline.launch import planned_files, run_snakemake
from sparsenmf.pipeline.output_folder import MARKER, claimed
from sparsenmf.settings.config import workflow_root
from sparsenmf.settings.keys import Plain


def _executor(cores: int, profile: str | None) -> list[str]:
    if not profile:
        return ["--profile", "none", "--cores", str(cores)]  # or $SNAKEMAKE_PROFILE would apply
    folder = Path(profile) if Path(profile).is_dir() else workflow_root() / "profiles" / profile
    return ["--profile", str(folder.resolve()), "--local-cores", str(cores)]


def launch(
    config: Plain,
    targets: list[str],
    out: Path,
    cores: int,
    profile: str | None,
    keep_going: bool,
    before: Callable[[], list[str]] = list,
) -> None:
    """Run the workflow for these targets in the folder `out`.

    `before` is called once the folder is ours, and returns the files to make again.
    """
    out = out.resolve()
    config_file = out / MARKER / "config.yaml"
    arguments = [*targets, "--snakefile", str(workflow_root() / "Snakefile")]
    arguments += ["--directory", str(out), "--configfile", str(config_file)]
    arguments += ["--workflow-profile", "none", "--scheduler", "greedy", "--rerun-incomplete"]
    arguments += ["--rerun-triggers", "mtime", "params", "input", "software-env"]  # as the profile
    # Our own lock, unlike Snakemake's, ends with the process, so a killed run needs no unlocking.
    arguments.append("--nolock")
    if keep_going:
        arguments.append("--keep-going")
    if not (out / ".snakemake" / "metadata").is_dir():
        arguments.append("--forceall")  # without its records, Snakemake would trust any old file
    arguments += _executor(cores, profile)

    def write_config() -> None:
        write_text(config_file, yaml.safe_dump(config, sort_keys=False))

    def planned() -> set[str]:
        write_config()
        return planned_files(arguments)

    with claimed(out, planned):
        write_config()
        if stale := before():
            arguments += ["--forcerun", *stale]
        run_snakemake(arguments, out, out / MARKER / "snakemake.log")
