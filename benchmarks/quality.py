"""Groups on real data: `python -m benchmarks.quality [ours] [peers] [halves] [SET ...]`."""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from benchmarks.contenders import HERE, ONE_THREAD, PEERS_PYTHON
from benchmarks.real import SETS
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.render.tsv import write_tsv
from sparsenmf.results.projection import project
from sparsenmf.results.separation import agreeing

SEEDS = range(3)
SPLITS = range(2)
_SPLIT_FROM = 100  # samples
_CONFIDENT = 0.9

Rows = list[dict[str, Any]]


def ours(name: str, seed: int) -> Rows:
    matrix, truth = SETS[name].read()
    untold = SETS[name].analyze(matrix, seed=seed)
    told = untold.at(groups=truth.label.nunique())
    row = {"method": "sparsenmf", "k": untold.k, "groups": untold.groups.nunique()}
    row["clear"] = untold.evidence == "clear"
    row["untold"] = adjusted_rand_score(truth.label, untold.groups)
    row["told"] = adjusted_rand_score(truth.label, told.groups)
    return [row]


def peers_groups(name: str, matrix: LabelledMatrix, classes: int, seed: int) -> Any:
    """By peer, and then by whether it was told the number of classes."""
    real = SETS[name]
    facts = {"kind": real.kind, "preset": real.keys.get("preset"), "seed": seed}
    facts["classes"] = classes
    facts["batches"] = next(iter(matrix.sample_columns.values()), None)
    facts["features"] = matrix.features
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(Path(folder) / "X.npz", sparse.csr_array(matrix.values.T), compressed=False)
        (Path(folder) / "facts.json").write_text(json.dumps(facts))
        command = [str(PEERS_PYTHON), str(HERE / "quality_peers.py"), folder]
        subprocess.run(command, env=ONE_THREAD, stdout=subprocess.DEVNULL, check=True)
        return json.loads((Path(folder) / "groups.json").read_text())


def peers(name: str, seed: int) -> Rows:
    matrix, truth = SETS[name].read()
    found = peers_groups(name, matrix, truth.label.nunique(), seed)
    return [
        {"method": method} | {way: adjusted_rand_score(truth.label, g) for way, g in ways.items()}
        for method, ways in found.items()
    ]


def halves(name: str, seed: int) -> Rows:
    """Each half's own groups, against those that the other half's model gives it."""
    matrix, _ = SETS[name].read()
    if len(matrix.samples) < _SPLIT_FROM:
        return []
    order = np.random.default_rng(seed).permutation(len(matrix.samples))
    parts = [matrix.with_samples(np.sort(places)) for places in np.array_split(order, 2)]
    results = [SETS[name].analyze(part, seed=seed)._result for part in parts]
    rows = []
    for part, own, other in zip(parts, results, results[::-1], strict=True):
        level = own.grouping.shown
        given = next(iter(other.model.groups(project(other.model, part).H).values()))
        agrees = agreeing(level.groups, given)
        confident = level.confidence >= _CONFIDENT
        row = {"clear": own.evidence == "clear", "groups": level.count}
        row["ari"] = adjusted_rand_score(level.groups, given)
        row |= {"confident": confident.sum(), "confident_agree": agrees[confident].sum()}
        rows.append(row | {"others": (~confident).sum(), "others_agree": agrees[~confident].sum()})
    return rows


def _one(task: tuple[Callable[[str, int], Rows], str, int]) -> Rows:
    measure, name, seed = task
    with warnings.catch_warnings(action="ignore"):
        rows = [
            {"kind": SETS[name].kind, "set": name, "seed": seed} | r for r in measure(name, seed)
        ]
    print(*rows, sep="\n", flush=True)
    return rows


def _table(measure: Callable[[str, int], Rows], names: list[str], seeds: range) -> pd.DataFrame:
    with ProcessPoolExecutor() as pool:
        results = pool.map(_one, [(measure, name, s) for s, name in product(seeds, names[::-1])])
        table = pd.DataFrame([row for rows in results for row in rows])
    write_tsv(f"results/benchmarks/quality_{measure.__name__}.tsv", table)
    return table


def main(arguments: list[str]) -> None:
    names = [name for name in SETS if name in arguments] or list(SETS)
    parts = {"ours", "peers", "halves"} & set(arguments) or {"ours", "peers", "halves"}
    for measure in (each for each in (ours, peers) if each.__name__ in parts):
        table = _table(measure, names, SEEDS).drop(columns="seed")
        by_set = table.groupby(["kind", "method", "set"]).mean()
        print(by_set.round(2).to_string())
        print(by_set.groupby(["kind", "method"])[["untold", "told"]].mean().round(3), flush=True)
    if "halves" in parts:
        table = _table(halves, names, SPLITS)
        table["replicates"] = table.ari >= 0.8
        print(table.groupby(["set", "clear"]).replicates.agg(["size", "sum"]))
        print(table.groupby("clear").replicates.agg(["size", "sum"]))
        for which in ("confident", "others"):
            shares = table[f"{which}_agree"] / table[which]
            print(
                f"{which} samples in the same group:", shares.groupby(table.clear).mean().to_dict()
            )


if __name__ == "__main__":
    main(sys.argv[1:])
