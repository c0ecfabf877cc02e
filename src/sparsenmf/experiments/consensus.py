"""Pool many restarts at one rank."""

from __future__ import annotations  # so that help() shows the names of the types

import warnings
from dataclasses import dataclass, field, replace
from typing import Any

from numpy import ndarray
from numpy.typing import DTypeLike

from sparsenmf.errors import InputError
from sparsenmf.experiments import components
from sparsenmf.experiments.connectivity import connectivity
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.experiments.fitting import attempt, restart
from sparsenmf.experiments.runs import Run, Runs
from sparsenmf.experiments.scores import empty_cluster_notes
from sparsenmf.solvers.arrays import MatrixLike
from sparsenmf.solvers.factors import scale_to_unit_sum
from sparsenmf.solvers.loop import MAX_ITER, TOL
from sparsenmf.solvers.own import OwnMethod
from sparsenmf.solvers.parallel import in_order, one_blas_thread
from sparsenmf.solvers.registry import Function, Options, solver_class
from sparsenmf.solvers.scoring import Scorer
from sparsenmf.solvers.validation import checked_matrix, checked_rank, whole_number


@dataclass(frozen=True)
class Consensus:
    """The pooled factors and clusters that `consensus` returns, and describes."""

    W: ndarray = field(repr=False)
    H: ndarray = field(repr=False)
    labels: ndarray = field(repr=False)
    stability: ndarray
    cophenetic: float


def consensus(
    A: MatrixLike,
    k: int,
    method: Function = "snmf_r",
    *,
    runs: int = 50,
    seed: int = 0,
    dtype: DTypeLike = "float64",
    threads: int = 1,
    **settings: Any,
) -> Consensus:
    """Fit from many random starts, and pool the clusters and the components.

    Parameters
    ----------
    A : array, sparse matrix or DataFrame of shape (features, samples)
        Or what `read_matrix` returns. It is fitted as it is; `analyze` prepares data first.
    k : int
    method : str, function or class
        One of `factorize`'s, or your own: a function `fit(A, k, seed, **settings)` that returns
        W and H, a scikit-learn estimator's class, or "FILE.py:NAME". Yours runs on one thread.
    runs : int
        The first is the fit that `factorize` gives with the same seed.
    seed, dtype, threads, **settings
        As for `factorize`. Threads share out the runs, and do not change the result.

    Returns
    -------
    Consensus
        `W` (features, k) is the median of the matched components, with columns that sum to 1.
        `H` (k, samples) is refitted to it, in A's units. `stability` (k,) is each component's
        silhouette over the runs. `labels` (samples,) is the component that most runs give each
        sample, or -1 for an all-zero one. `cophenetic` is the consensus matrix's correlation,
        on a sample of 2000 where there are more.

    Examples
    --------
    >>> consensus([[9, 8, 0], [0, 1, 7], [5, 5, 1]], 2, runs=5).cophenetic
    1.0

    References
    ----------
    Brunet et al. (2004), Metagenes and molecular pattern discovery using matrix factorization.
    """
    matrix = checked_matrix(A, dtype)
    k = checked_rank(k, matrix)
    threads = whole_number("threads", threads, 1)
    own = None
    if callable(method) or ":" in str(method):
        own = OwnMethod.load(method)
        fitting = Fitting("anls", settings)  # whose measures and scores are plain least squares
        threads = 1  # it may use NumPy's global random numbers
    else:
        stopping = {"stop": "tolerance", "tol": TOL, "max_iter": MAX_ITER}
        given: Options = {name: settings.pop(name, usual) for name, usual in stopping.items()}
        fitting = Fitting(method, settings, **given)
    fitting = replace(fitting, seed=whole_number("seed", seed, 0))
    experiment = Experiment(fitting, k, whole_number("runs", runs, 1), "restarts")
    options = {} if own else settings

    def one_run(number: int) -> Run:
        return attempt(lambda: restart(matrix, fitting, k, number, as_fitted=True, own=own), number)

    with one_blas_thread():
        restarts = Runs(experiment, in_order(one_run, range(experiment.runs), threads))
        if not restarts.done:
            raise InputError(restarts.failed[0].failure)
        Wt, labels = components.pool(restarts)
        Wt = solver_class(fitting.method).constrain(Wt, options)
        scale_to_unit_sum(Wt)
        matrix = replace(matrix, threads=threads)
        H = Scorer.calibrated(matrix, Wt, fitting.method, options).scores(matrix, Wt)
        stability = components.stability(Wt, restarts.bases)
        cophenetic = connectivity(restarts.clusters, seed).cophenetic
    for problem in dict.fromkeys(restarts.problems() + empty_cluster_notes(H, labels)):
        warnings.warn(problem, RuntimeWarning, stacklevel=2)
    return Consensus(Wt.T, H, labels, stability, cophenetic)
