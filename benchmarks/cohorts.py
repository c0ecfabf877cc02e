"""How `project` treats samples that a model never saw: `python -m benchmarks.cohorts`."""

import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.quality import FITS, Rows, chosen_sets, measured
from benchmarks.real import RealSet
from sparsenmf import Answer, InputError, project
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, entries
from sparsenmf.experiments.report.tsv import write_tsv

_FEWEST_SAMPLES = 36
_MOST_SAMPLES = 1500  # on either side
_FITTED_SHARE = 0.6
_FEWEST_OF_A_KNOWN_CLASS = 3


def _asks(answer: Answer, matrix: LabelledMatrix) -> bool:
    try:
        project(answer, matrix)
    except InputError as error:
        if "recentre" not in str(error):
            raise
        return True
    return False


def _shifted(real: RealSet, matrix: LabelledMatrix) -> LabelledMatrix:
    """Give each feature an offset of its own, as another platform does: sd 1.5 in log2 units."""
    offsets = np.random.default_rng(0).normal(0, 1.5, len(matrix.features))
    if real.values in ("logs", "ratios"):
        return replace(matrix, values=matrices.dense(matrix.values) + offsets[:, None])
    values = matrices.scaled(matrix.values, rows=2**offsets)
    return replace(matrix, values=matrices.with_entries(values, entries(values).round()))


def cohorts(real: RealSet) -> Rows:
    """Fit some samples, without the third largest class, and score the others."""
    matrix, sheet = real.read()
    labels = sheet.label.fillna("").to_numpy(str)
    if len(labels) < _FEWEST_SAMPLES:
        return []
    classes = pd.Series(labels).value_counts().index
    is_new = labels == (classes[2] if len(classes) > 2 else None)
    draws = np.random.default_rng(0).random(len(labels))
    most = _MOST_SAMPLES / len(labels)
    is_fitted = draws < min(_FITTED_SHARE, most)
    is_scored = ~is_fitted & (draws > 1 - most)
    answer = real.analyze(matrix.with_samples(is_fitted & ~is_new), FITS, repeats=5)
    sizes = pd.Series(labels[is_fitted & ~is_new]).value_counts()
    is_known = np.isin(labels, sizes.index[sizes >= _FEWEST_OF_A_KNOWN_CLASS])
    known = matrix.with_samples(is_scored & is_known)
    with warnings.catch_warnings(action="ignore"):
        flags = project(answer, matrix.with_samples(is_scored), recentre=False).fit.unexplained
        subtypes = (matrix.with_samples(is_scored & (labels == name)) for name in classes[:2])
        row = {
            "known_unexplained": flags[is_known[is_scored]].mean(),
            "new_unexplained": flags[is_new[is_scored]].mean(),
            "asks_of_the_rest": _asks(answer, known),
            "asks_of_three": _asks(answer, known.with_samples(np.arange(3))),
            "asks_of_a_subtype": np.mean([_asks(answer, each) for each in subtypes]),
        }
        if real.kind == "bulk":
            row["asks_when_shifted"] = _asks(answer, _shifted(real, known))
    return [row]


def main(arguments: list[str]) -> None:
    table = measured(cohorts, chosen_sets(arguments))
    write_tsv("results/benchmarks/cohorts.tsv", table)
    scores = table.filter(regex="unexplained|asks").astype(float)
    print(scores.set_axis(table["set"]).round(2).to_string())
    print(scores.groupby([table.part, table.kind]).agg(["count", "mean"]).round(2).T.to_string())


if __name__ == "__main__":
    main(sys.argv[1:])
