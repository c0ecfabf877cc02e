"""Draw one of Kim and Park's consensus figures."""

from pathlib import Path
from typing import Any

from sparsenmf.compare.consensus import consensus_by_rank
from sparsenmf.fits.store import ReadStore
from sparsenmf.pipeline.blocks import experiments_of
from sparsenmf.pipeline.job import running
from sparsenmf.report import drawing
from sparsenmf.report.compare_figures import consensus_figure
from sparsenmf.report.tsv import write_tsv

snakemake: Any

with running(snakemake):
    experiments = experiments_of(snakemake.params.study["cns"])
    consensus = consensus_by_rank(ReadStore.named("cns", snakemake.input), experiments)
    write_tsv(snakemake.output.tsv, consensus.table)
    stem = Path(snakemake.output[0]).with_suffix("")
    drawing.save_as(consensus_figure(consensus, "CNS tumours"), stem)
