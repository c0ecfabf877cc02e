"""Known signatures in tumours: `python -m benchmarks.signatures [PART ...]`.

The parts are assign, peer, real, intervals, extract and all_tumours.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from benchmarks.contenders import HERE, ONE_THREAD
from benchmarks.real import SHARED
from sparsenmf import analyze, assign
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.solvers.factors import unit_rows
from sparsenmf.solvers.seeds import sample_of

SYNTHETIC = ["synsig_pancreas", "synsig_bladder_melanoma", "synsig_flat_3_5_40"]
COSMIC = SHARED / "real/cosmic_reference/cosmic_v3_sbs_grch37.tsv"
_PEER_PYTHON = HERE.parent / ".venv/signatures/bin/python"
GENOMES = SHARED / "real/cosmic_reference/cosmic_v3.4_sbs_grch37.tsv"
EXOMES = SHARED / "real/cosmic_reference/cosmic_v3.4_sbs_grch37_exome.tsv"
REAL = ["pcawg_breast", "exomes_head_neck", "exomes_lung", "exomes_bladder"]
# The types of pcawg_all that the rules were chosen on. The other large ones were set aside.
CHOSEN_ON = [
    *("Liver-HCC", "Panc-AdenoCA", "Eso-AdenoCA", "Skin-Melanoma", "Ovary-AdenoCA"),
    *("Prost-AdenoCA", "Kidney-RCC", "Lymph-BNHL", "CNS-Medullo"),
]
OFF = -1  # for a number of mutations: all of them, from signatures that are a little off
_FEWEST_TUMOURS = 35
_FOR_THE_PEER = 80  # tumours, since it is slow


def table_of(name: str, file: str) -> pd.DataFrame:
    return pd.read_csv(SHARED / "real" / name / file, sep="\t", index_col=0)


def cohort(name: str, every: int = 1, mutations: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The catalogue, thinned to about so many mutations a tumour, and its truth by tumour."""
    folder = name if name in SYNTHETIC + REAL else "pcawg_all"
    counts = table_of(folder, "matrix.tsv.gz")
    if folder != name:
        counts = counts.loc[:, table_of(folder, "samples.tsv").label == name]
    counts = counts.iloc[:, ::every].copy()
    file = "true_activities.tsv" if name in SYNTHETIC else "published_activities.tsv"
    truth = table_of(folder, file)[counts.columns].T
    rng = np.random.default_rng(0)
    if mutations == OFF:
        profiles = table_of(name, "true_signatures.tsv").loc[counts.index, truth.columns]
        profiles *= rng.lognormal(0, 0.2, profiles.shape)
        counts[:] = rng.poisson(profiles / profiles.sum() @ truth.T)
    elif mutations:
        kept = (mutations / counts.sum()).clip(upper=1)
        counts[:] = rng.binomial(counts, kept)
        truth = truth.mul(kept, axis=0)
    return counts, truth


def _shares(exposures: pd.DataFrame) -> pd.DataFrame:
    return exposures.div(exposures.sum(axis=1), axis=0)


def _in_old_terms(exposures: pd.DataFrame) -> pd.DataFrame:
    """Add up the signatures that COSMIC split after the published analysis, and the flat clocks."""
    names = exposures.columns.str.replace(r"SBS40.?", "SBS5", regex=True)
    return exposures.T.groupby(names.str.replace(r"SBS22.", "SBS22", regex=True)).sum().T


def strays(found: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """The exposures to the signatures that are published for 2% of the cohort or fewer."""
    usual = published.columns[(published > 0).mean() > 0.02]
    return _in_old_terms(found).drop(columns=[*usual, "SBS5"], errors="ignore")


def accuracy(found: pd.DataFrame, truth: pd.DataFrame) -> dict[str, float]:
    found, truth = found.align(truth, fill_value=0)
    ours = found.to_numpy() > 0
    theirs = truth.to_numpy() > 0
    gaps = _shares(found) - _shares(truth)
    return {
        "f1": 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum()),
        "misplaced": gaps.abs().sum(axis=1).mean() / 2,
        "median": float(np.median(ours.sum(axis=1))),
    }


def _by_peer(counts: pd.DataFrame, path: Path = COSMIC) -> tuple[pd.DataFrame, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # It matches the channels by their order.
        reference = pd.read_csv(path, sep="\t", index_col=0)
        for file, table in (("counts.txt", counts), ("reference.txt", reference)):
            table.sort_index().rename_axis("MutationType").to_csv(folder / file, sep="\t")
        command = [str(_PEER_PYTHON), str(HERE / "signatures_peer.py"), name]
        subprocess.run(command, env=ONE_THREAD, capture_output=True, check=True)
        found = pd.read_csv(next(folder.rglob("*_Activities.txt")), sep="\t", index_col=0)
        return found, float((folder / "seconds").read_text())


def _timed(counts: pd.DataFrame, path: Path = COSMIC, **keys: Any) -> tuple[Any, float]:
    keys.setdefault("regions", "same")
    keys.setdefault("threads", 1)
    with warnings.catch_warnings(action="ignore"):
        assign(counts.iloc[:, :1], path, **keys)  # loads the kernels
        started = time.perf_counter()
        return assign(counts, path, **keys), time.perf_counter() - started


def beside_the_peer(task: tuple[str, int]) -> dict[str, Any]:
    name, mutations = task
    counts, truth = cohort(name, 10, mutations)
    ours, seconds = _timed(counts, intervals=False)
    theirs, their_seconds = _by_peer(counts)
    row = {"set": name, "mutations": mutations, "speed": their_seconds / seconds}
    row |= accuracy(ours.H, truth)
    return row | {f"peer_{key}": value for key, value in accuracy(theirs, truth).items()}


def whole_cohort(task: tuple[str, int]) -> dict[str, Any]:
    name, mutations = task
    counts, truth = cohort(name, 1, mutations)
    found, _ = _timed(counts, intervals=False)
    return {"set": name, "mutations": mutations} | accuracy(found.H, truth)


def between_halves(counts: pd.DataFrame, path: Path) -> dict[str, float]:
    """Compare the answers for a fifth of the tumours, beside either half of all the others."""
    order = np.random.default_rng(0).permutation(counts.columns)
    compared, others = np.split(order, [len(order) // 5])
    first, second = (
        _timed(counts[[*compared, *half]], path, intervals=False)[0].H.loc[compared]
        for half in np.array_split(others, 2)
    )
    with_flat_summed = accuracy(_in_old_terms(first), _in_old_terms(second))
    return accuracy(first, second) | {"summed": with_flat_summed["misplaced"]}


def _against_the_published(found: pd.DataFrame, published: pd.DataFrame) -> dict[str, Any]:
    stray = strays(found, published)
    common = (stray.drop(columns="SBS92") > 0).mean()
    return {
        "stray": common.idxmax(),
        "its_tumours": common.max(),
        "on_strays": (stray.sum(axis=1) / found.sum(axis=1)).mean(),
        "f1": accuracy(_in_old_terms(found), _in_old_terms(published.loc[found.index]))["f1"],
    }


def real_tumours(name: str) -> dict[str, Any]:
    counts, published = cohort(name)
    path = EXOMES if name.startswith("exomes") else GENOMES
    some = counts.iloc[:, sample_of(counts.shape[1], _FOR_THE_PEER, 0)]
    ours, seconds = _timed(some, path, intervals=False)
    theirs, their_seconds = _by_peer(some, path)
    whole, _ = _timed(counts, path, intervals=False)
    row = {"set": name, "is_aside": name not in REAL + CHOSEN_ON, "speed": their_seconds / seconds}
    for prefix, found in (("", ours.H), ("peer_", theirs), ("whole_", whole.H)):
        row |= {prefix + key: x for key, x in _against_the_published(found, published).items()}
    halves = between_halves(counts, path)
    return row | {f"halves_{key}": halves[key] for key in ("f1", "misplaced", "summed")}


def intervals(task: tuple[str, int]) -> dict[str, Any]:
    name, mutations = task
    counts, truth = cohort(name, 4, mutations)
    found, _ = _timed(counts)
    true = truth.reindex(columns=found.H.columns, fill_value=0).to_numpy()
    low = found.low.to_numpy()
    high = found.high.to_numpy()
    present = true > 0
    return {
        "set": name,
        "mutations": mutations,
        "covered": ((low <= true) & (true <= high))[present].mean(),
        "absent_excluded": (low[~present] > 0).mean(),
        "median_width": np.median((high - low)[present] / true[present]),
        "misplaced": accuracy(found.H, truth)["misplaced"],
    }


def extraction_f1(name: str, W: pd.DataFrame) -> dict[str, Any]:
    """A true signature is found if a component of its own has a cosine of 0.9 to it."""
    truth = table_of(name, "true_signatures.tsv").loc[W.index]
    cosines = unit_rows(truth.to_numpy().T) @ unit_rows(W.to_numpy().T).T
    found = (cosines[linear_sum_assignment(cosines >= 0.9, maximize=True)] >= 0.9).sum()
    return {"true": len(cosines), "found": found, "f1": 2 * found / sum(cosines.shape)}


def extraction(name: str) -> dict[str, Any]:
    counts = table_of(name, "matrix.tsv.gz")
    with warnings.catch_warnings(action="ignore"):
        answer = analyze(counts, preset="signatures", threads=1, progress=False)
    return {"set": name, "k": answer.k, "evidence": answer.evidence} | extraction_f1(name, answer.W)


def main(parts: list[str]) -> None:
    sizes = table_of("pcawg_all", "samples.tsv").label.value_counts()
    types = sizes.index[sizes >= _FEWEST_TUMOURS].drop("Breast-AdenoCA")  # it is pcawg_breast
    jobs: dict[str, tuple[Any, list[Any]]] = {
        "assign": (whole_cohort, list(product(SYNTHETIC, (0, OFF)))),
        "peer": (beside_the_peer, list(product(SYNTHETIC, (0, OFF, 1000, 100)))),
        "real": (real_tumours, REAL + list(types)),
        "intervals": (intervals, list(product(SYNTHETIC, (0, OFF, 100, 30, 8)))),
        "extract": (extraction, SYNTHETIC),
    }
    for part in (each for each in jobs if each in parts or not parts):
        with ProcessPoolExecutor() as pool:
            table = pd.DataFrame(pool.map(*jobs[part]))
        write_tsv(f"results/benchmarks/signatures_{part}.tsv", table)
        print(table.round(3).to_string(), flush=True)
    if "all_tumours" in parts or not parts:
        found, seconds = _timed(table_of("pcawg_all", "matrix.tsv.gz"), threads=2)
        print(f"pcawg_all, with intervals, on two threads: {seconds:.0f} s. {found}")


if __name__ == "__main__":
    main(sys.argv[1:])
