"""Write a data set's front, a point of it, a part of its comparison, or its report."""

from pathlib import Path
from typing import Any

from sparsenmf.data.sample_sheet import load_annotations
from sparsenmf.fits.store import Store
from sparsenmf.pipeline.job import running
from sparsenmf.report.answer_folder import AnswerFolder
from sparsenmf.settings.dataset import Settings

snakemake: Any


def open_store() -> Store:
    """Open the data set's fits, with its labels."""
    return Store.beside(snakemake.input.data, load_annotations(snakemake.input.annotations))


with running(snakemake):
    settings = Settings.of(snakemake.params.entry, snakemake.params.seed)
    path = Path(snakemake.input.summary).parent
    folder = AnswerFolder(path, snakemake.wildcards.name, settings, open_store)
    folder.write(Path(snakemake.output[0]).relative_to(path).as_posix())
