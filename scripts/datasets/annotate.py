"""Match a data set's labels and sample sheet."""

from typing import Any

from sparsenmf.analysis.plan.job import located
from sparsenmf.analysis.prepare.keeping import annotations_of
from sparsenmf.analysis.settings.nouns import NOUNS
from sparsenmf.analysis.settings.stages import Sheets
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.steps.prepared import UNFITTED, Prepared
from sparsenmf.data import storage
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake) as log:
    data = Prepared.load(snakemake.input.data, without=["values", *UNFITTED])
    sheets = Sheets(**located(snakemake.params.sheets, snakemake))
    found = annotations_of(data, StudyFolders(earlier=[snakemake.input.shards]), sheets)
    log.info(NOUNS["plain"].filled("\n".join(found["notes"])))
    storage.save(snakemake.output[0], "annotations", found)
