"""Write src/sparsenmf/analysis/settings/typed_keys.py, from the keys' declarations: `make keys`.

An editor reads source and runs none, so it needs the keys written out.
"""

import re
from dataclasses import fields
from pathlib import Path

from sparsenmf.analysis.api.assign import KEYS
from sparsenmf.analysis.settings.dataset import PRESETS, PROJECT_KEYS, Settings
from sparsenmf.analysis.settings.schema import type_text
from sparsenmf.analysis.settings.stages import Reading

START = f'''"""The keys' types, for editors and type checkers. `make keys` writes this file."""

from collections.abc import Collection, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

Preset = Literal{list(PRESETS)}
'''


def typed_dict(name: str, base: str, function: str, keys: list[str]) -> str:
    """Return the source of a class that has these keys."""
    lines = [f"class {name}({base}, total=False):", f'    """The keys of `{function}`."""', ""]
    lines += [f"    {key}: {type_text(Settings.declared()[key])}" for key in keys]
    return "\n".join(lines)


def source() -> str:
    """Return the source of the whole module."""
    reading = [each.name for each in fields(Reading)]
    assigning = [key for key in KEYS if key not in reading]
    projecting = [key for key in PROJECT_KEYS if key not in reading]
    others = [key for key in Settings.declared() if key not in KEYS]
    classes = [
        typed_dict("ReadingKeys", "TypedDict", "read_matrix", reading),
        typed_dict("AssignKeys", "ReadingKeys", "assign", assigning),
        typed_dict("ProjectKeys", "ReadingKeys", "project", projecting),
        typed_dict("Keys", "AssignKeys", "analyze", others),
    ]
    text = "\n\n".join([START, "\n\n\n".join(classes)]) + "\n"
    return re.sub(r"'(\S+?)'(?=[,\]])", r'"\1"', text)


if __name__ == "__main__":
    Path("src/sparsenmf/analysis/settings/typed_keys.py").write_text(source(), encoding="utf-8")
