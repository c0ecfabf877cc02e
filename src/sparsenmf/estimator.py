"""The scikit-learn estimator."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative, validate_data

from sparsenmf.errors import InputError
from sparsenmf.experiments.design import Fitting
from sparsenmf.experiments.fitting import fit_once
from sparsenmf.solvers.arrays import MatrixLike, Values
from sparsenmf.solvers.loop import MAX_ITER, TOL
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.registry import Options, method_named
from sparsenmf.solvers.scoring import Scorer
from sparsenmf.solvers.validation import as_floats, checked_matrix


class SparseNMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Sparse NMF with samples in rows: X ≈ transform(X) @ components_.

    `transform` scores each sample alone, and keeps what the method promises: the zeros of
    "snmf_r" without its shrinkage, the sparseness of "pgd", the share of non-zeros of "budget".

    Parameters
    ----------
    n_components : int or None
        None is the smaller of the numbers of samples and features.
    method : str
        As for `factorize`.
    beta : float or None
        The weight on the scores, for the methods that take one; None is the method's default.
    options : dict or None
        The method's other options, such as {"alpha": 0.1}.
    tol, max_iter
        As for `factorize`.
    random_state : int, RandomState or None

    Attributes
    ----------
    components_ : ndarray of shape (n_components_, n_features)
    n_components_ : int
    reconstruction_err_ : float
    n_iter_ : int

    Examples
    --------
    >>> X = np.random.default_rng(0).random((30, 8))
    >>> SparseNMF(3).fit_transform(X).shape
    (30, 3)
    """

    def __init__(
        self,
        n_components: int | None = 2,
        *,
        method: str = "snmf_r",
        beta: float | None = None,
        options: Options | None = None,
        tol: float = TOL,
        max_iter: int = MAX_ITER,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.beta = beta
        self.options = options
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _checked(self, X: MatrixLike, reset: bool) -> Values:
        if np.ma.is_masked(X):  # scikit-learn would drop the mask, and keep what lies under it
            raise InputError("X has masked (missing) values. Fill or drop them first.")
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=reset)
        check_non_negative(X, "SparseNMF")
        return X

    def _fitting(self) -> Fitting:
        options = dict(self.options or {})
        if self.beta is not None:
            options["beta"] = self.beta
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        return Fitting(self.method, options, tol=self.tol, max_iter=self.max_iter, seed=int(seed))

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Fit the components to X, of shape (samples, features). `y` is ignored."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: MatrixLike, y: object = None) -> np.ndarray:
        """Fit the components to X, and return its scores as samples × components."""
        X = self._checked(X, reset=True)
        k = min(X.shape) if self.n_components is None else self.n_components
        if isinstance(k, int) and k > min(X.shape):
            raise InputError(
                f"n_components={k} is more than n_samples={X.shape[0]} or n_features={X.shape[1]}."
            )
        A = checked_matrix(X.T)
        fitting = self._fitting()
        fit, run = fit_once(A, fitting, k, 0)
        if not run.converged:
            run.notes.append(f"{self.method} did not converge; raise max_iter.")
        for note in run.notes:
            warnings.warn(note, ConvergenceWarning, stacklevel=2)
        self.components_ = fit.W.T
        self.n_components_ = self._n_features_out = len(self.components_)
        self.n_iter_ = fit.n_iter
        self._scorer = Scorer.calibrated(A, self.components_, self.method, fitting.options)
        H = self._scorer.scores(A, self.components_)
        self.reconstruction_err_ = float(np.sqrt(A.squared_error(self.components_, H)))
        return H.T.astype(X.dtype)

    def transform(self, X: MatrixLike) -> np.ndarray:
        """Return the scores of X's samples on the fitted components."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        A = Matrix.from_values(as_floats(X.T, np.dtype(np.float64)))
        return self._scorer.scores(A, self.components_).T.astype(X.dtype)

    def inverse_transform(self, X: MatrixLike) -> np.ndarray:
        """Return the samples × features that the scores X stand for."""
        check_is_fitted(self)
        return check_array(X, accept_sparse=True) @ self.components_

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_beta" in state:  # pickled by version 0.1
            state["_scorer"] = Scorer.of_version_1(
                method_named(state["method"]).loss, state.pop("_beta")
            )
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
