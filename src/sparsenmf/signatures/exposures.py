"""How much of each of a reference's components is in each sample."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.data import margins
from sparsenmf.errors import InputError
from sparsenmf.signatures.problem import Counts, Measurements
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.parallel import in_order

_EXPLAINED_FROM = {True: 0.95, False: 0.9}  # a sample's cosine, for counts and for other values


@dataclass(frozen=True)
class Exposures:
    """The exposures as samples × components, and in `fit` how well each sample is explained."""

    H: pd.DataFrame
    low: pd.DataFrame | None
    high: pd.DataFrame | None
    fit: pd.DataFrame


def _fit_table(values: Values, W: ndarray, H: ndarray, are_counts: bool) -> pd.DataFrame:
    """Tabulate each sample's fit. It is unexplained if its cosine is low even without the noise."""
    totals = margins.sums(values, 0)
    squares = margins.sums(values, 0, power=2)
    cosines = ((values.T @ W) * H).sum(axis=1)
    cosines *= margins.reciprocal(np.sqrt(squares * ((H @ (W.T @ W)) * H).sum(axis=1)))
    by_chance = 2 * totals * margins.reciprocal(squares) if are_counts else 0
    table = pd.DataFrame({"total": totals, "components": np.count_nonzero(H, axis=1)})
    table["cosine"] = np.where(totals > 0, cosines, np.nan)
    table["unexplained"] = table.cosine**2 + by_chance < _EXPLAINED_FROM[are_counts] ** 2
    return table


def exposures(
    values: Values,
    reference: pd.DataFrame,
    samples: list[str],
    are_counts: bool,
    scale: ndarray | float = 1.0,
    intervals: bool = False,
    seed: int = 0,
    threads: int = 1,
) -> Exposures:
    """Assign a reference with the same rows as `values`. The exposures are divided by `scale`."""
    from sparsenmf.signatures.cohort import select  # it loads the compiler

    sums = reference.sum().to_numpy()
    usable = sums > 0
    if not usable.any():
        raise InputError("The reference is zero on all the features that the data shares with it.")
    W = reference.to_numpy()[:, usable] / sums[usable]
    problem = (Counts if are_counts else Measurements).of(values, W)
    selection = select(problem, seed, threads)
    H = selection.exposures
    factors = problem.totals * margins.reciprocal(H.sum(axis=1)) if are_counts else np.ones(len(H))
    index = pd.Index(samples, name="sample")

    def labelled(found: ndarray) -> pd.DataFrame:
        in_units = found * (factors / scale)[:, None] / sums[usable]
        frame = pd.DataFrame(in_units, index, reference.columns[usable])
        return frame.reindex(columns=reference.columns, fill_value=0.0)

    fit = _fit_table(values, W, H, are_counts).set_index(index)
    if not intervals:
        return Exposures(labelled(H), None, None, fit)
    bounds = np.array(in_order(partial(selection.interval, seed=seed), range(len(H)), threads))
    low = np.minimum(bounds[:, 0], H)
    return Exposures(labelled(H), labelled(low), labelled(np.maximum(bounds[:, 1], H)), fit)
