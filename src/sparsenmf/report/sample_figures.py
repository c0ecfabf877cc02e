"""The samples: their heat map and their map."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sparsenmf.data import margins
from sparsenmf.data.categories import categories_of
from sparsenmf.fits.factor_tables import cluster_names
from sparsenmf.model.result import Result
from sparsenmf.report import drawing
from sparsenmf.report.component_figures import component_titles
from sparsenmf.report.drawing import GREY
from sparsenmf.report.names import leading_markers, titles
from sparsenmf.report.palette import colours_in_order, colours_of
from sparsenmf.solvers.seeds import sample_of

MOST_SAMPLES = 600
MOST_COLUMNS = 4
MOST_POINTS = 20_000
_MOST_MARKERS = 48
_MOST_NAMED_SAMPLES = 70
_INCHES_A_ROW = 0.15


def _sorted_samples(result: Result) -> np.ndarray:
    """Pick some of the assigned samples, and sort them by cluster with the purest first."""
    solution = result.solution
    assigned = np.flatnonzero(solution.clusters >= 0)
    shown = assigned[sample_of(len(assigned), MOST_SAMPLES, 0)]
    clusters = solution.clusters[shown]
    return shown[np.lexsort((-solution.shares[clusters, shown], clusters))]


def _from_lowest_to_high(values: np.ndarray) -> np.ndarray:
    values = values - values.min(axis=1, keepdims=True)
    ceilings = np.quantile(values, 0.98, axis=1)
    ceilings = np.where(ceilings > 0, ceilings, values.max(axis=1))
    return values * margins.reciprocal(ceilings)[:, None]


def _bands(result: Result) -> list[tuple[str, np.ndarray, dict[str, str]]]:
    """Return bands for the clusters, the groups, and the columns that go most with components."""
    data = result.data
    clusters = cluster_names(result.solution.clusters, result.k)
    groups = result.tables["groups"].group.to_numpy()
    bands = [
        ("cluster", clusters, colours_of(result.solution.model.names)),
        ("group", groups, colours_of(list(result.tables["group_profiles"].group))),
    ]
    strongest = (
        result.tables["associations"].sort_values("r2", ascending=False, kind="stable").column
    )
    for name in dict.fromkeys([data.label_column or "", *result.sheets.watched, *strongest]):
        cells = None if name in data.hidden_columns else data.sample_columns.get(name)
        levels = None
        if cells and name != data.label_column:
            levels = categories_of(cells, name in data.categorical)
        if levels is not None:
            names = np.array([*levels.categories, ""])[levels.codes]
            bands.append((name, names, colours_in_order(list(levels.categories))))
        elif cells and name == data.label_column:
            bands.append((name, np.array(cells), colours_of(cells)))
        if len(bands) == 2 + MOST_COLUMNS:
            break
    return bands


@drawing.styled
def heat_map(result: Result) -> Figure:
    """Draw the samples' make-up, and under it the values of the top markers."""
    data = result.data
    solution = result.solution
    shown = _sorted_samples(result)
    each = max(1, min(10, _MOST_MARKERS // result.k))
    markers = leading_markers(result.tables["markers"], result.kind, each)
    markers = markers.sort_values(
        "component", key=lambda names: names.str[1:].astype(int), kind="stable"
    )
    rows = pd.Index(data.features).get_indexer(markers.feature) if len(markers) else np.arange(1)
    is_named = len(shown) <= _MOST_NAMED_SAMPLES
    bands = _bands(result)
    legends = [1.3 * drawing.legend_rows(colours, 8) for _, _, colours in bands]

    heights = [1.1] * len(bands) + [max(result.k, 3) * 1.2, len(rows), sum(legends)]
    figure = drawing.new_figure(10, _INCHES_A_ROW * sum(heights) + (1.9 if is_named else 0.9))
    *strips, upper, lower, keys = figure.subplots(len(heights), height_ratios=heights)
    keys.set_axis_off()
    for place, (name, cells, colours) in enumerate(bands):
        drawing.strip(strips[place], list(cells[shown]), colours, drawing.short(name))
        drawing.legend_line(keys, 1 - sum(legends[:place]) / sum(legends), name, colours, 8)
    drawing.heat_rows(upper, solution.shares[:, shown], component_titles(result), "Blues", "Share")
    values = _from_lowest_to_high(data.part(rows, shown))
    names = list(markers["name"]) or data.features[:1]
    drawing.heat_rows(lower, values, names, "Oranges", "Lowest to 98th percentile")
    for edge in np.cumsum(markers.groupby("component", sort=False).size().to_numpy())[:-1]:
        lower.axhline(edge - 0.5, color=GREY, lw=0.6)
    if is_named:
        samples = [drawing.short(data.samples[place]) for place in shown]
        lower.set_xticks(range(len(shown)), samples, rotation=90, fontsize=7)
    return figure


@drawing.styled
def map_figure(result: Result) -> Figure:
    """Draw the map of the samples, coloured by group."""
    groups = result.tables["groups"].group
    points = result.tables["map"].assign(group=groups[groups != ""].to_numpy())
    colours = colours_of(list(result.tables["group_profiles"].group))
    figure = drawing.new_figure(6.5, 5.5)
    axes = figure.subplots()
    size = float(np.clip(6000 / len(points), 2, 40))
    for name, members in points.groupby("group"):
        count = max(100, MOST_POINTS * len(members) // len(points))
        members = members.iloc[sample_of(len(members), count, 0)]
        axes.scatter(
            members.x, members.y, size, color=colours[name], lw=0, rasterized=len(points) > 3000
        )
        axes.text(
            members.x.median(), members.y.median(), name, ha="center", va="bottom", weight="bold"
        )
    axes.set(xticks=[], yticks=[], xlabel="Map 1", ylabel="Map 2")
    drawing.legend(figure, dict(zip(titles(colours, result.names), colours.values(), strict=True)))
    return figure
