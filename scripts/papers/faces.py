"""Draw the basis images of the ORL faces."""

from pathlib import Path
from typing import Any

from sparsenmf.analysis.components.store import ReadStore
from sparsenmf.analysis.plan.blocks import experiments_of
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.papers.decoders import FACE_SHAPE
from sparsenmf.papers.faces import basis_images
from sparsenmf.papers.kim_park_figures import faces_figure
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    experiments = experiments_of(snakemake.params.study["faces"])
    table, bases = basis_images(ReadStore.named("faces", snakemake.input), experiments)
    write_tsv(snakemake.output.tsv, table)
    stem = Path(snakemake.output[0]).with_suffix("")
    drawing.save_as(faces_figure(table, bases, FACE_SHAPE), stem)
