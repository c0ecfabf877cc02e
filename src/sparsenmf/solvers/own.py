"""A user's own method: load it, call it, and check what it returns."""

import re
import sys
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, Self

import numpy as np

from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import is_sparse
from sparsenmf.solvers.loop import Fit, without_dead
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Function, Options, file_of, function_title

_LOADERS = re.compile(rf"{re.escape(__file__)}|importlib|pkgutil")  # files of no use in a traceback


def _account(error: BaseException) -> str:
    """Return an error and its traceback from the user's code on, without the files' folders."""
    caught = traceback.TracebackException.from_exception(error)
    caught.stack[:] = [frame for frame in caught.stack if not _LOADERS.search(frame.filename)]
    lines = re.sub(r'File ".*[/\\]', 'File "', "".join(caught.format()))
    return f"{type(error).__name__}: {error}\n{lines}".strip()


def _load(function: str) -> Any:
    file = file_of(function)
    if not file:
        return resolve_name(function)
    path = Path(file).absolute()
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the files that it imports
    # Not `import`, which would give a notebook the file as it was before an edit.
    module = ModuleType(f"sparsenmf_own_{path.stem}")
    sys.modules[module.__name__] = module
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return getattr(module, function.rpartition(":")[2])


def _checked_factor(name: str, given: Any, shape: tuple[int, int], sides: str) -> np.ndarray:
    values: Any = np.ma.asarray(given.toarray() if is_sparse(given) else given)
    factor = np.array(values.astype(float, casting="same_kind").filled(np.nan), order="C")
    if factor.shape != shape:
        raise ValueError(f"{name} has the shape {factor.shape}, and must be {sides}, {shape}")
    for cause, is_bad in (("missing or infinite", ~np.isfinite(factor)), ("negative", factor < 0)):
        if is_bad.any():
            row, column = np.argwhere(is_bad)[0]
            raise ValueError(
                f"{name} is {cause} in {is_bad.sum():,} of its entries (first: row {row}, "
                f"column {column})"
            )
    return factor


def _checked_fit(result: Any, shape: tuple[int, int], k: int) -> tuple[Fit, list[str]]:
    if not isinstance(result, tuple | list) or len(result) not in (2, 3):
        raise ValueError("it must return (W, H) or (W, H, iterations)")
    W = _checked_factor("W", result[0], (shape[0], k), "features × k")
    H = _checked_factor("H", result[1], (k, shape[1]), "k × samples")
    Wt = np.ascontiguousarray(W.T)
    dead, notes = without_dead(Wt, H)
    if dead == k:
        raise ValueError("WH is all zero")
    iterations = int(result[2]) if len(result) == 3 else 0
    return Fit(Wt.T, H, iterations, True, dead), notes


@dataclass(frozen=True)
class OwnMethod:
    """A function `fit(A, k, seed, **options)`, or the class of a scikit-learn estimator."""

    title: str
    code: Callable[..., Any]

    @classmethod
    def load(cls, function: Function) -> Self:
        """Take the object itself, or find it by FILE.py:NAME or MODULE:NAME."""
        try:
            code = _load(function) if isinstance(function, str) else function
        except (Exception, SystemExit) as error:
            raise InputError(
                f"The function {function} cannot be loaded. Write FILE.py:NAME for a file of your "
                f"own, and MODULE:NAME for an installed package. {_account(error)}"
            ) from None
        return cls(function_title(function), code)

    def _call(self, values: Any, k: int, seed: int, options: Options) -> Any:
        if not isinstance(self.code, type):
            return self.code(values, k, seed, **options)
        estimator = self.code(**{"n_components": k, "random_state": seed} | options)
        scores = estimator.fit_transform(values.T)  # scikit-learn has the samples in rows
        return estimator.components_.T, scores.T, getattr(estimator, "n_iter_", 0)

    def run(
        self, A: Matrix, k: int, rng: np.random.Generator, options: Options
    ) -> tuple[Fit, list[str]]:
        """Fit a copy of A once, and return the fit with any warnings. `n_iter` is 0 if unknown."""
        seed = int(rng.integers(2**31))
        keywords = {"k": k, "seed": seed} | options
        arguments = ", ".join(f"{name}={value!r}" for name, value in keywords.items())
        call = f"{self.title}(A, {arguments})"
        try:
            with warnings.catch_warnings(record=True) as heard:
                result = self._call(A.values.copy(), k, seed, options)
        except (Exception, SystemExit) as error:
            raise InputError(f"{call} raised {_account(error)}") from None
        try:
            fit, notes = _checked_fit(result, A.shape, k)
        except (TypeError, ValueError) as error:
            raise InputError(f"{call} gave a result that cannot be used: {error}.") from None
        return fit, notes + [f"{self.title} warned: {each.message}" for each in heard[:1]]
