"""Which input a data set's results are of."""

import json
import shutil
from itertools import count
from pathlib import Path

from sparsenmf.data.storage import read_json, write_text
from sparsenmf.pipeline.output_folder import MARKER


def _recorded(path: Path) -> dict:
    try:
        return read_json(path)
    except (OSError, ValueError):
        return {}


def digests_in(folder: Path) -> tuple[str | None, str | None]:
    """Of the input and the settings that a data set's results were made from."""
    summary = _recorded(folder / "summary.json")
    return summary.get("input_sha256"), summary.get("settings_sha256")


def make_room(out: Path, name: str, matrix: str | list[str], digest: str) -> str | None:
    """Keep the results of another file of the same name apart, and say so."""
    record = out / MARKER / "inputs.json"
    paths = _recorded(record).get("paths", {})
    folder = out / "results/datasets" / name
    said = None
    if paths.get(name) != matrix and digests_in(folder)[0] not in (None, digest):
        places = (out / "results/replaced" / f"{name}-{number}" for number in count(1))
        kept = next(place for place in places if not place.exists())
        shutil.copytree(folder, kept)
        earlier = paths.get(name)
        earlier = earlier if isinstance(earlier, str) else "other files"
        said = (
            f'"{name}" held the results of {earlier}. They are now in '
            f"{kept}. To keep several side by side, give each a --name."
        )
    write_text(record, json.dumps({"version": 1, "paths": paths | {name: matrix}}))
    return said
