"""Check a data set's keys, from the config or from Python, and show them in `help()`."""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import Field
from numbers import Number
from typing import TypeVar

from sparsenmf.analysis.settings.comparison import check_comparison
from sparsenmf.analysis.settings.dataset import PRESETS, Settings, project_schema
from sparsenmf.analysis.settings.schema import Table, default_of, type_text
from sparsenmf.data.keys import Plain, Schema
from sparsenmf.errors import InputError
from sparsenmf.pipeline.config import (
    Config,
    as_json,
    merged,
    validate,
)

_TABLE_KEYS = Settings.keys_taking(Table)
# These take text alone, which may then look like a number.
TEXT_KEYS = {
    key
    for key, schema in Settings.schema()["properties"].items()
    if schema.get("items", schema).get("type") in ("string", ["string", "null"])
}
DATASETS_SCHEMA: Schema = {
    "propertyNames": {
        "pattern": r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$(?!\n)",
        "description": "A name is also a folder, so use letters, digits, dots, hyphens and "
        "underscores.",
    },
    "additionalProperties": Settings.schema()
    | {"required": ["matrix"], "description": "A data set needs at least `matrix: PATH`."},
}
Function = TypeVar("Function", bound=Callable[..., object])


def _settings(entry: Plain, seed: int) -> Settings:
    settings = Settings.from_entry(entry, seed)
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
    entry = as_json(plain, TEXT_KEYS)
    validate(entry, schema, "the settings")
    return merged(entry, tables)


def checked_settings(keywords: Mapping[str, object]) -> Settings:
    """Check a data set's keys as Python gives them, with tables in the place of some paths."""
    return _settings(_checked(keywords, Settings.schema()), seed=0)


def checked_project_keys(keywords: Mapping[str, object]) -> Plain:
    """Check the keys of `project`, and return them as a config would hold them."""
    return _checked(keywords, project_schema())


def checked_datasets(config: Config) -> dict[str, Settings]:
    """Check the data sets of a loaded config, and give each as its `Settings`."""
    entries = as_json(config["datasets"], TEXT_KEYS)
    validate({"datasets": entries}, {"properties": {"datasets": DATASETS_SCHEMA}}, "the config")
    datasets = {}
    for name, entry in entries.items():
        try:
            datasets[name] = _settings(entry, config["seed"])
        except InputError as error:
            raise InputError(f"In the config, at datasets.{name}: {error}") from None
    return datasets


def _entry(heading: str, text: str) -> str:
    return f"{heading}\n" + textwrap.fill(text, 92, initial_indent="    ", subsequent_indent="    ")


def _key_entry(key: Field) -> str:
    heading = f"{key.name} : {type_text(key)}, default {default_of(key)!r}"
    return _entry(heading, key.metadata["meaning"])


def _preset_entry(name: str) -> str:
    return _entry(name, ", ".join(f"{key}={value!r}" for key, value in PRESETS[name].items()))


def listing_keys(names: list[str]) -> Callable[[Function], Function]:
    """Return a decorator that lists these keys, which a function takes as `**keys`.

    In its docstring, `{keys}` and `{presets}` mark the places for the two lists.
    """
    keys = [Settings.declared()[name] for name in names]
    lists = {"keys": map(_key_entry, keys), "presets": map(_preset_entry, PRESETS)}
    keyword = inspect.Parameter.KEYWORD_ONLY
    added = [inspect.Parameter(key.name, keyword, default=default_of(key)) for key in keys]

    def decorate(function: Function) -> Function:
        text = inspect.getdoc(function) or ""
        for mark, entries in lists.items():
            text = text.replace(f"{{{mark}}}", "\n".join(entries))
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        function.__doc__ = text
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *added])
        return function

    return decorate
