"""Count each setting's wins, ties and losses over the compared data sets."""

from pathlib import Path
from typing import Any

from sparsenmf.compare.tally import tally
from sparsenmf.pipeline.job import running
from sparsenmf.report import drawing
from sparsenmf.report.compare_figures import tally_figure
from sparsenmf.report.tsv import read_tsv, write_tsv

snakemake: Any

with running(snakemake):
    table = tally(list(map(read_tsv, snakemake.input)))
    write_tsv(snakemake.output[0], table)
    drawing.save_as(tally_figure(table), Path(snakemake.output[0]).with_suffix(""))
