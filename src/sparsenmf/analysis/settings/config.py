"""Load and check the config, and the keywords of `analyze`."""

import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from numbers import Number
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from sparsenmf.analysis.settings.cohorts import project_schema
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.keys import Plain, Schema, Table
from sparsenmf.errors import InputError
from sparsenmf.experiments.design import check_comparison
from sparsenmf.pipeline.config import refuse_repeated_keys
from sparsenmf.solvers.registry import check_option_names

Config = Plain

_SCIENTIFIC = re.compile(r"\d+(\.\d*)?[eE][+-]?\d+")
_GONE_AFTER_VERSION_1 = ("first_restarts", "first_resamples")
_TABLE_KEYS = Settings.keys_taking(Table)


def workflow_root() -> Path:
    """Return the folder of the Snakefile: inside the wheel, or else the checkout."""
    package = Path(__file__).resolve().parents[2]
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


def holds_names(key: str) -> bool:
    """Return whether a data set's key takes text alone, which may then look like a number."""
    schema = Settings.schema()["properties"].get(key, {})
    types = schema.get("items", schema).get("type", [])
    return types in ("string", ["string", "null"])


def _plain(value: object, key: str = "") -> Any:
    """Convert to JSON's types. YAML reads 1e-6 as text, and a data set named 2024 as a number."""
    if isinstance(value, Mapping):
        return {str(name): _plain(each, str(name)) for name, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(each, key) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    if isinstance(value, str) and _SCIENTIFIC.fullmatch(value) and not holds_names(key):
        return float(value)
    return value


def _cause(error: jsonschema.ValidationError) -> str:
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        wrong = next(key for key in dict(error.instance) if key not in schema["properties"])
        if wrong in _GONE_AFTER_VERSION_1:
            return f"`{wrong}` no longer does anything. Delete it."
        nearest = get_close_matches(wrong, schema["properties"], n=1, cutoff=0.3)
        hint = f"Did you mean `{nearest[0]}`?" if nearest else "docs/config.md lists the keys."
        return f"unknown key `{wrong}`. {schema.get('unknown_key', hint)}"
    if error.validator == "enum":
        choices = ["null" if each is None else str(each) for each in schema["enum"]]
        return f"{error.instance!r} is not one of: {', '.join(choices)}."
    return f"{error.message}. {schema.get('description', '')}".strip()


def _validate(values: Plain, schema: Schema, whole: str) -> None:
    errors = jsonschema.Draft202012Validator(schema).iter_errors(values)
    # A misspelt key explains a missing one, so it comes first.
    for error in sorted(errors, key=lambda each: each.validator != "additionalProperties"):
        place = ".".join(map(str, error.absolute_path)) or "the top level"
        raise InputError(f"In {whole}, at {place}: {_cause(error)}")


def _settings(entry: Plain, seed: int) -> Settings:
    settings = Settings.of(entry, seed)
    if comparison := settings.comparing.comparison:
        check_comparison(comparison)
    return settings


def _apart(keywords: Mapping[str, object]) -> tuple[Plain, Plain]:
    """Return the keywords with a placeholder for each table in memory, and then those tables."""
    plain: Plain = {}
    tables: Plain = {}
    for key, value in keywords.items():
        listed = value if key == "matrix" and isinstance(value, list | tuple) else [value]
        are_plain = all(isinstance(each, str | os.PathLike | Number | None) for each in listed)
        if key in ("matrix", *_TABLE_KEYS) and not are_plain:
            plain[key], tables[key] = "a table", value
        elif key == "cohorts" and isinstance(value, Mapping):
            plain[key], tables[key] = dict(value), {}
            for name in (name for name in value if isinstance(value[name], Mapping)):
                plain[key][name], tables[key][str(name)] = _apart(value[name])
        else:
            plain[key] = value
    return plain, tables


def _checked(keywords: Mapping[str, object], schema: Schema) -> Plain:
    plain, tables = _apart(keywords)
    entry = _plain(plain)
    _validate(entry, schema, "the settings")
    return merged(entry, tables)


def checked_settings(keywords: Mapping[str, object]) -> Settings:
    """Check a data set's keys as Python gives them, with tables in the place of some paths."""
    return _settings(_checked(keywords, Settings.schema()), seed=0)


def checked_project_keys(keywords: Mapping[str, object]) -> Plain:
    """Check the keys of `project`, and return them as a config would hold them."""
    return _checked(keywords, project_schema())


def config_schema(root: Path) -> Schema:
    """Return the schema of the whole config, with the keys of a data set."""
    schema = read_yaml(root / "workflow" / "schemas" / "config.schema.yaml")
    schema["properties"]["datasets"]["additionalProperties"] |= Settings.schema()
    return schema


def _migrated(changes: Plain) -> Plain:
    """Bring a user's config to version 2. One that names no version may be of version 1."""
    if changes.get("version", 1) != 1:
        return changes
    changes = _plain(changes) | {"version": 2}
    datasets = changes.get("datasets")
    entries = datasets.values() if isinstance(datasets, dict) else []
    for entry in (each for each in entries if isinstance(each, dict)):
        for key in _GONE_AFTER_VERSION_1:
            entry.pop(key, None)
    return changes


def load(changes: Plain, root: Path | None = None) -> Config:
    """Load config.yaml with `changes`, check it, and give each data set as its `Settings`."""
    root = root or workflow_root()
    defaults = _migrated(read_yaml(root / "config.yaml"))  # which a user may have edited, and kept
    config = _plain(merged(defaults, _migrated(changes)))
    config["papers"] = config.get("papers") or []
    config["datasets"] = config.get("datasets") or {}
    _validate(config, config_schema(root), "the config")
    try:
        place = "foley.comparison.sweeps"
        for method, options in config["foley"]["comparison"]["sweeps"].items():
            check_option_names(method, options or {})
        for name, entry in config["datasets"].items():
            place = f"datasets.{name}"
            config["datasets"][name] = _settings(entry, config["seed"])
    except InputError as error:
        raise InputError(f"In the config, at {place}: {error}") from None
    return config
