"""How well a method's restarts agree, rank by rank: Kim and Park's Figures 1 and 2."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sparsenmf.analysis.components.store import Store
from sparsenmf.experiments.connectivity import Connectivity, connectivity, cophenetic_spread
from sparsenmf.experiments.experiment import Experiment

_DRAWN_SAMPLES = 400


@dataclass(frozen=True)
class ConsensusByRank:
    """One method's consensus matrices and their measures, by rank.

    `maps` lacks a rank at which every run failed; `table` says why.
    """

    experiment: Experiment
    maps: dict[int, Connectivity]
    table: pd.DataFrame
    labels: list[str] | None


def consensus_by_rank(store: Store, experiments: list[Experiment]) -> ConsensusByRank:
    """Measure the consensus of each experiment's runs."""
    maps = {}
    rows = []
    for experiment in experiments:
        runs = store.runs(experiment)
        measures = (np.nan, np.nan, np.nan)
        if runs.done:
            maps[experiment.k] = connectivity(runs.clusters).thinned(_DRAWN_SAMPLES, 0)
            measures = (maps[experiment.k].cophenetic, *cophenetic_spread(runs.clusters))
        rows.append((experiment.k, *measures, runs.failure))
    table = pd.DataFrame(rows, columns=["k", "cophenetic", "low", "high", "note"])
    first = experiments[0]
    return ConsensusByRank(first, maps, table, store.data.shown_labels(first.fitting))
