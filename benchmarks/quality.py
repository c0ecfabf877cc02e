"""Groups in real data, beside the peers: `python -m benchmarks.quality [--aside] [SET ...]`.

Our fits and the peers' groups are cached, so a change to the rule for groups is quick to try.
The studies that are set aside run only with `--aside`, which is for final figures.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from benchmarks.contenders import HERE, ONE_THREAD, PEERS_PYTHON
from benchmarks.real import RealSet, real_sets, set_aside
from sparsenmf.data import storage
from sparsenmf.data.atomic_files import read_json, write_text
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.experiments.report.tsv import write_tsv

CACHE = Path("results/benchmarks/cache")
FITS = CACHE / "fits"
OURS = "sparsenmf"
TIE = 0.02  # a smaller difference in a study's mean is neither a win nor a loss
_RARE_FROM = 10  # cells
_RARE_UP_TO = 0.02  # of the cells

Rows = list[dict[str, Any]]


def rare_f1(labels: ArrayLike, groups: ArrayLike) -> float:
    """Return the mean F1 of the best group for each rare class, or NaN if there is none."""
    counts = pd.crosstab(np.asarray(labels), np.asarray(groups)).to_numpy()
    sizes = counts.sum(axis=1)
    is_rare = (sizes >= _RARE_FROM) & (sizes <= _RARE_UP_TO * sizes.sum())
    best = (2 * counts / np.add.outer(sizes, counts.sum(axis=0))).max(axis=1)
    return float(best[is_rare].mean()) if is_rare.any() else np.nan


def scores(real: RealSet, labels: pd.Series, untold: ArrayLike, told: ArrayLike) -> dict[str, Any]:
    return {
        "groups": len(np.unique(untold)),
        "untold": adjusted_rand_score(labels, untold),
        "told": adjusted_rand_score(labels, told),
        "rare_f1": rare_f1(labels, untold) if real.kind == "cells" else np.nan,
    }


def ours(real: RealSet) -> Rows:
    matrix, truth = real.read()
    answer = real.analyze(matrix, FITS)
    told = answer.at(groups=truth.label.nunique())
    profiles = answer.tables["group_profiles"]
    row = {"method": OURS, **scores(real, truth.label, answer.groups, told.groups)}
    row["clear"] = answer.evidence == "clear"
    row["solid_groups"] = profiles.solid.sum()
    return [row]


def peers_groups(real: RealSet, matrix: LabelledMatrix, classes: int) -> dict[str, Any]:
    """Return the groups by peer, and then by whether it was told the number of classes."""
    facts = {"kind": real.kind, "values": real.values, "seed": 0, "classes": classes}
    facts["batches"] = matrix.sample_columns.get(real.adjust)
    facts["features"] = matrix.features
    script = HERE / "quality_peers.py"
    kept = CACHE / "peers" / f"{real.name}-{storage.digest([facts, script.read_text()])}.json"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            sparse.save_npz(folder / "X.npz", sparse.csr_array(matrix.values.T), compressed=False)
            (folder / "facts.json").write_text(json.dumps(facts))
            command = [PEERS_PYTHON, script, folder]
            subprocess.run(command, env=ONE_THREAD, stdout=subprocess.DEVNULL, check=True)
            write_text(kept, (folder / "groups.json").read_text())
    return read_json(kept)


def peers(real: RealSet) -> Rows:
    matrix, truth = real.read()
    found = peers_groups(real, matrix, truth.label.nunique())
    return [{"method": peer, **scores(real, truth.label, **ways)} for peer, ways in found.items()]


def _rows_of(measure: Callable[[RealSet], Rows], real: RealSet) -> Rows:
    about = {"kind": real.kind, "study": real.study, "set": real.name}
    about["part"] = "set aside" if real.study in set_aside() else "chosen on"
    with warnings.catch_warnings(action="ignore"):
        return [about | row for row in measure(real)]


def measured(measure: Callable[[RealSet], Rows], sets: list[RealSet]) -> pd.DataFrame:
    """Return the rows of every set. The slowest kinds of data start first."""
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(_rows_of, measure), sets[::-1])
        return pd.DataFrame([row for rows in results for row in rows])


def chosen_sets(arguments: list[str]) -> list[RealSet]:
    """Return the sets that are named, or else all that may be looked at."""
    named = [each for each in real_sets().values() if each.name in arguments]
    hidden = set() if "--aside" in arguments else set_aside()
    return named or [each for each in real_sets().values() if each.study not in hidden]


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """Return the means over the sets, and our wins, ties and losses over the studies."""
    measures = ["untold", "told"]
    means = table.groupby(["kind", "method"])[[*measures, "rare_f1"]].mean().round(3)
    by_study = table.groupby(["method", "kind", "study"])[measures].mean()
    for peer in table.method[table.method != OURS].unique():
        leads = (by_study.loc[OURS] - by_study.loc[peer]).dropna()
        for kind, of_kind in leads.groupby("kind"):
            for measure, lead in of_kind.items():
                counts = (lead > TIE).sum(), (lead.abs() <= TIE).sum(), (lead < -TIE).sum()
                means.loc[(kind, peer), f"we win-tie-lose, {measure}"] = "-".join(map(str, counts))
    return means.astype(object).fillna("")


def main(arguments: list[str]) -> None:
    sets = chosen_sets(arguments)
    table = pd.concat([measured(ours, sets), measured(peers, sets)], ignore_index=True)
    write_tsv("results/benchmarks/quality.tsv", table)
    print(table[table.method == OURS].drop(columns=["study", "method"]).round(2).to_string())
    for part, rows in [*table.groupby("part"), ("all", table)]:
        print(f"\n{part}:\n{summary(rows).to_string()}")


if __name__ == "__main__":
    main(sys.argv[1:])
