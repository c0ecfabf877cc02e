"""The KL loss with a limit on the share of non-zeros in H."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy import sparse

from sparsenmf.solvers.base import DivergenceSolver, State
from sparsenmf.solvers.losses import DIVERGENCE, divergence_step
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.methods.budget import budget_of
from sparsenmf.solvers.registry import Options
from sparsenmf.solvers.validation import number

_CHOSEN_AT = (100, 140, 180)  # iterations


def _losses(A: Matrix, Wt: ndarray, H: ndarray) -> ndarray:
    """Return each sample's loss, up to a constant. A faint flat part keeps them finite."""
    entries = sparse.coo_array(A.values)
    rows, columns = entries.coords
    fitted = sum(weights[rows] * scores[columns] for weights, scores in zip(Wt, H, strict=True))
    floor = 1e-6 * A.column_sums[columns] / A.shape[0]
    return Wt.sum(axis=1) @ H - np.bincount(
        columns, entries.data * np.log(fitted + floor + 1e-300), A.shape[1]
    )


def _paths(A: Matrix, Wt: ndarray) -> tuple[ndarray, ndarray]:
    """Return the supports as each sample loses its smallest component, and each entry's gain.

    Row r of the gains is what a sample's entry r + 2 is worth, evened out so that they fall.
    """
    k = len(Wt)
    weights = Wt.sum(axis=1)[:, None]
    H = np.ones((k, A.shape[1]), A.dtype)
    kept = np.ones(H.shape, bool)
    supports: list[ndarray] = []
    losses: list[ndarray] = []
    for _ in range(k):
        H = DIVERGENCE.refit_from(A, Wt, (H + 1e-3 * H.max(axis=0)) * kept, rough=True)
        supports.insert(0, kept.copy())
        losses.insert(0, _losses(A, Wt, H))
        kept[np.where(kept, H * weights, np.inf).argmin(axis=0), range(H.shape[1])] = False
    gains = -np.diff(losses, axis=0)
    return np.array(supports), np.maximum.accumulate(gains[::-1], axis=0)[::-1]


@dataclass
class BudgetKl(DivergenceSolver):
    """KL updates under a budget. Every sample that is not empty keeps at least one component."""

    nonzero: float = 0.5

    def start(self) -> None:
        """Check the budget, and allow every entry at first."""
        number("nonzero", self.nonzero, 1)
        self.kept = np.ones(self.H.shape, bool)

    def _choose(self) -> None:
        state = self.calibrate(self.A, self.Wt, {"nonzero": self.nonzero})
        self.H = self.score(self.A, self.Wt, state, rough=True)
        self.kept = self.H > 0

    def step(self) -> None:
        """Update both factors on the chosen entries, which are chosen again at set iterations."""
        if self.iteration in _CHOSEN_AT:
            self._choose()
        self.lift_tiny_entries()
        self.H *= self.kept
        divergence_step(self.A, self.Wt, self.H)
        divergence_step(self.A.T, self.H, self.Wt)

    def has_stalled(self, margin: float) -> bool:
        """Keep the fit going until the entries have been chosen for the last time."""
        return self.iteration <= _CHOSEN_AT[-1]

    def finish(self) -> None:
        """Choose the entries once more, so that the budget holds however early the fit ended."""
        self._choose()

    @classmethod
    def calibrate(cls, A: Matrix, Wt: ndarray, options: Options) -> State:
        """Find what an entry had to gain to be bought, since the samples share the budget."""
        gains = np.sort(_paths(A, np.ascontiguousarray(Wt, A.dtype))[1], axis=None)[::-1]
        budget = budget_of(options.get("nonzero", cls.nonzero), len(Wt) * A.shape[1])
        further = max(0, budget - A.shape[1])
        if further >= len(gains):
            return {"charge": 0.0}
        dearer = gains[further - 1] if further else 2 * gains[0]
        return {"charge": float(max(0, (dearer + gains[further]) / 2))}

    @classmethod
    def score(cls, A: Matrix, Wt: ndarray, state: State, rough: bool) -> ndarray:
        """Give each sample the entries that gain more than the remembered charge."""
        Wt = np.ascontiguousarray(Wt, A.dtype)
        supports, gains = _paths(A, Wt)
        bought = (gains > state["charge"]).sum(axis=0)
        start = supports[bought, :, range(A.shape[1])].T.astype(A.dtype, order="C")
        return DIVERGENCE.refit_from(A, Wt, start, rough)
