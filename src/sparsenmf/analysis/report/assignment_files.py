"""The folder that `assign` writes."""

import json
from pathlib import Path

from sparsenmf.analysis.report import lookup
from sparsenmf.analysis.report.methods_text import assignment_method
from sparsenmf.analysis.report.page_rows import write_report_page
from sparsenmf.analysis.report.signature_figures import exposures_figure
from sparsenmf.analysis.report.signature_tables import carriers, prevalence, typical_count
from sparsenmf.analysis.settings.nouns import Nouns
from sparsenmf.analysis.signatures.exposures import Exposures, Profiles
from sparsenmf.data import file_record
from sparsenmf.data.atomic_files import require_free, write_text
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import without_examples
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.tsv import write_tables

_MARKER = "assignment.json"


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier assignment."""
    require_free(folder, "assignment", _MARKER)


def write_assignment(
    folder: Path, found: Exposures, record: Plain, profiles: Profiles | None, nouns: Nouns
) -> None:
    """Write an assignment's tables, figure and page. `record` is what assignment.json holds."""
    write_text(folder / _MARKER, json.dumps({"version": 1} | record))
    reference = record["reference"]
    tables = {name: getattr(found, name) for name in ("H", "low", "high", "fit")}
    tables["carriers"] = carriers(found)
    tables["signatures"] = prevalence(tables["carriers"])
    file_record.remove(folder / f"{name}.tsv" for name, table in tables.items() if table is None)
    write_tables(folder, {name: table for name, table in tables.items() if table is not None})
    drawing.save_as(exposures_figure(found.H, nouns), folder / "exposures")
    write_report_page(
        folder,
        "assignment.html",
        title=f"Known {nouns.components} in each {nouns.sample}",
        n=nouns,
        claim=typical_count(found.fit, found.H.shape[1], reference["file"], nouns),
        found=found,
        common=tables["signatures"],
        reference=reference,
        notes=list(map(without_examples, record["notes"])),
        warnings=record["warnings"],
        method=assignment_method(
            reference, reference["loss"] == "kl", nouns, found.low is not None
        ),
        lookup={
            "nouns": vars(nouns),
            "samples": list(found.H.index),
            "exposures": lookup.of_exposures(found, profiles),
        },
    )
