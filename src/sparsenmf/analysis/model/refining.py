"""W from a sample, refined in a fixed number of passes over all the shards."""

from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray

from sparsenmf.analysis.settings.stages import REFINEMENTS
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.steps.preparation import fitted_part
from sparsenmf.data.storage import Stored
from sparsenmf.solvers.base import State
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.scoring import Scorer


@dataclass(frozen=True)
class Refining(Stored):
    """One pass that improves W. `Wt` has every feature, but only the last pass moves unfitted ones.

    `totals` are H's rows' in the pass before.
    """

    FORMAT = "refining"

    Wt: ndarray
    method: str
    scoring: State
    totals: ndarray
    number: int = 1

    @property
    def name(self) -> str:
        """What this pass's results are called."""
        return f"refining{self.number}"

    @property
    def scorer(self) -> Scorer:
        """The way in which the samples get their H."""
        return Scorer(self.method, self.scoring)

    def _moving(self, shards: Shards) -> ndarray:
        return np.flatnonzero((shards.sample.feature_scale > 0) | (self.number == REFINEMENTS))

    def of_shard(self, shards: Shards, number: int) -> dict[str, ndarray]:
        """Return what one shard adds to the next W."""
        values, _, _ = shards.prepared(number)
        scale = shards.sample.feature_scale
        Wt = np.ascontiguousarray(fitted_part(self.Wt.T, scale).T)
        H = self.scorer.scores(Matrix.from_values(fitted_part(values, scale)), Wt, rough=True)
        moving = self._moving(shards)
        A = Matrix.from_values(values if len(moving) == len(scale) else values[moving])
        sums = self.scorer.loss.sums_for_basis(A, np.ascontiguousarray(self.Wt[:, moving]), H)
        return {"sums": sums, "gram": H @ H.T, "totals": H.sum(axis=1)}

    def next(self, shards: Shards) -> "Refining":
        """Add up the shards' results into the next W."""
        found: dict[str, ndarray] = {}
        for result in shards.results(self):
            found = {name: found.get(name, 0) + part for name, part in result.items()}
        Wt = self.Wt.copy()
        is_used = found["totals"] > 0
        Wt[np.ix_(is_used, self._moving(shards))] = self.scorer.loss.basis_from(**found)[is_used]
        return replace(self, Wt=Wt, totals=found["totals"], number=self.number + 1)

    def after(self, passes: int, shards: Shards) -> "Refining":
        """Return the refinement after so many further passes."""
        return self.next(shards).after(passes - 1, shards) if passes else self
