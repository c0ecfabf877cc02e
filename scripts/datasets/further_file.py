"""Write one of the files that follow from a data set's answer, such as its front or its report."""

from pathlib import Path
from typing import Any

from sparsenmf.analysis.read.sample_sheet import load_annotations
from sparsenmf.analysis.report.dataset_report import AnswerFolder
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.survey.store import ReadStore, Store
from sparsenmf.pipeline.job import running

snakemake: Any


def open_store() -> Store:
    """Open the data set's fits, with its labels."""
    annotations = load_annotations(snakemake.input.annotations)
    return ReadStore.from_files(snakemake.input.data, snakemake.input.fits, annotations)


with running(snakemake):
    settings = Settings.from_entry(snakemake.params.entry, snakemake.params.seed)
    path = Path(snakemake.input.summary).parent
    folder = AnswerFolder(path, snakemake.wildcards.name, settings, open_store)
    folder.write(Path(snakemake.output[0]).relative_to(path).as_posix())
