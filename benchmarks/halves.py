"""Whether what is called solid recurs in other samples: `python -m benchmarks.halves`."""

import sys

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.quality import FITS, Rows, chosen_sets, measured
from benchmarks.real import RealSet
from sparsenmf.analysis.groups.grouping import comes_back, crossed
from sparsenmf.analysis.model.projection import project
from sparsenmf.experiments.report.tsv import write_tsv

_SAMPLES = range(100, 4000)  # of the sets that are split


def halves(real: RealSet) -> Rows:
    """Return a row for each group of each half, against those that the other half's model gives."""
    matrix, _ = real.read()
    if len(matrix.samples) not in _SAMPLES:
        return []
    order = np.random.default_rng(0).permutation(len(matrix.samples))
    parts = [matrix.with_samples(np.sort(places)) for places in np.array_split(order, 2)]
    answers = [real.analyze(part, FITS) for part in parts]
    rows = []
    for half, (part, own, other) in enumerate(zip(parts, answers, answers[::-1], strict=True)):
        groups = own._result.grouping.shown.groups
        given = project(other._result.model, part).groups[0]
        recurring = comes_back(crossed(groups, given))
        about = {"half": half, "clear": own.evidence == "clear"}
        about["ari"] = adjusted_rand_score(groups, given)
        for solid, recurs in zip(own.tables["group_profiles"].solid, recurring, strict=True):
            rows.append(about | {"solid": solid, "recurs": recurs})
    return rows


def main(arguments: list[str]) -> None:
    table = measured(halves, chosen_sets(arguments))
    write_tsv("results/benchmarks/halves.tsv", table)
    print(table.groupby("solid").recurs.agg(["size", "sum"]))
    by_half = table.drop_duplicates(["set", "half"])
    print((by_half.ari >= 0.8).groupby(by_half.clear).agg(["size", "sum"]))


if __name__ == "__main__":
    main(sys.argv[1:])
