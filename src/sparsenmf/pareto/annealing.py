"""Pareto simulated annealing (Foley, Greene and Cunningham). docs/solvers.md has our choices."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy import sparse

from sparsenmf.errors import unknown
from sparsenmf.pareto import annealing_moves
from sparsenmf.pareto.dominance import Point, measured
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.factors import gram, scale_to_unit_length
from sparsenmf.solvers.kernels.sparse import Rows
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.starts import starting_factors
from sparsenmf.solvers.validation import number, whole_number

FIRST_TEMPERATURE, LAST_TEMPERATURE = 1e-5, 1e-9
_MOVES_A_STAGE = 10  # between changes of the temperature and the weights
_STAGES_A_REFRESH = 25
_ARCHIVE_SLOTS = 120
_TOPICS_FORMED = 0.54  # of the run
_WEIGHT_STEP = 1.05  # Czyżak and Jaszkiewicz's
_FIRST_ODDS, _LEAST_ODDS, _MOST_ODDS = 3e-3, 1e-7, 1e3  # sparsity's weight over distance's


class _Solution:
    """A member of the working set, whose weight steers it to its own share of non-zeros."""

    def __init__(
        self, A: Matrix, rows: tuple[Rows, Rows], k: int, share: float, rng: np.random.Generator
    ):
        self.A, self.rows, self.share, self.rng, self.odds = A, rows, share, rng, _LEAST_ODDS
        Wt, H = starting_factors(A, k, "random", rng)
        H *= A.storage.total / (Wt.sum(axis=1) * H.sum(axis=1)).sum()
        self.refresh(Wt, H)

    def factors(self) -> tuple[ndarray, ndarray]:
        """Return copies of Wᵀ and H."""
        return self.sides[0][0].T.copy(), self.sides[1][0].T.copy()

    def refresh(self, Wt: ndarray, H: ndarray) -> None:
        """Recompute the running sums, which drift."""
        H *= scale_to_unit_length(Wt)[:, None]
        self.sides = tuple(
            (X.T.copy(), gram(X), rows) for X, rows in zip((Wt, H), self.rows, strict=True)
        )
        self.score = np.array([max(self.A.squared_error(Wt, H), 1e-300), np.count_nonzero(H)])

    def advance(self, moves: int, guided: bool, rate: float, progress: float) -> None:
        """Make so many moves, at the temperature for this share of the run."""
        T = FIRST_TEMPERATURE * (LAST_TEMPERATURE / FIRST_TEMPERATURE) ** progress
        on_H = self.rng.random(moves) < 0.5
        sizes = np.where(on_H, self.sides[1][0].size, self.sides[0][0].size)
        counts = np.maximum(1, (self.rng.random(moves) * rate * sizes).astype(int))
        bounds = np.concatenate([[0], counts.cumsum()])
        places = (self.rng.random(bounds[-1]) * sizes.repeat(counts)).astype(int)
        spread = 0.2 * 0.01**progress if guided else 0.5
        noise = self.rng.uniform(-spread, spread, bounds[-1])
        draws = (on_H, bounds, places, noise, self.rng.random((moves, 2)))
        rule = (guided, self.odds / (1 + self.odds), T)
        annealing_moves.advance(self.sides, self.score, rule, draws, np.empty(counts.max()))

    def adapt_weights(self, progress: float, stages: float) -> None:
        """Raise or lower the weight on sparsity, towards the member's own share of non-zeros."""
        # The aim falls from 1 only once topics have formed.
        aim = self.share ** min(max((progress - _TOPICS_FORMED) / 0.25, 0), 1)
        excess = self.score[1] / (aim * self.sides[1][0].size)
        # Larger steps in a short run, and where sparsity is so dear that the aim is far off.
        step = _WEIGHT_STEP ** (min(max(1, 500 / stages), 50) * (3 if excess > 1.5 else 1))
        odds = max(self.odds * step, _FIRST_ODDS) if excess > 1 else self.odds / step
        self.odds = min(max(odds, _LEAST_ODDS), _MOST_ODDS)


@dataclass
class _Archive:
    """The non-dominated solutions met so far, at most one in each narrow band of sparsity."""

    errors: ndarray
    factors: dict[int, tuple[ndarray, ndarray]]

    @staticmethod
    def _slot(solution: _Solution) -> int:
        return int(np.sqrt(solution.score[1] / solution.sides[1][0].size) * (_ARCHIVE_SLOTS - 1))

    def best(self, as_sparse_as: _Solution | None = None) -> tuple[ndarray, ndarray]:
        """Return a copy of the closest factors."""
        limit = _ARCHIVE_SLOTS if as_sparse_as is None else self._slot(as_sparse_as)
        slot = max(each for each in self.factors if each <= limit)
        return self.factors[slot][0].copy(), self.factors[slot][1].copy()

    def offer(self, solution: _Solution) -> None:
        """Keep a solution if it is the closest in its band, and drop those that it dominates."""
        error, slot = solution.score[0], self._slot(solution)
        if error < self.errors[slot]:
            self.errors[slot], self.factors[slot] = error, solution.factors()
            for denser in slot + 1 + np.flatnonzero(self.errors[slot + 1 :] >= error):
                self.errors[denser] = error
                self.factors.pop(int(denser), None)


def _compressed_rows(values: Values) -> Rows:
    rows = sparse.csr_array(values)
    return rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data


def anneal(
    A: Matrix,
    k: int,
    seed: int,
    iterations: int = 5000,
    solutions: int = 25,
    mutation_rate: float = 0.02,
    move: str = "guided",
) -> list[Point]:
    """Let each of `solutions` members make `iterations` moves, and return the archive."""
    if move not in ("guided", "blind"):
        raise unknown("move", move, ["guided", "blind"])
    whole_number("iterations", iterations, 1)
    rate, norm = number("mutation_rate", mutation_rate, 1), np.sqrt(A.squared_norm)
    unit = Matrix.from_values(A.values / norm)  # so that the kernel's thresholds fit any scale
    rows = _compressed_rows(unit.values), _compressed_rows(unit.values.T)
    shares = np.geomspace(1, 0.1 / k, whole_number("solutions", solutions, 1))
    members = [
        _Solution(unit, rows, k, share, generator(seed, k, member))
        for member, share in enumerate(shares)
    ]
    archive, formed = _Archive(np.full(_ARCHIVE_SLOTS, np.inf), {}), False
    for stage, done in enumerate(range(0, iterations, _MOVES_A_STAGE), start=1):
        for member in members:
            moves = min(_MOVES_A_STAGE, iterations - done)
            member.advance(moves, move == "guided", rate, done / iterations)
            member.adapt_weights(done / iterations, iterations / _MOVES_A_STAGE)
            archive.offer(member)
        if stage % _STAGES_A_REFRESH == 0:
            # Members in poor optima rejoin the front: first all at its best fit, then each nearby.
            formed, were_formed = done >= _TOPICS_FORMED * iterations, formed
            for member in members:
                nearby = member if were_formed else None
                member.refresh(*(archive.best(nearby) if formed else member.factors()))
    return [measured(A, Wt, H * norm) for Wt, H in archive.factors.values()]
