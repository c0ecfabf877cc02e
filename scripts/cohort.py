"""Score one of a data set's other cohorts with its model."""

from typing import Any

from sparsenmf.api.project import validated
from sparsenmf.model.saved_model import Model
from sparsenmf.pipeline.job import located, running
from sparsenmf.solvers.parallel import same_bits_as_a_job

snakemake: Any

with running(snakemake) as log, same_bits_as_a_job():
    entry = located(snakemake.params.entry, snakemake)
    scored = validated(Model.load(snakemake.input.model), snakemake.wildcards.cohort, entry)
    log.info("\n".join(scored.notes))
    scored.save(snakemake.output[0])
