"""Read the config, bring it to today's version, and check it against its schema."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from sparsenmf.data.keys import Plain, Schema
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import by_method, check_entry

Config = Plain

_SCIENTIFIC = re.compile(r"\d+(\.\d*)?[eE][+-]?\d+")
# The keys that only version 1 has: those of a data set, and that of a paper.
_GONE_FROM_DATASETS = ("first_restarts", "first_resamples")
_GONE_FROM_PAPERS = ("runs_per_job",)


def _repeats(node: yaml.Node | None, place: tuple[str, ...] = ()) -> Iterator[tuple[str, int, int]]:
    """Yield each repeated key with the keys above it, and its two lines."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _repeats(item, place)
    elif isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            name = str(key.value)
            if name in lines and name != "<<":
                yield ".".join([*place, name]), lines[name], key.start_mark.line + 1
            lines[name] = key.start_mark.line + 1
            yield from _repeats(value, (*place, name))


def refuse_repeated_keys(text: bytes | str, source: str) -> None:
    """Refuse a key that is written twice, since YAML would silently drop its first value."""
    with suppress(yaml.YAMLError):  # whatever loads the text reports that
        for key, first, second in _repeats(yaml.compose(text, yaml.SafeLoader)):
            lines = f"line {first}" if first == second else f"lines {first} and {second}"
            raise InputError(
                f"{source}, {lines}: the key `{key}` is written twice, and its first value would "
                "be lost. Delete one of the two, or put their contents under one."
            )


def typed(value: Any, schema: Schema) -> Any:
    """Read each text as the number, truth value or null that it spells, where the schema takes one.

    Snakemake's --config gives nested values as text.
    """
    if isinstance(value, dict):
        others = schema.get("additionalProperties") or {}
        own = schema.get("properties", {})
        return {key: typed(each, own.get(key, others)) for key, each in value.items()}
    if isinstance(value, list):
        return [typed(each, schema.get("items", {})) for each in value]
    with suppress(yaml.YAMLError):
        parsed = yaml.safe_load(value) if isinstance(value, str) else value
        types = {key: schema[key] for key in ("type", "enum") if key in schema}
        is_scalar = isinstance(parsed, int | float | None)
        if is_scalar and jsonschema.Draft202012Validator(types).is_valid(parsed):
            return parsed
    return value


def workflow_root() -> Path:
    """Return the folder of the Snakefile: inside the wheel, or else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundle" if (package / "bundle" / "Snakefile").exists() else package.parents[1]


def read_yaml(path: Path) -> Plain:
    """Read a YAML file that holds a mapping."""
    try:
        text = path.read_bytes()
        content = yaml.safe_load(text) or {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: it cannot be read as YAML. {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: a config holds `key: value` lines, as config.yaml does.")
    refuse_repeated_keys(text, str(path))
    return content


def merged(base: Plain, changes: Plain) -> Plain:
    """Apply changes to a config. Mappings merge, and anything else replaces."""
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if nested else value
    return result


def as_json(value: object, text_keys: Collection[str] = (), key: str = "") -> Any:
    """Convert to JSON's types. YAML reads 1e-6 as text, and a data set named 2024 as a number.

    The values of the `text_keys` stay text, though they may look like numbers.
    """
    if isinstance(value, Mapping):
        return {str(name): as_json(each, text_keys, str(name)) for name, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [as_json(each, text_keys, key) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    if isinstance(value, str) and _SCIENTIFIC.fullmatch(value) and key not in text_keys:
        return float(value)
    return value


def _cause(error: jsonschema.ValidationError) -> str:
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        wrong = next(key for key in dict(error.instance) if key not in schema["properties"])
        if wrong in (*_GONE_FROM_DATASETS, *_GONE_FROM_PAPERS):
            return f"`{wrong}` no longer does anything. Delete it."
        nearest = get_close_matches(wrong, schema["properties"], n=1, cutoff=0.3)
        hint = f"Did you mean `{nearest[0]}`?" if nearest else "docs/config.md lists the keys."
        return f"unknown key `{wrong}`. {schema.get('unknown_key', hint)}"
    if error.validator == "enum":
        choices = ["null" if each is None else str(each) for each in schema["enum"]]
        return f"{error.instance!r} is not one of: {', '.join(choices)}."
    return f"{error.message}. {schema.get('description', '')}".strip()


def validate(values: Plain, schema: Schema, whole: str) -> None:
    """Refuse values that break a schema. `whole` is what the message calls them."""
    errors = jsonschema.Draft202012Validator(schema).iter_errors(values)
    # A misspelt key explains a missing one, so it comes first.
    for error in sorted(errors, key=lambda each: each.validator != "additionalProperties"):
        place = ".".join(map(str, error.absolute_path)) or "the top level"
        raise InputError(f"In {whole}, at {place}: {_cause(error)}")


def _without(entry: Any, keys: Collection[str]) -> Any:
    if not isinstance(entry, Mapping):  # the schema reports that
        return entry
    return {key: value for key, value in entry.items() if key not in keys}


def _migrated(config: Plain) -> Plain:
    """Bring a user's config to version 2. One that names no version may be of version 1."""
    if config.get("version", 1) != 1:
        return config
    config = config | {"version": 2}
    for paper in config.keys() & {"kim_park", "foley"}:
        config[paper] = _without(config[paper], _GONE_FROM_PAPERS)
    if isinstance(datasets := config.get("datasets"), Mapping):
        config["datasets"] = {
            name: _without(entry, _GONE_FROM_DATASETS) for name, entry in datasets.items()
        }
    return config


def config_schema(root: Path) -> Schema:
    """Return the schema of the config. That of a data set's keys belongs to the analysis."""
    return read_yaml(root / "workflow" / "schemas" / "config.schema.yaml")


def load(changes: Plain, root: Path | None = None) -> Config:
    """Load config.yaml with `changes`, and check all of it but the entries under `datasets`."""
    root = root or workflow_root()
    defaults = _migrated(read_yaml(root / "config.yaml"))  # which a user may have edited, and kept
    given = merged(defaults, _migrated(changes))
    config = as_json(given) | {"datasets": given.get("datasets") or {}}
    config["papers"] = config.get("papers") or []
    validate(config, config_schema(root), "the config")
    added = config["kim_park"].setdefault("methods", {})  # an earlier config.yaml lacks it
    if printed := added.keys() & {"dur", "snmf_l", "snmf_r"}:
        raise InputError(
            f"In the config, at kim_park.methods: the tables already have {min(printed)}. For "
            "other weights, change `alphas` or `betas`."
        )
    sweeps = config["foley"]["comparison"]["sweeps"]
    for place, methods in (("kim_park.methods", added), ("foley.comparison.sweeps", sweeps)):
        try:
            for method, entry in by_method(methods).items():
                check_entry(method, entry)
        except InputError as error:
            raise InputError(f"In the config, at {place}: {error}") from None
    return config
