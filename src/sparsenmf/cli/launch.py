"""Run the workflow in an output folder."""

import json
import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path

import yaml

from sparsenmf.data.atomic_files import read_json, write_text
from sparsenmf.data.keys import Plain
from sparsenmf.errors import InputError
from sparsenmf.pipeline.config import read_yaml, workflow_root
from sparsenmf.pipeline.launch import only_run, run_snakemake
from sparsenmf.pipeline.output_folder import MARKER, RESULTS

_VERSION = 1


def _profile_folder(profile: str) -> Path:
    folder = Path(profile) if Path(profile).is_dir() else workflow_root() / "profiles" / profile
    return folder.resolve()


def _executor(cores: int, profile: str | None) -> list[str]:
    if not profile:
        return ["--profile", "none", "--cores", str(cores)]  # or $SNAKEMAKE_PROFILE would apply
    return ["--profile", str(_profile_folder(profile)), "--local-cores", str(cores)]


def _has_lost_its_records(out: Path, profile: str | None) -> bool:
    """Return whether Snakemake's records are absent from where this profile keeps them."""
    files = sorted(_profile_folder(profile).glob("*.yaml")) if profile else []
    keys = {key: value for file in files for key, value in read_yaml(file).items()}
    if keys.get("persistence-backend") != "db":
        return not (out / ".snakemake/metadata").is_dir()
    is_elsewhere = "persistence-backend-db-url" in keys
    return not (is_elsewhere or (out / ".snakemake/metadata.db").exists())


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
    is_taken = out.is_file() or any(out.glob("*"))
    if is_taken and not (out / MARKER).is_dir():
        raise InputError(
            f"{out} exists, and sparsenmf did not make it. Give --out a new or empty folder."
        )
    config_file = out / MARKER / "config.yaml"
    arguments = [*targets, "--snakefile", str(workflow_root() / "Snakefile")]
    arguments += ["--directory", str(out), "--configfile", str(config_file)]
    arguments += ["--workflow-profile", "none", "--scheduler", "greedy", "--rerun-incomplete"]
    arguments += ["--rerun-triggers", "mtime", "params", "input", "software-env"]  # as the profile
    # Our own lock, unlike Snakemake's, ends with the process, so a killed run needs no unlocking.
    arguments.append("--nolock")
    if keep_going:
        arguments.append("--keep-going")
    if _has_lost_its_records(out, profile):
        arguments.append("--forceall")  # without its records, Snakemake would trust any old file
    arguments += _executor(cores, profile)
    with only_run(out, out / MARKER):
        write_text(config_file, yaml.safe_dump(config, sort_keys=False))
        if stale := before():
            arguments += ["--forcerun", *stale]
        run_snakemake(arguments, out, out / MARKER / "snakemake.log")


def _recorded(path: Path) -> dict:
    try:
        return read_json(path)
    except (OSError, ValueError):
        return {}


def digests_in(folder: Path) -> tuple[str | None, str | None]:
    """Return the digests of the input and the settings that a data set's results came from."""
    summary = _recorded(folder / "summary.json")
    return summary.get("input_sha256"), summary.get("settings_sha256")


def make_room(out: Path, name: str, matrix: str | list[str], digest: str) -> str | None:
    """Keep the results of another file of the same name apart, and say so."""
    record = out / MARKER / "inputs.json"
    paths = _recorded(record).get("paths", {})
    folder = out / RESULTS / "datasets" / name
    message = None
    if paths.get(name) != matrix and digests_in(folder)[0] not in (None, digest):
        places = (out / RESULTS / "replaced" / f"{name}-{number}" for number in count(1))
        kept = next(place for place in places if not place.exists())
        shutil.copytree(folder, kept)
        earlier = paths.get(name)
        earlier = earlier if isinstance(earlier, str) else "other files"
        message = (
            f'"{name}" held the results of {earlier}. They are now in '
            f"{kept}. To keep several side by side, give each a --name."
        )
    write_text(record, json.dumps({"version": _VERSION, "paths": paths | {name: matrix}}))
    return message
