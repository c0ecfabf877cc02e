"""Real cells, with each common population in turn thinned to 1%: `python -m benchmarks.thinned`."""

import warnings
from concurrent.futures import ProcessPoolExecutor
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

NAMES = ("pbmc_zheng_sorted", "kang_ifnb")
COMMON_FROM = 0.03  # of the cells
IN_SHARDS: dict[str, Any] = {"shards_from": 1000, "survey_samples": 1000}


def clusters_from_the_truth(values: Any, types: np.ndarray) -> np.ndarray:
    H = np.eye(types.max() + 1)[:, types]
    means = values @ H.T / H.sum(axis=1)
    fit = factorize(values, len(H), "hals", init=(means, H))
    return largest_component(fit.H, fit.W.sum(axis=0))


def thinned(name: str, population: str) -> tuple[LabelledMatrix, pd.Series]:
    matrix, truth = SETS[name].read()
    others = np.flatnonzero(truth.label != population)
    few = np.random.default_rng(0).permutation(np.flatnonzero(truth.label == population))
    kept = np.union1d(others, few[: round(len(others) / 99)])
    return matrix.with_samples(kept), truth.label.iloc[kept]


def scores(name: str, population: str) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    matrix, labels = thinned(name, population)
    types, names = pd.factorize(labels)

    def f1(groups: Any) -> float:
        found = pd.factorize(np.asarray(groups))[0]
        return float(best_f1(types, found)[names.get_loc(population)])

    whole = SETS[name].analyze(matrix)
    levels = whole.tables["groups"].drop(columns=["sample", "confidence"])
    peers = peers_groups(name, matrix, len(names), seed=0)
    row = {
        "set": name,
        "population": population,
        "ours": f1(whole.groups),
        "best level": max(f1(levels[each]) for each in levels),
        "in shards": f1(SETS[name].analyze(matrix, **IN_SHARDS).groups),
        "from the truth": f1(clusters_from_the_truth(whole._result.data.values, types)),
        "Leiden at 1": f1(peers["Leiden at 1"]["untold"]),
        "cnmf": f1(peers["cnmf"]["told"]),
    }
    print(row, flush=True)
    return row


def main() -> None:
    tasks = []
    for name in NAMES:
        shares = SETS[name].read()[1].label.value_counts(normalize=True)
        tasks += [(name, population) for population in shares.index[shares > COMMON_FROM]]
    with ProcessPoolExecutor() as pool:
        table = pd.DataFrame(pool.map(scores, *zip(*tasks, strict=True)))
    print(table.round(2).to_string(index=False))
    write_tsv("results/benchmarks/thinned.tsv", table)


if __name__ == "__main__":
    main()
