"""Draw the basis images of the ORL faces."""

from pathlib import Path
from typing import Any

from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.experiments.runs import load_runs
from sparsenmf.papers.datasets import FACE_SHAPE
from sparsenmf.papers.figures import basis_images, faces_figure
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    table, bases = basis_images(load_runs(snakemake.input))
    write_tsv(snakemake.output.tsv, table)
    stem = Path(snakemake.output[0]).with_suffix("")
    drawing.save_as(faces_figure(table, bases, FACE_SHAPE), stem)
