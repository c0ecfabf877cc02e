"""Fronts as tables: every point, the four that are pictured, and one point's factors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sparsenmf.data import matrices
from sparsenmf.data.labelled import entries
from sparsenmf.errors import InputError
from sparsenmf.experiments.components import matching
from sparsenmf.experiments.runs import FittedMatrix, Run, Runs
from sparsenmf.experiments.scores import purity
from sparsenmf.experiments.tables import factor_tables
from sparsenmf.pareto.dominance import explained_share, knee

PICTURED = ["The best fit", "Midway to 1/k", "Nearest to 1/k", "The sparsest"]
STANDARD_NMF = "mu"
_COLUMNS = [
    *("seed", "point", "nonzero", "distance", "purity", "seconds", "explained", "knee"),
    *("one_topic", "unassigned", "beyond_rank_1"),
]


def _purity(clusters: np.ndarray, labels: list[str] | None) -> float:
    return purity(clusters, labels) if labels else np.nan


def _points(search: Runs, labels: list[str] | None) -> pd.DataFrame:
    rows = [
        {
            "seed": search.experiment.fitting.seed + run.number,
            "point": place + 1,
            "nonzero": run.nonzero[place],
            "distance": run.distance[place],
            "purity": _purity(clusters, labels),
            "seconds": run.seconds,
            "one_topic": run.one_topic[place],
            "unassigned": (clusters < 0).mean(),
        }
        for run in search.done
        for place, clusters in enumerate(run.clusters)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _standard_runs(runs: Runs, labels: list[str] | None) -> pd.DataFrame:
    rows = [
        {
            "seed": runs.experiment.fitting.seed,
            "point": run.number + 1,
            "nonzero": 1 - run.zeros_H,
            "distance": run.error,
            "purity": _purity(run.clusters, labels),
            "seconds": run.seconds,
        }
        for run in runs.done
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _with_shares(
    points: pd.DataFrame, data: FittedMatrix, rank_one: Runs, best: float, has_knee: bool = True
) -> pd.DataFrame:
    """Add each point's share of the best fit's gain, over WH = 0 and over one component."""
    squared_norm = float((entries(data.values).astype(float) ** 2).sum())
    one_component = rank_one.done[0].error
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


def points_table(data: FittedMatrix, searches: dict[str, Runs], plain: list[Runs]) -> pd.DataFrame:
    """Tabulate every search's points, and standard NMF's runs, as shares of the best plain run.

    `plain` has the runs of standard NMF, those of `hals`, and the fit of one component.
    """
    standard, converged, rank_one = plain
    best = min((run.error for run in standard.done + converged.done), default=np.nan)
    tables = {name: _points(search, data.labels) for name, search in searches.items()}
    tables.setdefault(STANDARD_NMF, _standard_runs(standard, data.labels))
    tables = {
        name: _with_shares(table, data, rank_one, best, name in searches)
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

    data: FittedMatrix
    search: Runs
    table: pd.DataFrame
    basis: np.ndarray | None = None

    @classmethod
    def alone(
        cls, data: FittedMatrix, search: Runs, rank_one: Runs, basis: np.ndarray | None = None
    ) -> "Front":
        """Return a search's front, with the shares measured against its own best point."""
        if not search.done:
            raise InputError(f"{data.source}: the front failed. {search.failure}")
        points = _points(search, data.labels)
        points = _with_shares(points, data, rank_one, points.distance.min())
        return cls(data, search, first_seed(points), basis)

    @cached_property
    def run(self) -> Run:
        """The search's first run, with every point's components in one order."""
        run = self.search.done[0]
        basis = run.Wt[-1] if self.basis is None else self.basis
        orders = np.array([matching(basis, Wt) for Wt in run.Wt])
        points = np.arange(len(orders))[:, None]
        return replace(run, Wt=run.Wt[points, orders], H=run.H[points, orders])

    def factors(self, point: str) -> dict[str, pd.DataFrame]:
        """Return W and H of a point, given by its number or as "knee". W's columns sum to 1."""
        data = self.data
        count = len(self.table)
        number = int(self.table.point[self.table.knee].iloc[0]) if point == "knee" else int(point)
        if not 1 <= number <= count:
            raise InputError(f"This front has no point {number}: its points are 1 to {count}.")
        W = self.run.Wt[number - 1].T / data.feature_scale[:, None]
        sums = W.sum(axis=0)
        H = self.run.H[number - 1] * sums[:, None] / data.sample_scale
        return factor_tables(W * matrices.reciprocal(sums), H, data.features, data.samples)
