"""Match a data set's reference before the fits, so that a mistake or a question costs none."""

from typing import Any

from sparsenmf.analysis.plan.job import located
from sparsenmf.analysis.settings.nouns import NOUNS
from sparsenmf.analysis.settings.stages import Answering
from sparsenmf.analysis.signatures.naming import aligned_reference
from sparsenmf.analysis.steps.prepared import UNFITTED, Prepared
from sparsenmf.data.atomic_files import write_text
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    data = Prepared.load(snakemake.input.data, without=["values", *UNFITTED])
    keys = Answering(**located(snakemake.params.matching, snakemake))
    notes = "\n".join(aligned_reference(data, keys).notes)
    write_text(snakemake.output[0], NOUNS["plain"].filled(notes))
