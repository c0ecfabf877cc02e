"""Prepare one of the papers' matrices."""

from typing import Any

from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.papers.datasets import prepared
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    matrix = LabelledMatrix.load(snakemake.input[0])
    prepared(matrix, **snakemake.params.steps).save(snakemake.output.data)
