"""Sparse non-negative matrix factorization, A ≈ WH. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparsenmf.api.analyze import analyze
    from sparsenmf.api.answer import Answer
    from sparsenmf.api.assign import Assignment, assign
    from sparsenmf.api.project import project
    from sparsenmf.api.read_matrix import read_matrix
    from sparsenmf.data.planted import example
    from sparsenmf.errors import InputError
    from sparsenmf.estimator import SparseNMF
    from sparsenmf.fits.consensus import consensus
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
    "Answer": "api.answer",
    "Assignment": "api.assign",
    "InputError": "errors",
    "SparseNMF": "estimator",
    "analyze": "api.analyze",
    "assign": "api.assign",
    "consensus": "fits.consensus",
    "example": "data.planted",
    "factorize": "solvers.loop",
    "pareto_front": "pareto.front",
    "project": "api.project",
    "read_matrix": "api.read_matrix",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'sparsenmf' has no attribute {name!r}")
    return getattr(import_module(f"sparsenmf.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
