"""Draw one of Kim and Park's consensus figures."""

from pathlib import Path
from typing import Any

from sparsenmf.analysis.components.store import ReadStore
from sparsenmf.analysis.plan.blocks import experiments_of
from sparsenmf.experiments.consensus_by_rank import consensus_by_rank
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.compare_figures import consensus_figure
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    experiments = experiments_of(snakemake.params.study["cns"])
    consensus = consensus_by_rank(ReadStore.named("cns", snakemake.input), experiments)
    write_tsv(snakemake.output.tsv, consensus.table)
    stem = Path(snakemake.output[0]).with_suffix("")
    drawing.save_as(consensus_figure(consensus, "CNS tumours"), stem)
