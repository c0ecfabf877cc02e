"""The front by the budget path: lower the budget of non-zeros, with warm starts."""

import numpy as np

from sparsenmf.pareto.dominance import Point, measured
from sparsenmf.solvers.budgeting import budget_of
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.methods.budget import Budget
from sparsenmf.solvers.seeds import generator
from sparsenmf.solvers.starts import starting_factors
from sparsenmf.solvers.validation import whole_number

_ROUND_SHARES = (0.05, 0.1, 0.2, 0.5)
_MAX_STEPS = 30


def _budgets(k: int, n: int, points: int) -> list[int]:
    """Return budgets that are even on a log scale, with the shares that readers look up."""
    shares = [*np.geomspace(0.05 / k, 1, points), 1 / k, *_ROUND_SHARES]
    return sorted({budget_of(max(share, 1 / (k * n)), k * n) for share in shares}, reverse=True)


def _settle(solver: Budget, budget: int) -> Point:
    solver.move_to(budget)
    error = np.inf
    for _ in range(_MAX_STEPS):
        solver.step()
        error, previous = solver.objective(), error
        if previous - error <= 1e-5 * (solver.A.squared_norm - error):
            break
    return measured(solver.A, solver.Wt, solver.H)


def budget_path(A: Matrix, k: int, seed: int, points: int = 36, starts: int = 4) -> list[Point]:
    """Walk down from several plain fits, then back up from the best at each budget."""
    budgets = _budgets(k, A.shape[1], whole_number("points", points, 2))
    best: dict[int, Point] = {}

    def visit(solver: Budget, budget: int) -> None:
        point = _settle(solver, budget)
        if budget not in best or point.distance < best[budget].distance:
            best[budget] = point

    for start in range(whole_number("starts", starts, 1)):
        rng = generator(seed, k, start)
        Wt, H = starting_factors(A, k, "random", rng)
        solver = Budget(A, Wt, H, rng, nonzero=1.0)
        for budget in budgets:
            visit(solver, budget)
    for budget in [*reversed(budgets), *budgets]:
        visit(solver, budget)
        solver.Wt, solver.H = best[budget].W.T.copy(), best[budget].H.copy()
    return list(best.values())
