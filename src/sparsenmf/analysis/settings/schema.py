"""How a key is declared, and the schema that follows from its declaration."""

import re
from collections.abc import Collection, Mapping
from dataclasses import Field, fields
from types import NoneType, UnionType
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin

from sparsenmf.data.keys import Schema

File = Annotated[str, "a path"]
Table = Collection[
    object
]  # a pandas object or a list, which Python may give in the place of a file
Stage = TypeVar("Stage")
PATHS: Schema = {
    "type": ["string", "array"],
    "minLength": 1,
    "items": {"type": "string", "minLength": 1},
    "minItems": 1,
}

_JSON_TYPES: dict[object, str] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
    NoneType: "null",
}


def choices_of(annotation: object) -> tuple[object, ...]:
    """Return the members of a union, or else the one type."""
    is_union = get_origin(annotation) in (Union, UnionType)
    return get_args(annotation) if is_union else (annotation,)


def _schema_of_type(annotation: object) -> Schema:
    # A table never reaches the schema, and a path reaches it as text.
    choices = [str if each == File else each for each in choices_of(annotation) if each != Table]
    if get_origin(choices[0]) is Literal:
        nothing = [None] if NoneType in choices else []
        return {"enum": [*get_args(choices[0]), *nothing]}
    names = [_JSON_TYPES[get_origin(choice) or choice] for choice in choices]
    schema: Schema = {"type": names[0] if len(names) == 1 else names}
    for choice in choices:
        if get_origin(choice) is list:
            schema["items"] = _schema_of_type(get_args(choice)[0])
    return schema


def schema_of(*stages: type) -> Schema:
    """Return the schema of a mapping that holds these stages' keys, and no others."""
    declared = [each for stage in stages for each in fields(stage)]
    properties = {
        each.name: _schema_of_type(each.type) | each.metadata["rules"] for each in declared
    }
    return {"type": "object", "additionalProperties": False, "properties": properties}


def pick(stage: type[Stage], values: Mapping[str, object]) -> Stage:
    """Build a stage's settings from those of `values` that are its keys."""
    names = [each.name for each in fields(stage)]  # type: ignore[arg-type]
    return stage(**{name: values[name] for name in names if name in values})


def default_of(declared: Field) -> object:
    """Return the value that a key has when neither the user nor a preset sets it."""
    assert callable(declared.default_factory)
    return declared.default_factory()


def _text_of_type(annotation: object) -> str:
    if annotation == File:
        return "str | PathLike[str]"
    if annotation == list[File]:
        return f"Sequence[{_text_of_type(File)}]"
    if annotation is NoneType:
        return "None"
    text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return re.sub(r"(\w+\.)+(?=\w)", "", text).replace("list[int]", "Sequence[int]")


def type_text(declared: Field) -> str:
    """Return the annotation of all that Python may give for a key."""
    if choices := declared.metadata["rules"].get("enum"):
        return f"bool | Literal{[each for each in choices if isinstance(each, str)]}"
    return " | ".join(map(_text_of_type, choices_of(declared.type)))
