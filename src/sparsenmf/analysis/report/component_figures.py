"""The components, as each kind of data is read."""

import numpy as np
from matplotlib.figure import Figure

from sparsenmf.analysis.findings.result import Result, axis_of, image_shape_of
from sparsenmf.analysis.report.marker_tables import DRAWN_FOR_A_COMPONENT
from sparsenmf.analysis.report.names import component_colours, marked, titles
from sparsenmf.analysis.report.panels import new_panels
from sparsenmf.analysis.report.signature_figures import profiles_figure
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.names import cut_to

_LONGEST_TITLE = 20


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
