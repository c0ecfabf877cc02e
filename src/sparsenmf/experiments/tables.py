"""Tables of runs: Kim and Park's measures by run and by cell, the consensus, and the factors."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.experiments.connectivity import Connectivity, connectivity, cophenetic_spread
from sparsenmf.experiments.design import Experiment
from sparsenmf.experiments.runs import Run, Runs
from sparsenmf.experiments.scores import purity_and_entropy
from sparsenmf.solvers.registry import Options

Scoring = Callable[[ndarray, list[str]], dict[str, float]]
KEY = ["dataset", "k", "method", "option", "value"]
_MEASURES = [
    "zeros_W",
    "zeros_H",
    "error",
    "purity",
    "entropy",
    "ari",
    "nmi",
    "iterations",
    "seconds",
]
_STATISTICS = ["ours", "median", "min", "max", "low", "high"]
_DRAWS = 20_000
_DRAWN_SAMPLES = 400


def _as_written(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return value if isinstance(value, str) else json.dumps(value, default=str)


def option_and_value(options: Options) -> tuple[str, float]:
    """Return a table's columns `option` and `value`, in which only the last option has a value."""
    texts = [f"{name}={_as_written(value)}" for name, value in options.items()]
    name, value = next(reversed(options.items()), ("", ""))
    if type(value) not in (int, float):
        return ", ".join(texts), np.nan
    return ", ".join([*texts[:-1], name]), float(value)


def _measures(run: Run, labels: list[str] | None, scoring: Scoring) -> dict[str, float | str]:
    row: dict[str, float | str] = {
        "run": run.number,
        "error": run.error,
        "iterations": run.iterations or np.nan,  # a user's function need not count them
        "converged": run.converged and not run.failure,
        "seconds": run.seconds,
        "zeros_W": 100 * run.zeros_W,
        "zeros_H": 100 * run.zeros_H,
    }
    if labels and run.failure:
        row |= dict.fromkeys(scoring(np.zeros(len(labels), int), labels), np.nan)
    elif labels:
        row |= scoring(run.clusters, labels)
    note = run.failure or " ".join(run.notes)
    return row | {"note": " ".join(note.split())}


def run_table(
    dataset: str, labels: list[str] | None, cells: list[Runs], scoring: Scoring = purity_and_entropy
) -> pd.DataFrame:
    """Tabulate each run's measures. Zeros are in percent, and a failed run has no `error`."""
    rows = []
    for runs in cells:
        fitting = runs.experiment.fitting
        identity = (dataset, runs.experiment.k, fitting.method, *option_and_value(fitting.options))
        for run in runs.all:
            rows.append(dict(zip(KEY, identity, strict=True)) | _measures(run, labels, scoring))
    return pd.DataFrame(rows)


def _statistics(values: np.ndarray, count: int) -> dict[str, float]:
    if not len(values):
        return dict.fromkeys(_STATISTICS, np.nan)
    picks = np.random.default_rng(0).integers(len(values), size=(_DRAWS, count))
    low, high = np.quantile(values[picks].mean(axis=1), [0.025, 0.975])
    found = (values[:count].mean(), np.median(values), values.min(), values.max(), low, high)
    return dict(zip(_STATISTICS, found, strict=True))


def _note(runs: pd.DataFrame) -> str:
    failed = runs[runs.error.isna()]
    if len(failed):
        return f"{len(failed)} of {len(runs)} runs failed: {failed.note.iloc[0]}"
    if late := (~runs.converged).sum():
        return f"{late} of {len(runs)} runs reached max_iter before they converged."
    return next(filter(None, runs.note), "")


def cell_table(runs: pd.DataFrame, count: int) -> pd.DataFrame:
    """Tabulate each cell. `ours` is the mean of the first `count` runs, or for time their total.

    `low` and `high` hold 95% of the means of `count` runs drawn from all the restarts.
    `deviation` is the standard deviation of the runs behind a mean.
    """
    rows = []
    for key, column in runs.groupby(KEY, sort=False, dropna=False):
        done = column[column.error.notna()]
        for measure in (name for name in _MEASURES if name in runs):
            values = done[measure].dropna().to_numpy(float) * (count if measure == "seconds" else 1)
            row = dict(zip(KEY, key, strict=True)) | {"measure": measure}
            row |= _statistics(values, count)
            row |= {"restarts": len(values), "note": _note(column)}
            deviation = np.nan if measure == "seconds" else pd.Series(values[:count]).std()
            rows.append(row | {"deviation": deviation})
    return pd.DataFrame(rows)


@dataclass(frozen=True)
class ConsensusByRank:
    """One method's consensus matrices and their measures, by rank.

    `maps` lacks a rank at which every run failed; `table` says why.
    """

    experiment: Experiment
    maps: dict[int, Connectivity]
    table: pd.DataFrame


def consensus_by_rank(ranks: list[Runs]) -> ConsensusByRank:
    """Measure how well the runs at each rank agree."""
    maps = {}
    rows = []
    for runs in ranks:
        k = runs.experiment.k
        measures = (np.nan, np.nan, np.nan)
        if runs.done:
            maps[k] = connectivity(runs.clusters).thinned(_DRAWN_SAMPLES, 0)
            measures = (maps[k].cophenetic, *cophenetic_spread(runs.clusters))
        rows.append((k, *measures, " ".join(runs.failure.split())))
    table = pd.DataFrame(rows, columns=["k", "cophenetic", "low", "high", "note"])
    return ConsensusByRank(ranks[0].experiment, maps, table)


def component_names(k: int) -> list[str]:
    """Return the names C1 to Ck."""
    return [f"C{number}" for number in range(1, k + 1)]


def cluster_names(clusters: ndarray, k: int) -> ndarray:
    """Return each sample's cluster by name, or an empty text if it has none."""
    return np.array([*component_names(k), ""])[clusters]


def factor_tables(
    W: ndarray, H: ndarray, features: list[str], samples: list[str]
) -> dict[str, pd.DataFrame]:
    """Label W and H. H gets a row for each sample, so that a spreadsheet can hold it."""
    names = component_names(len(H))
    return {
        "W": pd.DataFrame(W, pd.Index(features, name="feature"), names),
        "H": pd.DataFrame(H.T, pd.Index(samples, name="sample"), names),
    }
