"""The components as each kind of data is read, and the samples' heat map and map."""

import numpy as np
from matplotlib.figure import Figure

from sparsenmf.analysis.findings.result import Result, axis_of, image_shape_of
from sparsenmf.analysis.read.sheet_cells import categories_of
from sparsenmf.analysis.report.lookup import label_places, unit_square
from sparsenmf.analysis.report.marker_tables import (
    DRAWN_FOR_A_COMPONENT,
    drawn_samples,
    heat_features,
)
from sparsenmf.analysis.report.names import component_colours, group_colours, marked, titles
from sparsenmf.analysis.report.panels import heat_rows, legend_lines, new_panels
from sparsenmf.analysis.report.sample_map import map_method
from sparsenmf.analysis.report.signature_figures import profiles_figure
from sparsenmf.data import matrices
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import GREY
from sparsenmf.experiments.report.names import cut_to
from sparsenmf.experiments.report.palette import label_colours, level_colours
from sparsenmf.experiments.tables import cluster_names
from sparsenmf.solvers.seeds import sample_of

_LONGEST_TITLE = 20
MOST_COLUMNS = 4
MOST_POINTS = 20_000
_MOST_NAMED_SAMPLES = 70
_INCHES_A_ROW = 0.15


def component_titles(result: Result) -> list[str]:
    """Return each component with any name that it was given."""
    return titles(result.solution.model.names, marked(result.names, result.flagged))


def _leading_figure(result: Result) -> Figure:
    leading = result.tables["leading_features"]
    measure = leading.columns[-1]
    columns = 3 if result.k in (5, 6) else min(result.k, 4)
    figure, panels = new_panels(result.k, columns, (max(2.5, 7 / columns), 2.1), (0, 0.3))
    names = result.solution.model.names
    colours = component_colours(names)
    for axes, name, title in zip(panels, names, component_titles(result), strict=True):
        rows = leading[leading.component == name]
        axes.barh(range(len(rows)), rows[measure], color=colours[name])
        axes.set_yticks(range(len(rows)), list(map(drawing.short, rows["name"])), fontsize=8)
        axes.set(title=cut_to(title, _LONGEST_TITLE), ylim=(DRAWN_FOR_A_COMPONENT - 0.4, -0.6))
        axes.locator_params(axis="x", nbins=3)
    figure.supxlabel("Effect (standard deviations)" if measure == "effect" else "Score", size=9)
    return figure


def _curves_figure(result: Result) -> Figure:
    axis = axis_of(result.data.features)
    if axis is None:
        axis = 1 + np.arange(len(result.data.features))
    figure, panels = new_panels(result.k, 1, (10, 1.3), (0, 0.4))
    named = component_titles(result)
    colours = component_colours(named)
    for axes, weights, title in zip(panels, result.solution.model.W.T, named, strict=True):
        axes.plot(axis, weights, color=colours[title], lw=1.2)
        axes.set_title(title, loc="left", pad=2)
        axes.set(xmargin=0, ylim=(0, None))
    axes.set_xlabel(result.data.names.corner or "Feature")
    figure.supylabel("Weight", size=9)
    return figure


def _images_figure(result: Result) -> Figure:
    shape = image_shape_of(result.data, result.answering.image_shape)
    assert shape
    pixels = result.tables["W"].reindex(
        list(result.data.preparation.statistics["kept"]), fill_value=0
    )
    columns = min(result.k, 6)
    figure = drawing.new_figure(
        1.6 * columns + 1, 1.6 * -(-result.k // columns) * shape[0] / shape[1] + 0.3
    )
    image = drawing.basis_images(
        figure.subplots(), pixels.to_numpy().T, shape, columns, list(pixels)
    )
    figure.colorbar(image, label="Share of its darkest pixel", shrink=0.8)
    return figure


@drawing.styled
def components_figure(result: Result) -> Figure:
    """Draw the components in the way that suits the kind of data."""
    if result.kind == "signatures":
        has_matches = "reference_nearest" in result.tables  # whose legends give the names
        named = result.solution.model.names if has_matches else component_titles(result)
        return profiles_figure(result.tables, named)
    return {"spectra": _curves_figure, "images": _images_figure}.get(result.kind, _leading_figure)(
        result
    )


def _from_lowest_to_high(values: np.ndarray) -> np.ndarray:
    values = values - values.min(axis=1, keepdims=True)
    ceilings = np.quantile(values, 0.98, axis=1)
    ceilings = np.where(ceilings > 0, ceilings, values.max(axis=1))
    return values * matrices.reciprocal(ceilings)[:, None]


def _bands(result: Result) -> list[tuple[str, np.ndarray, dict[str, str]]]:
    """Return bands for the clusters, the groups, and the columns that go most with components."""
    data = result.data
    clusters = cluster_names(result.solution.clusters, result.k)
    groups = result.tables["groups"].group.to_numpy()
    bands = [
        ("Cluster", clusters, component_colours(result.solution.model.names)),
        ("Group", groups, group_colours(result.tables["group_profiles"].group)),
    ]
    strongest = (
        result.tables["associations"].sort_values("r2", ascending=False, kind="stable").column
    )
    for name in dict.fromkeys([data.label_column or "", *result.sheets.watched, *strongest]):
        cells = None if name in data.hidden_columns else data.names.sample_columns.get(name)
        levels = None
        if cells and name != data.label_column:
            levels = categories_of(cells, name in data.names.categorical)
        if levels is not None:
            names = np.array([*levels.categories, ""])[levels.codes]
            used = sum(len(colours) - 1 for *_, colours in bands[2:])
            bands.append((name, names, level_colours(list(levels.categories), used)))
        elif cells and name == data.label_column:
            bands.append((name, np.array(cells), label_colours(cells)))
        if len(bands) == 2 + MOST_COLUMNS:
            break
    return bands


@drawing.styled
def heat_map(result: Result) -> Figure:
    """Draw the samples' make-up, and under it the values of the leading features."""
    table = result.tables["heatmap"]
    shown = drawn_samples(result)
    features = heat_features(result.tables["leading_features"], result.k)
    is_named = len(shown) <= _MOST_NAMED_SAMPLES
    bands = _bands(result)
    legends = 1.3 * sum(drawing.legend_rows(colours, 8) for _, _, colours in bands)

    heights = [1.1] * len(bands) + [max(result.k, 3) * 1.2, len(table), legends]
    figure = drawing.new_figure(10, _INCHES_A_ROW * sum(heights) + (1.9 if is_named else 0.9))
    *strips, upper, lower, keys = figure.subplots(len(heights), height_ratios=heights)
    for axes, (name, cells, colours) in zip(strips, bands, strict=True):
        drawing.strip(axes, list(cells[shown]), colours, drawing.short(name))
    legend_lines(keys, [(name, colours) for name, _, colours in bands], 8)
    shares = result.solution.shares[:, shown]
    heat_rows(upper, shares, component_titles(result), "Blues", "Share")
    values = _from_lowest_to_high(table.to_numpy())
    names = list(features["name"]) or list(table.index)
    heat_rows(lower, values, names, "Oranges", "Lowest to 98th percentile")
    for edge in np.cumsum(features.groupby("component", sort=False).size().to_numpy())[:-1]:
        lower.axhline(edge - 0.5, color=GREY, lw=0.6)
    if is_named:
        lower.set_xticks(range(len(shown)), map(drawing.short, table), rotation=90, fontsize=7)
    return figure


@drawing.styled
def map_figure(result: Result) -> Figure:
    """Draw the map of the samples, coloured and labelled by group."""
    groups = result.tables["groups"].group
    points = unit_square(result.tables["map"]).assign(group=groups[groups != ""].to_numpy())
    colours = group_colours(result.tables["group_profiles"].group)
    figure = drawing.new_figure(6.5, 5.5)
    axes = figure.subplots()
    size = float(np.clip(6000 / len(points), 2, 40))
    for name, members in points.groupby("group"):
        count = max(100, MOST_POINTS * len(members) // len(points))
        members = members.iloc[sample_of(len(members), count, 0)]
        axes.scatter(
            members.x, members.y, size, color=colours[name], lw=0, rasterized=len(points) > 3000
        )
    backing = {"fc": "white", "ec": "none", "alpha": 0.8, "pad": 0.8}
    for name, centre, place in label_places(points):
        axes.plot(*zip(centre, place, strict=True), color=GREY, lw=0.6)
        axes.text(*place, name, ha="center", va="center", weight="bold", bbox=backing)
    method = map_method(result.grouping)
    axes.set(xticks=[], yticks=[], xlabel=f"{method} 1", ylabel=f"{method} 2")
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    named = dict(
        zip(titles(colours, marked(result.names, result.flagged)), colours.values(), strict=True)
    )
    drawing.legend(figure, named, "Group")
    return figure
