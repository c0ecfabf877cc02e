"""The features that set each component, and each group, apart."""

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.findings.group_contrast import GroupContrast
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.read.feature_names import display_names
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data.matrices import reciprocal
from sparsenmf.experiments.components import leaders, marker_scores


def effects(data: Prepared, shares: ndarray, groups: ndarray) -> tuple[ndarray, GroupContrast]:
    """Return each feature's effect in each component, and its contrast in each group.

    A component's effect is the regression of the standardised feature on the samples' shares
    (Kotliar et al. 2019). One pass over the data serves both.
    """
    members = groups == np.arange(groups.max() + 1)[:, None]
    sums, means, deviations = data.moments(np.vstack([shares, members]))
    k = len(shares)
    centred = (sums[:, :k] - np.outer(means, shares.sum(axis=1))) * reciprocal(deviations)[:, None]
    centred[deviations == 0] = 0
    of_components = centred @ np.linalg.pinv(shares @ shares.T, hermitian=True)
    return of_components, GroupContrast.of(sums[:, k:], members, means, deviations)


def _ranks(scores: ndarray) -> ndarray:
    return np.argsort(np.argsort(-scores, axis=0, kind="stable"), axis=0) + 1


def _listing(data: Prepared, heading: str, owners: list[str], lists: list[ndarray]) -> pd.DataFrame:
    places = np.concatenate(lists)
    names = display_names(data)
    table = pd.DataFrame({heading: np.repeat(owners, list(map(len, lists)))})
    table["rank"] = table.groupby(heading).cumcount() + 1
    table["feature"] = [data.features[place] for place in places]
    table["name"] = [names[place] for place in places]
    return table


def _cells(lists: list[ndarray]) -> tuple[ndarray, ndarray]:
    return np.concatenate(lists), np.repeat(np.arange(len(lists)), list(map(len, lists)))


def marker_table(data: Prepared, model: Model, effect: ndarray, count: int) -> pd.DataFrame:
    """Tabulate each component's leaders by score, and then any others that lead by effect."""
    W = model.W
    scores = marker_scores(W)
    ranks = _ranks(scores)
    either = map(np.union1d, leaders(scores, count), leaders(effect, count))
    lists = [places[np.argsort(ranks[places, q])] for q, places in enumerate(either)]
    cells = _cells(lists)
    table = _listing(data, "component", model.names, lists)
    table["rank"] = ranks[cells]
    table["score"] = scores[cells]
    table["weight"] = W[cells]
    table["specificity"] = W[cells] * reciprocal(W[cells[0]].sum(axis=1))
    for name, column in data.feature_columns.items():
        table[f"annotation_{name}"] = [column[place] for place in cells[0]]
    table["effect"] = effect[cells]
    table["effect_rank"] = _ranks(effect)[cells]
    return table


def group_marker_table(
    data: Prepared, names: list[str], contrast: GroupContrast, count: int
) -> pd.DataFrame:
    """Tabulate each group's markers by their effect, and after them its other raised features."""
    lists = leaders(contrast.priority, count)
    cells = _cells(lists)
    table = _listing(data, "group", names, lists)
    return table.assign(effect=contrast.effect[cells], is_marker=contrast.is_marker[cells])


def effect_table(data: Prepared, owners: list[str], effect: ndarray) -> pd.DataFrame:
    """Tabulate every feature's effect in each of the `owners`, which are components and groups."""
    table = pd.DataFrame(effect.round(4), pd.Index(data.features, name="feature"), owners)
    table.insert(0, "name", display_names(data))
    return table
