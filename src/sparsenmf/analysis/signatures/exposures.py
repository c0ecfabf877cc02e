"""How much of each of a reference's components is in each sample."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.read.channels import ARTEFACTS
from sparsenmf.analysis.settings.nouns import Nouns
from sparsenmf.data import matrices
from sparsenmf.data.labelled import some_of
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values
from sparsenmf.solvers.parallel import in_order

FEWEST_MUTATIONS = 20  # at 8, over half of them go to the wrong signature
_EXPLAINED_FROM = {True: 0.95, False: 0.9}  # a sample's cosine, for counts and for other values


@dataclass(frozen=True)
class Exposures:
    """The exposures as samples × components, and in `fit` how well each sample is explained."""

    H: pd.DataFrame
    low: pd.DataFrame | None
    high: pd.DataFrame | None
    fit: pd.DataFrame


@dataclass(frozen=True)
class Profiles:
    """The `reference` as it was fitted, and the `observed` values of its features by sample."""

    reference: pd.DataFrame
    observed: ndarray


def cautions(H: pd.DataFrame, fit: pd.DataFrame, nouns: Nouns) -> list[str]:
    """Return sentences on the samples and the signatures whose exposures are not to be trusted."""
    found = []
    if small := list(fit.index[fit.too_few]):
        found.append(
            f"With too few mutations (under {FEWEST_MUTATIONS}), {len(small):,} of the "
            f"{nouns.samples} cannot be assigned: {some_of(small)}. Such exposures are guesses, "
            "so we do not count them for any signature."
        )
    if unexplained := list(fit.index[fit.unexplained]):
        found.append(
            f"The reference does not explain {len(unexplained):,} of the {nouns.samples}, so it "
            f"may lack a {nouns.component}: {some_of(unexplained)}."
        )
    counts = (H[~fit.too_few] > 0).sum().sort_values(ascending=False, kind="stable")
    if artefacts := [f"{name} in {n:,}" for name, n in counts.items() if n and name in ARTEFACTS]:
        found.append(
            f"Some {nouns.samples} have signatures that COSMIC lists as possible artefacts of "
            f"sequencing: {', '.join(artefacts)}. Check how their mutations were called."
        )
    return found


def _fit_table(values: Values, W: ndarray, H: ndarray, are_counts: bool) -> pd.DataFrame:
    """Tabulate each sample's fit. It is unexplained if its cosine is low even without the noise."""
    totals = matrices.sums(values, 0)
    squares = matrices.sums(values, 0, power=2)
    cosines = ((values.T @ W) * H).sum(axis=1)
    cosines *= matrices.reciprocal(np.sqrt(squares * ((H @ (W.T @ W)) * H).sum(axis=1)))
    by_chance = 2 * totals * matrices.reciprocal(squares) if are_counts else 0
    table = pd.DataFrame({"total": totals, "components": np.count_nonzero(H, axis=1)})
    table["cosine"] = np.where(totals > 0, cosines, np.nan)
    table["unexplained"] = table.cosine**2 + by_chance < _EXPLAINED_FROM[are_counts] ** 2
    table["too_few"] = are_counts & (totals < FEWEST_MUTATIONS)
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
    # These load the compiler.
    from sparsenmf.analysis.signatures.cohort import interval, select
    from sparsenmf.analysis.signatures.problem import Counts, Measurements

    sums = reference.sum().to_numpy()
    usable = sums > 0
    if not usable.any():
        raise InputError("The reference is zero on all the features that the data shares with it.")
    W = reference.to_numpy()[:, usable] / sums[usable]
    problem = (Counts if are_counts else Measurements).from_values(values, W)
    selection = select(problem, seed, threads)
    H = selection.exposures
    factors = problem.totals * matrices.reciprocal(H.sum(axis=1)) if are_counts else np.ones(len(H))
    index = pd.Index(samples, name="sample")

    def labelled(found: ndarray) -> pd.DataFrame:
        in_units = found * (factors / scale)[:, None] / sums[usable]
        frame = pd.DataFrame(in_units, index, reference.columns[usable])
        return frame.reindex(columns=reference.columns, fill_value=0.0)

    fit = _fit_table(values, W, H, are_counts).set_index(index)
    if not intervals:
        return Exposures(labelled(H), None, None, fit)
    bounds = np.array(in_order(partial(interval, selection, seed), range(len(H)), threads))
    low, high = bounds.transpose(1, 0, 2)
    too_few = fit.too_few.to_numpy()
    low[too_few] = 0
    high[too_few] = np.maximum(high, H.sum(axis=1, keepdims=True))[too_few]
    return Exposures(labelled(H), labelled(low), labelled(high), fit)
