"""Score one of a data set's other cohorts with its model."""

from pathlib import Path
from typing import Any

from sparsenmf.analysis.api.project import validated
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.plan.job import located
from sparsenmf.analysis.report.cohort_files import write_cohort
from sparsenmf.pipeline.job import running
from sparsenmf.solvers.parallel import same_bits_as_a_job

snakemake: Any

with running(snakemake) as log, same_bits_as_a_job():
    entry = located(snakemake.params.entry, snakemake)
    scored = validated(Model.load(snakemake.input.model), snakemake.wildcards.cohort, entry)
    log.info("\n".join(scored.notes))
    write_cohort(Path(snakemake.output[0]), scored.title, scored.tables, scored.summary)
