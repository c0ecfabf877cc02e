"""The folder that `assign` writes."""

import json
from pathlib import Path

from sparsenmf.data.atomic_files import require_free, write_text
from sparsenmf.data.labelled import without_examples
from sparsenmf.report import drawing, lookup
from sparsenmf.report.pages import write_page
from sparsenmf.report.signature_figures import exposures_figure
from sparsenmf.report.tsv import write_tables
from sparsenmf.signatures.exposures import Exposures

_MARKER = "assignment.json"


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier assignment."""
    require_free(folder, "assignment", _MARKER)


def write_assignment(folder: Path, found: Exposures, notes: list[str], warnings: list[str]) -> None:
    """Write an assignment's tables, figure and page."""
    write_text(folder / _MARKER, json.dumps({"version": 1, "notes": notes, "warnings": warnings}))
    tables = {name: getattr(found, name) for name in ("H", "low", "high", "fit")}
    for name in (name for name, table in tables.items() if table is None):
        (folder / f"{name}.tsv").unlink(missing_ok=True)
    write_tables(folder, {name: table for name, table in tables.items() if table is not None})
    drawing.save_as(exposures_figure(found.H), folder / "exposures")
    write_page(
        folder / "report.html",
        "assignment.html",
        title="Known components in each sample",
        folder=folder,
        found=found,
        common=lookup.prevalence(found.H),
        notes=list(map(without_examples, notes)),
        warnings=warnings,
        lookup={
            "samples": list(found.H.index),
            "exposures": lookup.exposure_lines(found.H, found.fit, found.low, found.high),
        },
    )
