"""Two things that YAML's readers leave undone: repeated keys, and values that arrive as text."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import jsonschema
import yaml

from sparsenmf.analysis.settings.keys import Schema
from sparsenmf.errors import InputError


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
