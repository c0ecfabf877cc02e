"""Compare each setting with the first, over all the compared data sets."""

from pathlib import Path
from typing import Any

from sparsenmf.analysis.report.studies import differences_figure, tally, tally_conclusion
from sparsenmf.data.atomic_files import write_text
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.tsv import read_tsv, write_tsv
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    table = tally(list(map(read_tsv, snakemake.input)), snakemake.params.studies)
    stem = Path(snakemake.output[0]).with_suffix("")
    write_tsv(f"{stem}.tsv", table)
    write_text(f"{stem}.txt", "\n".join([*tally_conclusion(table), ""]))
    drawing.save_as(differences_figure(table), stem)
