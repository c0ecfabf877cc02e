"""Components in real data: `python -m benchmarks.components [--aside] [--cnmf] [SET ...]`.

Each method gets each half of a set's samples, and chooses its own k. All the samples are then
scored against both answers. `--cnmf` adds the `cnmf` package, on two sets.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import average_precision_score, roc_auc_score, silhouette_score
from threadpoolctl import threadpool_limits

from benchmarks.contenders import HERE, ONE_THREAD, PEERS_PYTHON
from benchmarks.quality import OURS, Rows, chosen_sets, measured
from benchmarks.real import RealSet
from sparsenmf import factorize
from sparsenmf.analysis.components.choice import overfit_for, usual_rank
from sparsenmf.analysis.model.solution import FitInMemory, solve
from sparsenmf.analysis.prepare.stage import Preparing
from sparsenmf.analysis.settings.config import checked_settings
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.data.labelled import LabelledMatrix, numbered
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.losses import FROBENIUS
from sparsenmf.solvers.matrix import Matrix

AGREE_FROM = 0.8  # the correlation of two components' shares
SPLITS = 3
LADDER = [2, 3, 4, 6, 8, 12, 16, 24, 32]
CNMF_RANKS = [3, 4, 6, 8, 12, 16, 24]
CNMF_SETS = ["pbmc_zheng_sorted", "kang_ifnb"]
CNMF_SILHOUETTE = 0.9
AT_12 = f"{OURS}, k = 12"
_FEWEST_BULK_SAMPLES = 100
_FEWEST_OF_A_CLASS = 10

Found = tuple[ndarray, ndarray | None]  # Wᵀ, and any stability


def _prepared(matrix: LabelledMatrix, settings: Settings) -> Prepared:
    with tempfile.TemporaryDirectory() as folder:
        return Preparing.from_plain(settings.preparing).prepared(matrix, StudyFolders(folder))


def by_us(settings: Settings, k: int | None, values: Values) -> Found:
    """Run the stages of `analyze` that find the components, on values that are prepared."""
    features, samples = map(numbered, ("feature", "sample"), values.shape)
    data = _prepared(LabelledMatrix(values, features, samples), checked_settings({}))
    fitting, answering = settings.fitting, settings.answering
    overfit = overfit_for(data, fitting, settings.survey.min_gain, threads=1)
    start = FitInMemory.from_overfit(
        data, overfit, k or usual_rank(overfit, settings.survey), fitting, answering
    )
    solution = solve(start, None, fitting, answering)
    W = pd.DataFrame(solution.model.W, data.features).reindex(features, fill_value=0)
    return W.to_numpy().T, solution.stability


def _cnmf_ranks(values: Values) -> list[int]:
    return [k for k in CNMF_RANKS if k <= values.shape[1] / 3]


def _largest_stable(silhouettes: dict[int, float]) -> int:
    stable = [k for k, width in silhouettes.items() if width >= CNMF_SILHOUETTE]
    return max(stable, default=max(silhouettes, key=silhouettes.__getitem__))


def by_cnmfs_recipe(values: Values) -> Found:
    """Cluster the components of eight rough restarts of our solver, and take their medians."""
    silhouettes, medians = {}, {}
    for k in _cnmf_ranks(values):
        fits = [factorize(values, k, "hals", seed=seed, tol=1e-4) for seed in range(8)]
        members = unit_rows(np.vstack([fit.W.T for fit in fits]))
        clusters = KMeans(k, n_init=10, random_state=0).fit_predict(members)
        silhouettes[k] = silhouette_score(members, clusters)
        medians[k] = pd.DataFrame(members).groupby(clusters).median().to_numpy()
    return medians[_largest_stable(silhouettes)], None


def by_cnmf(values: Values) -> Found:
    """Run the package on the same values. It leaves k to its user, who follows the recipe."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "values.npy", matrices.dense(values))
        command = [PEERS_PYTHON, HERE / "components_peer.py", folder, *_cnmf_ranks(values)]
        subprocess.run(list(map(str, command)), env=ONE_THREAD, capture_output=True, check=True)
        found = np.load(folder / "found.npz")
        k = _largest_stable(dict(zip(_cnmf_ranks(values), found["silhouettes"], strict=True)))
        return found[f"k{k}"], None


def shares_of(values: Values, Wt: ndarray) -> ndarray:
    H = FROBENIUS.refit(
        Matrix.from_values(values), Wt * matrices.reciprocal(Wt.sum(axis=1))[:, None]
    )
    return H * matrices.reciprocal(H.sum(axis=0))


def agree(first: ndarray, second: ndarray) -> ndarray:
    """Return which of one answer's components agree with which of another's, from their shares."""
    first, second = (unit_rows(X - X.mean(axis=1, keepdims=True)) for X in (first, second))
    return first @ second.T >= AGREE_FROM


def coming_back(first: ndarray, second: ndarray) -> int:
    pairs = agree(first, second)
    return int(pairs[linear_sum_assignment(pairs, maximize=True)].sum())


def cover(shares: ndarray, labels: pd.Series) -> float:
    """Return the mean over the classes of the average precision of each one's best component."""
    sizes = labels.value_counts()
    classes = [(labels == name).to_numpy() for name in sizes.index[sizes >= _FEWEST_OF_A_CLASS]]
    best = [max(average_precision_score(members, row) for row in shares) for members in classes]
    return float(np.mean(best))


def _ladder_shares(values: Values, half: Values) -> ndarray:
    ranks = [k for k in LADDER if k <= half.shape[1] / 3]
    fits = [factorize(half, k, "hals", init="nndsvd", tol=1e-5) for k in ranks]
    return np.vstack([shares_of(values, fit.W.T) for fit in fits])


def _on_one_split(
    methods: dict[str, Callable[[Values], Found]], values: Values, labels: pd.Series, seed: int
) -> Rows:
    order = np.random.default_rng(seed).permutation(len(labels))
    halves = [values[:, np.sort(places)] for places in np.array_split(order, 2)]
    of_the_other = [_ladder_shares(values, half) for half in reversed(halves)]
    rows = []
    for name, method in methods.items():
        started = time.perf_counter()
        answers = list(map(method, halves))
        seconds = (time.perf_counter() - started) / 2
        shares = [shares_of(values, Wt) for Wt, _ in answers]
        for (_, stability), own, other in zip(answers, shares, of_the_other, strict=True):
            is_real = agree(own, other).any(axis=1)
            row: dict[str, Any] = {"method": name, "split": seed, "k": len(own)}
            row |= {"come_back": coming_back(*shares), "real": is_real.mean()}
            row |= {"cover": cover(own, labels), "seconds": seconds}
            rows.append(row | {"is_real": is_real, "stability": stability})
    return rows


def on_halves(with_cnmf: bool, real: RealSet) -> Rows:
    matrix, truth = real.read()
    if real.kind == "bulk" and len(truth) < _FEWEST_BULK_SAMPLES:
        return []
    settings = checked_settings(real.keys)
    methods: dict[str, Callable[[Values], Found]] = {OURS: partial(by_us, settings, None)}
    methods["cNMF's recipe"] = by_cnmfs_recipe
    if real.kind != "bulk":
        methods[AT_12] = partial(by_us, settings, 12)
    peer = {"cnmf": by_cnmf} if with_cnmf and real.name in CNMF_SETS else {}
    with threadpool_limits(1):
        data = _prepared(matrix, settings)
        labels = truth.label.loc[data.samples]
        rows = _on_one_split(methods | peer, data.values, labels, 0)  # the package is slow
        for seed in range(1, SPLITS):
            rows += _on_one_split(methods, data.values, labels, seed)
    return rows


def main(arguments: list[str]) -> None:
    sets = [each for each in chosen_sets(arguments) if each.name != "newsgroups20"]  # too slow
    table = measured(partial(on_halves, "--cnmf" in arguments), sets)
    write_tsv("results/benchmarks/components.tsv", table.drop(columns=["is_real", "stability"]))
    measures = ["k", "come_back", "real", "cover", "seconds"]
    for part, rows in [*table.groupby("part"), ("all", table)]:
        chosen = rows[~rows.method.isin([AT_12, "cnmf"])].groupby(["kind", "method"])
        means = chosen[measures].mean().assign(sets=chosen["set"].nunique())
        print(f"\n{part}:\n{means.round(3).to_string()}")
        if len(at_12 := rows[rows.method == AT_12]):
            pooled = (np.concatenate(list(at_12[name])) for name in ("is_real", "stability"))
            print(f"The AUC of stability at k = 12: {roc_auc_score(*pooled):.3f}")
    beside = table[table["set"].isin(CNMF_SETS) & (table.split == 0) & (table.method != AT_12)]
    print(beside.groupby(["set", "method"])[measures].mean().round(3).to_string())


if __name__ == "__main__":
    main(sys.argv[1:])
