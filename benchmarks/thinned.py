"""Real cells, with each sorted population in turn thinned to 1%: `python -m benchmarks.thinned`."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.quality import peers_groups
from benchmarks.real import SETS
from benchmarks.scale import best_f1
from sparsenmf import factorize
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.render.tsv import write_tsv
from sparsenmf.runs.scores import largest_component

NAME = "pbmc_zheng_sorted"
IN_SHARDS: dict[str, Any] = {"shards_from": 1000, "survey_samples": 1000}


def clusters_from_the_truth(values: Any, types: np.ndarray) -> np.ndarray:
    H = np.eye(types.max() + 1)[:, types]
    means = values @ H.T / H.sum(axis=1)
    fit = factorize(values, len(H), "hals", init=(means, H))
    return largest_component(fit.H, fit.W.sum(axis=0))


def scores(matrix: LabelledMatrix, types: np.ndarray, rare: int) -> dict[str, float]:
    def f1(groups: Any) -> float:
        return float(best_f1(types, pd.factorize(np.asarray(groups))[0])[rare])

    whole = SETS[NAME].analyze(matrix)
    levels = whole.tables["groups"].drop(columns=["sample", "confidence"])
    peers = peers_groups(NAME, matrix, int(types.max()) + 1, seed=0)
    return {
        "ours": f1(whole.groups),
        "best level": max(f1(levels[each]) for each in levels),
        "in shards": f1(SETS[NAME].analyze(matrix, **IN_SHARDS).groups),
        "from the truth": f1(clusters_from_the_truth(whole._result.data.values, types)),
        "Leiden at 1": f1(peers["Leiden at 1"]["untold"]),
        "cnmf": f1(peers["cnmf"]["told"]),
    }


def main() -> None:
    warnings.simplefilter("ignore")
    matrix, truth = SETS[NAME].read()
    types, names = pd.factorize(truth.label)
    rows = []
    for rare, name in enumerate(names):
        others = np.flatnonzero(types != rare)
        few = np.random.default_rng(0).permutation(np.flatnonzero(types == rare))
        kept = np.union1d(others, few[: round(len(others) / 99)])
        rows.append({"population": name} | scores(matrix.with_samples(kept), types[kept], rare))
    table = pd.DataFrame(rows)
    print(table.round(2).to_string(index=False))
    write_tsv("results/benchmarks/thinned.tsv", table)


if __name__ == "__main__":
    main()
