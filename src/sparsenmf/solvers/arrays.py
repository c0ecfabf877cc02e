"""The types of the matrices that the package takes and holds."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias, TypeGuard

import numpy as np
from scipy import sparse


class _HasArray(Protocol):
    """An array, or a DataFrame."""

    def __array__(self) -> np.ndarray: ...


class _HasNames(Protocol):
    """What `read_matrix` and `example` return."""

    features: list[str]
    samples: list[str]


Values: TypeAlias = np.ndarray | sparse.csc_array | sparse.csr_array  # features × samples
MatrixLike: TypeAlias = (
    _HasArray | _HasNames | Sequence[Sequence[float]] | sparse.sparray | sparse.spmatrix
)


def is_sparse(values: object) -> TypeGuard[sparse.csc_array]:
    """Return SciPy's `issparse`, in a form that a type checker follows."""
    return sparse.issparse(values)
