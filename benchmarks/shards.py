"""Real cells forced through shards, against the same in memory: `python -m benchmarks.shards`."""

import sys

from sklearn.metrics import adjusted_rand_score

from benchmarks.quality import FITS, Rows, chosen_sets, measured, rare_f1
from benchmarks.real import RealSet
from sparsenmf.experiments.report.tsv import write_tsv

SURVEYED = 2000
IN_SHARDS = {"shards_from": SURVEYED, "survey_samples": SURVEYED}


def both_ways(real: RealSet) -> Rows:
    matrix, truth = real.read()
    if len(matrix.samples) <= SURVEYED:
        return []
    row = {"cells": float(len(matrix.samples))}
    for way, keys in (("in memory", {}), ("in shards", IN_SHARDS)):
        groups = real.analyze(matrix, FITS, **keys).groups
        row[f"ARI {way}"] = adjusted_rand_score(truth.label, groups)
        row[f"rare F1 {way}"] = rare_f1(truth.label, groups)
    return [row]


def main(arguments: list[str]) -> None:
    table = measured(both_ways, [each for each in chosen_sets(arguments) if each.kind == "cells"])
    write_tsv("results/benchmarks/shards.tsv", table)
    print(table.round(3).to_string())


if __name__ == "__main__":
    main(sys.argv[1:])
