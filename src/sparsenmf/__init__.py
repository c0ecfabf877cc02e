"""Sparse non-negative matrix factorization, A ≈ WH. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparsenmf.analysis.api.analyze import analyze
    from sparsenmf.analysis.api.answer import Answer
    from sparsenmf.analysis.api.assign import Assignment, assign
    from sparsenmf.analysis.api.project import project
    from sparsenmf.analysis.api.read_matrix import read_matrix
    from sparsenmf.data.planted import example
    from sparsenmf.errors import InputError
    from sparsenmf.estimator import SparseNMF
    from sparsenmf.experiments.consensus import consensus
    from sparsenmf.pareto.front import pareto_front
    from sparsenmf.solvers.loop import factorize

__version__ = "0.5.0"
__all__ = [
    "Answer",
    "Assignment",
    "InputError",
    "SparseNMF",
    "analyze",
    "assign",
    "consensus",
    "example",
    "factorize",
    "pareto_front",
    "project",
    "read_matrix",
]

# Loaded on first use: every job of the workflow imports this package.
_HOMES = {
    "Answer": "analysis.api.answer",
    "Assignment": "analysis.api.assign",
    "InputError": "errors",
    "SparseNMF": "estimator",
    "analyze": "analysis.api.analyze",
    "assign": "analysis.api.assign",
    "consensus": "experiments.consensus",
    "example": "data.planted",
    "factorize": "solvers.loop",
    "pareto_front": "pareto.front",
    "project": "analysis.api.project",
    "read_matrix": "analysis.api.read_matrix",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'sparsenmf' has no attribute {name!r}")
    return getattr(import_module(f"sparsenmf.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
