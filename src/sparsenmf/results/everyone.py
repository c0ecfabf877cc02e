"""An answer that was found on a sample, given to every sample of the study."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy import ndarray

from sparsenmf.data.preparation import fitted_part
from sparsenmf.data.prepared import Prepared
from sparsenmf.results.groups import Grouping, Level
from sparsenmf.results.hierarchy import nearest_centre
from sparsenmf.results.solution import Solution
from sparsenmf.runs.likeness import positions
from sparsenmf.runs.passes import Shards
from sparsenmf.runs.scores import cluster_sizes, largest_component
from sparsenmf.settings.stages import Fitting
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.scoring import Scorer
from sparsenmf.storage import Stored


@dataclass(frozen=True)
class Everyone(Prepared):
    """Names and totals are the study's. `values` is the covering sample's, which is at `places`."""

    shards: Any = field(default=None, repr=False)

    def pieces(self) -> Iterator[tuple[slice, Any]]:
        for number, span in enumerate(self.shards.study.spans):
            yield span, self.shards.prepared(number)[0]

    def surveyed(self, fitting: Fitting) -> ndarray:
        assert self.places is not None
        return self.places

    def surveyed_values(self, fitting: Fitting) -> Any:
        return self.values


@dataclass(frozen=True)
class Scoring(Stored):
    """The pass that gives each sample its H, and the resamples' votes on its cluster and group."""

    KIND = "scoring"

    Wt: ndarray
    scorer: dict[str, Any]
    cluster_weights: ndarray
    centres: ndarray
    resampled_bases: ndarray
    resample_scorer: dict[str, Any]
    voters: list[Any]

    @classmethod
    def of(cls, solution: Solution, level: Level) -> Self:
        return cls(
            Wt=solution.model.fitted_basis,
            scorer=vars(solution.model.scorer),
            cluster_weights=solution.model.cluster_weights,
            centres=level.centres,
            resampled_bases=solution.resampled_bases,
            resample_scorer=vars(solution.resample_scorer),
            voters=[each and [part.tolist() for part in each] for each in level.voters],
        )

    def of_shard(self, shards: Shards, number: int) -> dict[str, Any]:
        values, totals, scale = shards.prepared(number)
        values = fitted_part(values, shards.sample.feature_scale)
        A = Matrix.of(values)
        H = Scorer(**self.scorer).scores(A, self.Wt)
        sums = self.Wt.sum(axis=1)[:, None]
        clusters = largest_component(H, self.cluster_weights)
        groups = nearest_centre(positions(H * sums), self.centres)
        votes = np.zeros((2, len(groups)))
        for basis, voter in zip(self.resampled_bases, self.voters, strict=True):
            other = Scorer(**self.resample_scorer).scores(A, basis, rough=True)
            votes[0] += largest_component(other, self.cluster_weights) == clusters
            if voter:
                centres, renamed = map(np.array, voter)
                votes[1] += renamed[nearest_centre(positions(other * sums), centres)] == groups
        # Each sample carries an equal part of its shard's sums.
        squares = np.array([[A.squared_error(self.Wt, H)], [A.squared_norm]]) / len(groups)
        return {
            "H": H / scale,
            "votes": np.where(groups >= 0, votes / len(self.voters), np.nan),
            "squares": squares.repeat(len(groups), axis=1),
            "totals": totals,
            "scale": scale,
        }


def _for_everyone(level: Level, points: ndarray, confidence: ndarray) -> Level:
    """With the groups numbered by their sizes in the study."""
    parts = np.array_split(points, 1 + len(points) // 50_000)
    groups = np.concatenate([nearest_centre(part, level.centres) for part in parts])
    order = np.argsort(-cluster_sizes(groups, level.count), kind="stable")
    groups = np.append(np.argsort(order), -1)[groups]
    return replace(level, centres=level.centres[order], groups=groups, confidence=confidence)


def spread(
    shards: Shards, sample: Prepared, solution: Solution, grouping: Grouping
) -> tuple[Everyone, Solution, Grouping]:
    found = shards.end_to_end(Scoring.of(solution, grouping.shown))
    H = found["H"]
    names = shards.study.names
    data = replace(
        Everyone(**vars(sample), shards=shards),
        samples=names.samples,
        sample_columns=names.sample_columns,
        totals=found["totals"],
        sample_scale=found["scale"],
    )

    clusters = solution.model.clusters(H)
    error, norm = found["squares"].sum(axis=1)
    solution = replace(
        solution,
        H=H,
        clusters=clusters,
        confidence=found["votes"][0],
        explained=1 - error / norm,
    )

    points = solution.model.positions(H)
    levels = dict(grouping.levels)
    for level in (grouping.shown, *grouping.others):
        confidence = found["votes"][1] if level is grouping.shown else np.zeros(0)
        levels[level.count] = _for_everyone(level, points, confidence)
    recommended = levels[grouping.recommended.count]
    shown = levels[grouping.shown.count]
    return data, solution, replace(grouping, levels=levels, recommended=recommended, shown=shown)
