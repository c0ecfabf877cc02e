"""The commands `run`, `project`, `assign` and `reproduce`."""

import io
import json
import sys
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import yaml

from sparsenmf.analysis.plan.plan import DATA, Plan
from sparsenmf.analysis.read import sources
from sparsenmf.analysis.report.files import compared_parts, name_for
from sparsenmf.analysis.settings.config import TEXT_KEYS, checked_datasets, checked_settings
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.cli.arguments import parser
from sparsenmf.cli.launch import digests_in, launch, make_room
from sparsenmf.data.atomic_files import require_present
from sparsenmf.data.keys import Plain
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import with_functions
from sparsenmf.pipeline.config import load, merged, refuse_repeated_keys
from sparsenmf.pipeline.events import headline_lines, print_findings
from sparsenmf.pipeline.job import USERS_TO_MEND, plain_words
from sparsenmf.solvers.registry import Function, file_of

_FLAGS = ("preset", "labels", "ranks", "k", "front")


def _value(key: str, text: str) -> Any:
    """Parse a value as YAML, unless that would make a number of a name or of a range."""
    name = key.rpartition(".")[2]
    is_range = name == "ranks" and not text.startswith("{")  # the papers' ranks are a mapping
    is_text = is_range or name == "decimal" or name in TEXT_KEYS
    if is_text and not text.startswith("[") and (text != "null" or name == "separator"):
        return text
    refuse_repeated_keys(text, f"--set {key}")
    return yaml.safe_load(text)


def _settings(assignments: list[str]) -> Plain:
    """Return the KEY=VALUE pairs of --set as nested mappings."""
    result: Plain = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        try:
            value = _value(key, text)
        except yaml.YAMLError:
            equals = ""
        if not equals:
            raise InputError(f"--set {assignment}: write KEY=VALUE, with the value as in YAML.")
        for part in reversed(key.split(".")):
            value = {part: value}
        result = merged(result, value)
    return result


def _absolute(path: str | Path) -> str:
    require_present(path)
    return str(Path(path).absolute())


def _located_function(function: Function) -> Function:
    file = file_of(function)
    return _absolute(file) + str(function).removeprefix(file) if file else function


def _located(entry: Plain) -> Plain:
    """Return a data set's or a cohort's keys with absolute paths, as the jobs run elsewhere."""
    entry = dict(entry)
    for key, value in entry.items():
        if paths := Settings.paths_in(entry, key):
            found = list(map(_absolute, sources.expanded(paths) if key == "matrix" else paths))
            is_a_list = len(found) > 1 if key == "matrix" else isinstance(value, list)
            entry[key] = found if is_a_list else found[0]
        elif key == "compare":
            entry[key] = with_functions(value, _located_function)
        elif key == "cohorts":
            entry[key] = {name: _located(each) for name, each in value.items()}
    return entry


def _entry(arguments: Namespace) -> Plain:
    entry = _settings(arguments.set)
    entry |= {key: vars(arguments)[key] for key in _FLAGS if vars(arguments)[key] is not None}
    if arguments.compare:
        entry.setdefault("compare", True)
    return _located(checked_settings(entry | {"matrix": arguments.matrix}).entry)


def _run(arguments: Namespace) -> None:
    entry = _entry(arguments)
    for path in sources.watched(entry["matrix"]):
        if arguments.out.resolve().is_relative_to(path.resolve()):
            raise InputError(
                f"{arguments.out} is inside {path}, and would be read as data. Give another --out."
            )
    name = arguments.name or name_for(entry["matrix"])
    config = {"papers": [], "datasets": {name: entry}}
    plan = Plan(load(config))
    targets = plan.dataset_targets(name)
    report = arguments.out / "results/datasets" / name / "report.html"
    digests = sources.input_digest(entry["matrix"]), plan.datasets[name].digest

    def before() -> list[str]:
        if message := make_room(arguments.out, name, entry["matrix"], digests[0]):
            print(message, file=sys.stderr)
        is_of_other_data = digests_in(report.parent)[0] not in (None, digests[0])
        return [*plan.passes(name, "read"), DATA.format(name=name)] if is_of_other_data else []

    launch(config, targets, arguments.out, arguments.cores, arguments.profile, False, before)
    if digests_in(report.parent) != digests:
        raise InputError(
            f"{report.parent} is not of this input and these settings. Did the input "
            "change meanwhile? Run the same command again."
        )
    summary = json.loads(report.with_name("summary.json").read_bytes())
    lesser = [each for each in summary["problems"] if each not in summary["warnings"]]
    print(*summary["notes"], *lesser, "", *headline_lines(summary), sep="\n")
    if "measures" in compared_parts(plan.datasets[name]):
        print_findings([report.with_name("compare") / "conclusion.txt"])
    print(f"Report: {report}")


def _reproduce(arguments: Namespace) -> None:
    config = merged({"papers": ["kim_park", "foley"]}, _settings(arguments.set))
    checked = load(config)
    checked_datasets(checked)
    if not checked["papers"]:
        raise InputError("`papers` is empty, so there is nothing to reproduce.")
    folders = checked["sources"]["folders"]
    if arguments.data:
        folders = [arguments.data, *folders]
    config = merged(config, {"sources": {"folders": [str(Path(f).resolve()) for f in folders]}})
    config = with_functions(config, _located_function)
    launch(config, ["papers"], arguments.out, arguments.cores, arguments.profile, keep_going=True)
    print_findings([arguments.out / "results/report.html"])


def _project(arguments: Namespace) -> None:
    from sparsenmf.analysis.api.project import project
    from sparsenmf.analysis.report.cohort_files import check_folder
    from sparsenmf.experiments.report.tsv import tsv_text, write_tsv

    if arguments.out and arguments.out.exists():
        raise InputError(f"{arguments.out} exists. Give --out a new file.")
    if arguments.report:
        check_folder(arguments.report)
    scored = project(arguments.model, arguments.matrix, **_settings(arguments.set))
    print(*scored.notes, "", scored, sep="\n", file=sys.stderr)
    if arguments.report:
        scored.save(arguments.report)
        print(f"Report: {arguments.report / 'report.html'}", file=sys.stderr)
    groups = scored.tables["groups"].drop(columns="confidence")
    named = scored.tables["clusters"].merge(groups).set_index("sample")
    table = scored.H.join([named, scored.fit])
    if arguments.out:
        write_tsv(arguments.out, table)
    else:
        sys.stdout.write(tsv_text(table))


def _assign(arguments: Namespace) -> None:
    from sparsenmf.analysis.api.assign import assign
    from sparsenmf.analysis.report.assignment_files import check_folder

    check_folder(arguments.out)
    keys = {"threads": arguments.cores} | _settings(arguments.set)
    with warnings.catch_warnings(action="ignore"):  # they are printed below
        found = assign(arguments.matrix, arguments.reference, **keys)
    found.save(arguments.out)
    print(*found.notes, "", found, f"Report: {arguments.out / 'report.html'}", sep="\n")


def _show_warning(message: Warning | str, *_place: object, **_more: object) -> None:
    print(message, file=sys.stderr)


def main(argv: list[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # the locale's may lack a sample's letters
    arguments = parser().parse_args(argv)
    commands = {"run": _run, "project": _project, "assign": _assign, "reproduce": _reproduce}
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            commands[arguments.command](arguments)
    except USERS_TO_MEND as error:
        message = plain_words(error)
        if "set `" in message.lower():
            message += "\n(Here, `key: value` is written --set key=value.)"
        print(message, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. The same command carries on from here.", file=sys.stderr)
        return 130
    return 0
