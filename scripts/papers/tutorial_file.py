"""Write a paper's data set and its labels as CSV files."""

from typing import Any

import pandas as pd

from sparsenmf.data import matrices
from sparsenmf.data.atomic_files import write_text
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    matrix = LabelledMatrix.load(snakemake.input[0])
    values = pd.DataFrame(matrices.dense(matrix.values), matrix.features, matrix.samples)
    labels = pd.Series(matrix.sample_columns["label"], matrix.samples, name="label")
    write_text(snakemake.output.matrix, values.to_csv(index_label="id", float_format="%.10g"))
    write_text(snakemake.output.labels, labels.to_csv(index_label="sample"))
