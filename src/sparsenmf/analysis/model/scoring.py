"""Give an answer that was found on a sample to every sample of the study."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.model.solution import Solution, confidence, votes
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.prepared import Found, Prepared
from sparsenmf.data.keys import Plain
from sparsenmf.data.storage import Stored
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.scores import largest_component
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.scoring import Scorer


@dataclass(frozen=True)
class PreparedStudy(Prepared):
    """A whole study's names and totals. `values` has only the surveyed samples, at `places`."""

    shards: Shards = field(kw_only=True, repr=False)

    def by_piece(self, work: Callable[[slice, Values], Found]) -> Iterator[Found]:
        """Yield what `work` makes of each shard's range of samples and its unscaled values."""
        spans = self.shards.study.spans
        return self.shards.each(lambda number: work(spans[number], self.shards.prepared(number)[0]))

    def surveyed(self, fitting: Fitting) -> ndarray:
        """Return the places of the surveyed samples in the study."""
        assert self.selection.places is not None
        return self.selection.places

    def surveyed_values(self, fitting: Fitting) -> Values:
        """Return the fitted values of the surveyed samples, which are all that is in memory."""
        return self.values


@dataclass(frozen=True)
class Scoring(Stored):
    """The task that gives each sample its H, and the resamples' votes on its cluster."""

    FORMAT = name = "scoring"

    Wt: ndarray
    scorer: Plain
    cluster_weights: ndarray
    resampled_bases: ndarray
    resample_scorer: Plain

    @classmethod
    def from_solution(cls, solution: Solution) -> Self:
        """Take from a solution what scoring needs."""
        return cls(
            Wt=solution.model.fitted_basis,
            scorer=vars(solution.model.scorer),
            cluster_weights=solution.model.cluster_weights,
            resampled_bases=solution.resampled_bases,
            resample_scorer=vars(solution.resample_scorer),
        )

    def of_shard(self, shards: Shards, number: int) -> dict[str, ndarray]:
        """Score one shard's samples."""
        values, totals, scale = shards.fitted(number)
        A = Matrix.from_values(values)
        H = Scorer(**self.scorer).scores(A, self.Wt)
        clusters = largest_component(H, self.cluster_weights)
        voting = Scorer(**self.resample_scorer)
        cast = votes(A, self.cluster_weights, self.resampled_bases, voting)
        # Each sample carries an equal part of its shard's sums.
        squares = np.array([[A.squared_error(self.Wt, H)], [A.squared_norm]]) / len(clusters)
        return {
            "H": H / scale,
            "votes": confidence(clusters, cast),
            "squares": squares.repeat(len(clusters), axis=1),
            "totals": totals,
            "scale": scale,
        }


def scored_study(
    shards: Shards, sample: Prepared, solution: Solution
) -> tuple[PreparedStudy, Solution]:
    """Score every shard, and return the data and the solution for all the samples."""
    found = shards.end_to_end(Scoring.from_solution(solution))
    H = found["H"]
    names = shards.study.names
    data = replace(
        PreparedStudy(**vars(sample), shards=shards),
        names=replace(sample.names, samples=names.samples, sample_columns=names.sample_columns),
        totals=found["totals"],
        sample_scale=found["scale"],
    )

    clusters = solution.model.clusters(H)
    error, norm = found["squares"].sum(axis=1)
    solution = replace(
        solution,
        H=H,
        clusters=clusters,
        confidence=found["votes"],
        explained=1 - error / norm,
    )
    return data, solution
