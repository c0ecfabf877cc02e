"""Count each setting's wins, ties and losses over the compared data sets."""

from pathlib import Path
from typing import Any

from sparsenmf.analysis.report.comparison import tally_figure
from sparsenmf.analysis.report.comparison_text import tally
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.tsv import read_tsv, write_tsv
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    table = tally(list(map(read_tsv, snakemake.input)))
    write_tsv(snakemake.output[0], table)
    drawing.save_as(tally_figure(table), Path(snakemake.output[0]).with_suffix(""))
