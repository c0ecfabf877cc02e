"""What each part of the rule for groups is worth: `python -m benchmarks.ablation [PART ...]`.

Each part is removed in turn, on the studies that are not set aside. This runs the preparation, the
ladder and the partitions, without the components and the resamples.
"""

import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.quality import TIE, Rows, chosen_sets, measured, scores
from benchmarks.real import RealSet
from sparsenmf.analysis.groups.partitions import Partitions, with_own_groups
from sparsenmf.analysis.groups.positions import Ladder
from sparsenmf.analysis.prepare.stage import Preparing
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.design import ladder_fitting, ladders_for
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.experiments.report.tsv import write_tsv

SEEDS = range(1)


@dataclass(frozen=True)
class Change:
    """Other `keys`, or other values for the package's names in `patches`, on the sets it suits."""

    suits: Callable[[RealSet], Any] = bool
    keys: dict[str, Any] = field(default_factory=dict)
    patches: dict[str, Any] = field(default_factory=dict)

    @property
    def moves_positions(self) -> bool:
        before_the_graph = (
            "analysis.prepare.",
            "analysis.groups.positions.",
            "analysis.settings.design.",
        )
        return bool(self.keys) or any(name.startswith(before_the_graph) for name in self.patches)


def _are_cells(real: RealSet) -> bool:
    return real.kind == "cells"


def _has_batches(real: RealSet) -> bool:
    return bool(real.adjust)


def _is_raw_bulk(real: RealSet) -> bool:
    return real.kind == "bulk" and real.values in ("counts", "intensities")


def _as_they_are(values: Any, _: Any) -> tuple[Any, np.ndarray, dict[str, Any]]:
    return values, np.arange(values.shape[0]), {}


def _all_pairs(ours: Any, theirs: Any, _: Any) -> np.ndarray:
    return np.outer(ours.sizes / ours.sizes.sum(), theirs.sizes / theirs.sizes.sum())


_NO_PRESET = {"preset": None, "negatives": "clip"}
_UNSTABILISED = {"analysis.groups.positions.stabilised": _as_they_are}
_BY_SQUARES = {
    "analysis.settings.design.ladder_fitting": lambda seed, most, _: ladder_fitting(seed, most)
}
_BATCHES = "analysis.prepare.batch_correction"
CHANGES = {
    "many ranks": Change(patches={"analysis.groups.positions.RANKS": [4]}),
    "ranks above 12": Change(patches={"analysis.groups.positions.RANKS": [2, 3, 4, 6, 8, 12]}),
    "the steps of kl": Change(lambda real: real.kind == "text", patches=_BY_SQUARES),
    "√n neighbours": Change(patches={"analysis.groups.partitions.ceil": lambda _: 15}),
    "many resolutions": Change(patches={"analysis.groups.partitions.RESOLUTIONS": [0.3]}),
    "k-means from the merged communities": Change(
        patches={"analysis.groups.graph.merged": lambda _: {}}
    ),
    "k-means afresh": Change(
        patches={"analysis.groups.partitions.Partitions.way_to": lambda *_: "merged"}
    ),
    "rare types": Change(_are_cells, patches={"analysis.groups.graph._ISOLATED_FROM": 2}),
    "their isolation": Change(_are_cells, patches={"analysis.groups.graph._ISOLATED_FROM": 0}),
    "their largest share": Change(
        _are_cells, patches={"analysis.groups.graph.LARGEST_RARE_SHARE": 1}
    ),
    "their 10 neighbours": Change(
        _are_cells, patches={"analysis.groups.graph.FEWEST_OF_A_RARE_TYPE": 50}
    ),
    "logarithms of cells": Change(_are_cells, {"log": False}, _UNSTABILISED),
    "max_deviations": Change(_are_cells, {"max_deviations": None}),
    "the preset": Change(_is_raw_bulk, _NO_PRESET),
    "the preset and stabilising": Change(_is_raw_bulk, _NO_PRESET, _UNSTABILISED),
    "adjust": Change(_has_batches, {"adjust": []}),
    "its pairing": Change(_has_batches, patches={f"{_BATCHES}._pairs": _all_pairs}),
    "its prior": Change(_has_batches, patches={f"{_BATCHES}._PRIOR": 0.01}),
    "its steps": Change(_has_batches, patches={f"{_BATCHES}._STEPS": 1}),
}


def _positions(matrix: LabelledMatrix, keys: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return the surveyed samples' positions, and their places."""
    settings = Settings.from_entry(keys)
    with tempfile.TemporaryDirectory() as folder:
        data = Preparing.from_plain(settings.preparing).prepared(matrix, StudyFolders(folder))
    stages = settings.fitting, settings.survey, settings.answering
    fitting = ladders_for(*stages, settings.steps.tfidf).fitting
    values = data.surveyed_values(fitting)
    return Ladder.fit(values, settings.steps, fitting).positions(values), data.surveyed(fitting)


def without_each(names: list[str], real: RealSet) -> Rows:
    matrix, truth = real.read()
    changes = {"": Change()} | {name: CHANGES[name] for name in names if CHANGES[name].suits(real)}
    rows = []
    for seed in SEEDS if len(changes) > 1 else ():
        keys = real.keys | {"seed": seed}
        with threadpool_limits(1):
            usual = _positions(matrix, keys)
        for name, change in changes.items():
            with ExitStack() as stack:
                stack.enter_context(threadpool_limits(1))
                for target, value in change.patches.items():
                    stack.enter_context(patch(f"sparsenmf.{target}", value))
                found = _positions(matrix, keys | change.keys) if change.moves_positions else usual
                positions, places = found
                partitions = Partitions(positions, seed)
                rare = partitions.rare_types() if _are_cells(real) else []
                untold = with_own_groups(partitions.best(), rare)
                classes = truth.label.nunique()
                told = partitions.by(partitions.way_to(classes), classes)
            rows.append({"without": name, **scores(real, truth.label.iloc[places], untold, told)})
    return rows


def main(names: list[str]) -> None:
    table = measured(partial(without_each, names), chosen_sets([]))
    write_tsv("results/benchmarks/ablation.tsv", table)
    by_study = table.groupby(["without", "study"])[["untold", "told", "rare_f1"]].mean()
    rows: dict[str, dict[str, Any]] = {}
    for name in names:
        change = (by_study.loc[name] - by_study.loc[""]).dropna(how="all")
        rows[name] = {"studies": len(change)}
        for measure, by in change.items():
            harmed, helped = (by < -TIE).sum(), (by > TIE).sum()
            rows[name][measure] = f"{by.mean():+.3f} ({harmed} harmed, {helped} helped)"
    print(pd.DataFrame(rows).T.to_string())


if __name__ == "__main__":
    main(sys.argv[1:] or list(CHANGES))
