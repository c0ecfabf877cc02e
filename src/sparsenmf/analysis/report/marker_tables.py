"""The tables of the features that set the components and groups apart, and of their heat map."""

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.findings import markers
from sparsenmf.analysis.findings.markers import GroupContrast
from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.groups.grouping import group_names
from sparsenmf.analysis.read.feature_names import display_names
from sparsenmf.analysis.report.names import leading_features
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data import matrices
from sparsenmf.solvers.seeds import sample_of

DRAWN_FOR_A_COMPONENT = 10
_DOTS_FOR_A_GROUP = 5
_MOST_DOTS_A_ROW = 50
MOST_SAMPLES = 600
_MOST_FEATURES = 48


def _feature_table(data: Prepared, names: ndarray, contrast: GroupContrast) -> pd.DataFrame:
    """Tabulate every feature that was read, with the groups that it marks and is highest in."""
    kept = pd.DataFrame({"feature": data.features, "name": display_names(data.names), "kept": True})
    marker_of = np.full(len(kept), "", object)
    for place in np.flatnonzero(contrast.is_marker.any(axis=1)):
        marker_of[place] = " ".join(names[contrast.is_marker[place]])
    kept["marker_of"] = marker_of
    is_raised = contrast.effect.max(axis=1) > 0
    kept["highest"] = np.where(is_raised, names[contrast.means.argmax(axis=1)], "")
    rows = [(*pair, False, "", "") for pair in data.origin.filtered_out.items()]
    return pd.concat([kept, pd.DataFrame(rows, columns=kept.columns)]) if rows else kept


def _dot_table(
    data: Prepared, groups: ndarray, contrast: GroupContrast, of_groups: pd.DataFrame
) -> pd.DataFrame:
    """Tabulate each leading marker's mean in every group, and the share of samples that have it."""
    names = group_names(np.arange(contrast.means.shape[1]))
    each = np.clip(_MOST_DOTS_A_ROW // len(names), 1, _DOTS_FOR_A_GROUP)
    drawn = of_groups[of_groups.is_marker].groupby("group").head(each).drop_duplicates("feature")
    rows = pd.Index(data.features).get_indexer(drawn.feature)
    members = (groups[:, None] == np.arange(len(names))).astype(float)
    counts = sum(data.by_piece(lambda span, values: (values[rows] > 0) @ members[span]))
    table = drawn[["feature", "name", "group"]].rename(columns={"group": "marker_of"})
    table = table.merge(pd.DataFrame({"group": names}), how="cross")
    table["mean"] = contrast.means[rows].ravel()
    table["above_zero"] = (counts * matrices.reciprocal(members.sum(axis=0))).ravel()
    return table


def marker_tables(result: Result) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """Return the tables, and the scores that order the features of each component and group."""
    data = result.data
    model = result.solution.model
    groups = result.grouping.shown.groups
    count = result.answering.markers
    effect, contrast = markers.effects(data, result.solution.shares, groups)
    names = group_names(np.arange(contrast.effect.shape[1]))
    owners = model.names + names.tolist()
    of_components = markers.marker_table(data, model, effect, count)
    of_groups = markers.group_marker_table(data, names.tolist(), contrast, count)
    tables = {
        "markers": of_components,
        "leading_features": leading_features(of_components, result.kind, DRAWN_FOR_A_COMPONENT),
        "group_markers": of_groups,
        "dot_plot": _dot_table(data, groups, contrast, of_groups),
        "features": _feature_table(data, names, contrast).reset_index(drop=True),
        "effects": markers.effect_table(data, owners, np.hstack([effect, contrast.effect])),
    }
    return tables, pd.DataFrame(np.hstack([effect, contrast.priority]), data.features, owners)


def heat_features(leading: pd.DataFrame, k: int) -> pd.DataFrame:
    """Return the rows of the table of leading features that the heat map has room for."""
    return leading.groupby("component").head(max(1, _MOST_FEATURES // k))


def drawn_samples(result: Result) -> np.ndarray:
    """Pick some of the assigned samples, and sort them by cluster with the purest first."""
    solution = result.solution
    assigned = np.flatnonzero(solution.clusters >= 0)
    shown = assigned[sample_of(len(assigned), MOST_SAMPLES, 0)]
    clusters = solution.clusters[shown]
    return shown[np.lexsort((-solution.shares[clusters, shown], clusters))]


def heat_table(result: Result, leading: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the prepared values that the heat map draws, in its order of rows and columns."""
    data = result.data
    shown = drawn_samples(result)
    features = list(heat_features(leading, result.k).feature) or data.features[:1]
    values = data.part(pd.Index(data.features).get_indexer(features), shown)
    samples = [data.samples[place] for place in shown]
    return pd.DataFrame(values, pd.Index(features, name="feature"), samples)
