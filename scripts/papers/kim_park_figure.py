"""Draw one of Kim and Park's consensus figures."""

from pathlib import Path
from typing import Any

from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.figures import consensus_figure
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.experiments.runs import FittedMatrix, load_runs
from sparsenmf.experiments.tables import consensus_by_rank
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    labels = FittedMatrix.load(snakemake.input.data).labels
    ranks = [runs.first(snakemake.params.runs) for runs in load_runs(snakemake.input.ranks)]
    consensus = consensus_by_rank(ranks)
    write_tsv(snakemake.output.tsv, consensus.table)
    stem = Path(snakemake.output[0]).with_suffix("")
    drawing.save_as(consensus_figure(consensus, labels, "CNS tumours"), stem)
