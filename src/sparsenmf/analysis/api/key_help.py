"""Show the declared keys and the presets in a function's `help()` and in its signature."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import Field
from typing import TypeVar

from sparsenmf.analysis.settings.dataset import PRESETS, Settings
from sparsenmf.analysis.settings.schema import default_of, type_text

Function = TypeVar("Function", bound=Callable[..., object])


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
