"""Fronts as tables: every point, the four that are pictured, and one point's factors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sparsenmf.analysis.components.store import Store
from sparsenmf.analysis.settings.stages import Fitting
from sparsenmf.data import matrices
from sparsenmf.data.labelled import entries
from sparsenmf.errors import InputError
from sparsenmf.experiments import design
from sparsenmf.experiments.components import matching
from sparsenmf.experiments.design import FrontDesign
from sparsenmf.experiments.experiment import Experiment
from sparsenmf.experiments.factor_tables import factor_tables
from sparsenmf.experiments.runs import Run
from sparsenmf.experiments.scores import purity
from sparsenmf.pareto.dominance import explained_share, knee

PICTURED = ["The best fit", "Midway to 1/k", "Nearest to 1/k", "The sparsest"]
STANDARD_NMF = "mu"
_COLUMNS = [
    *("seed", "point", "nonzero", "distance", "purity", "seconds", "explained", "knee"),
    *("one_topic", "unassigned", "beyond_rank_1"),
]


def _purity(clusters: np.ndarray, labels: list[str] | None) -> float:
    return purity(clusters, labels) if labels else np.nan


def _points(store: Store, search: Experiment) -> pd.DataFrame:
    labels = store.data.surveyed_labels(search.fitting)
    rows = [
        {
            "seed": search.fitting.seed + run.number,
            "point": place + 1,
            "nonzero": run.nonzero[place],
            "distance": run.distance[place],
            "purity": _purity(clusters, labels),
            "seconds": run.seconds,
            "one_topic": run.one_topic[place],
            "unassigned": (clusters < 0).mean(),
        }
        for run in store.runs(search).done
        for place, clusters in enumerate(run.clusters)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _standard_runs(store: Store, experiment: Experiment) -> pd.DataFrame:
    labels = store.data.surveyed_labels(experiment.fitting)
    rows = [
        {
            "seed": experiment.fitting.seed,
            "point": run.number + 1,
            "nonzero": 1 - run.zeros_H,
            "distance": run.error,
            "purity": _purity(run.clusters, labels),
            "seconds": run.seconds,
        }
        for run in store.runs(experiment).done
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _with_shares(
    points: pd.DataFrame, store: Store, baseline: Experiment, best: float, has_knee: bool = True
) -> pd.DataFrame:
    """Add each point's share of the best fit's gain, over WH = 0 and over one component."""
    values = store.data.surveyed_values(baseline.fitting)
    squared_norm = float((entries(values).astype(float) ** 2).sum())
    one_component = store.runs(baseline).done[0].error
    distances = points.distance.to_numpy(float)
    points = points.assign(explained=explained_share(distances, squared_norm, best), knee=False)
    if one_component > best * (1 + 1e-6):
        points["beyond_rank_1"] = explained_share(distances, one_component**2, best)
    for _, front in points.groupby("seed") if has_knee else ():
        place = knee(
            front.nonzero.to_numpy(), front.explained.to_numpy(), front.unassigned.to_numpy()
        )
        points.loc[front.index[place], "knee"] = True
    return points


def points_table(store: Store, fronts: FrontDesign) -> pd.DataFrame:
    """Tabulate every search's points, and standard NMF's runs, as shares of the best plain run."""
    plain = store.runs(fronts.standard).done + store.runs(fronts.best).done
    best = min((run.error for run in plain), default=np.nan)
    tables = {name: _points(store, search) for name, search in fronts.searches.items()}
    tables.setdefault(STANDARD_NMF, _standard_runs(store, fronts.standard))
    tables = {
        name: _with_shares(table, store, fronts.baseline, best, name in fronts.searches)
        for name, table in tables.items()
        if len(table)
    }
    if not tables:
        return pd.DataFrame(columns=["method", *_COLUMNS])
    return pd.concat(tables, names=["method"]).reset_index("method").reset_index(drop=True)


def first_seed(points: pd.DataFrame) -> pd.DataFrame:
    """Return the first seed's front, which is the one whose factors are stored."""
    return points[points.seed == points.seed.min()].drop(columns=["seed", "seconds"])


def front_of(points: pd.DataFrame, method: str) -> pd.DataFrame:
    """Return one method's front from a table of all the points."""
    return first_seed(points[points.method == method])


def flattering_share(points: pd.DataFrame) -> float | None:
    """Return rank 1's explained share if it is over half, since it then flatters every point."""
    poorest = points.loc[points.explained.idxmin()]
    if not 1 - poorest.beyond_rank_1 > 2 * (1 - poorest.explained) > 0:
        return None
    return float(1 - (1 - poorest.explained) / (1 - poorest.beyond_rank_1))


def pictured(front: pd.DataFrame, k: int) -> pd.DataFrame:
    """Return the points of Foley et al.'s heat maps, in the order of `PICTURED`."""
    shares = front.nonzero[front.nonzero > 0]
    aims = (shares.max(), (shares.max() + 1 / k) / 2, 1 / k, 0)
    chosen = front.loc[[(shares - aim).abs().idxmin() for aim in aims]]
    return chosen.drop(columns=["method", "knee"]).reset_index(drop=True)


@dataclass(frozen=True)
class Front:
    """One front with its factors: `run` stacks them in the order of `table`.

    Every point has its components in the order of `basis`'s rows, or else of the best fit's.
    """

    store: Store
    search: Experiment
    table: pd.DataFrame
    basis: np.ndarray | None = None

    @classmethod
    def alone(cls, store: Store, search: Experiment) -> "Front":
        """Return a search's front, with the shares measured against its own best point."""
        runs = store.runs(search)
        if not runs.done:
            raise InputError(f"{store.data.source}: the front failed. {runs.failure}")
        points = _points(store, search)
        points = _with_shares(points, store, design.rank_one(search.fitting), points.distance.min())
        return cls(store, search, first_seed(points))

    @classmethod
    def of_answer(cls, store: Store, fitting: Fitting, basis: np.ndarray) -> "Front":
        """Return the budget path at the rank of the answer whose Wᵀ is `basis`."""
        search, _ = design.answers_front(fitting, len(basis))
        return replace(cls.alone(store, search), basis=basis)

    @cached_property
    def run(self) -> Run:
        """The search's first run, with every point's components in one order."""
        run = self.store.runs(self.search).done[0]
        basis = run.Wt[-1] if self.basis is None else self.basis
        orders = np.array([matching(basis, Wt) for Wt in run.Wt])
        points = np.arange(len(orders))[:, None]
        return replace(run, Wt=run.Wt[points, orders], H=run.H[points, orders])

    @property
    def places(self) -> np.ndarray:
        """The places of the samples that the front was fitted to."""
        return self.store.data.surveyed(self.search.fitting)

    def factors(self, point: str) -> dict[str, pd.DataFrame]:
        """Return W and H of a point, given by its number or as "knee". W's columns sum to 1."""
        data = self.store.data
        count = len(self.table)
        number = int(self.table.point[self.table.knee].iloc[0]) if point == "knee" else int(point)
        if not 1 <= number <= count:
            raise InputError(f"This front has no point {number}: its points are 1 to {count}.")
        run = self.run
        W = run.Wt[number - 1].T / data.feature_scale[data.feature_scale > 0, None]
        sums = W.sum(axis=0)
        H = run.H[number - 1] * sums[:, None] / data.sample_scale[self.places]
        samples = [data.samples[place] for place in self.places]
        W = W * matrices.reciprocal(sums)
        return factor_tables(W, H, data.of_fitted(data.features), samples)
