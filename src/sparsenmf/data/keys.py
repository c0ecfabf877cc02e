"""Settings as plain values, and how a key is declared. This is light to import."""

from copy import deepcopy
from dataclasses import field
from typing import Any

Plain = dict[str, Any]  # a mapping as YAML or JSON holds it
Schema = Plain


def key(default: object, meaning: str, **rules: object) -> Any:
    """Declare a key. Its JSON Schema has `rules`, besides those that its type gives."""
    metadata = {"meaning": meaning, "rules": rules}
    return field(default_factory=lambda: deepcopy(default), metadata=metadata)
