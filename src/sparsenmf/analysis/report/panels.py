"""The panels, bars and legends that the figures of an answer share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from sparsenmf.experiments.report.drawing import (
    TIGHT_LEGEND,
    Style,
    legend_entries,
    legend_rows,
    new_figure,
    short,
)


def new_panels(
    count: int, columns: int, size: tuple[float, float], margins: tuple[float, float] = (0, 0)
) -> tuple[Figure, list[Axes]]:
    """Return a figure with so many panels, each of `size` inches, and those panels."""
    rows = -(-count // columns)
    figure = new_figure(size[0] * columns + margins[0], size[1] * rows + margins[1])
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[place]) for place in range(count)]


def highlight(axes: Axes, x: float) -> None:
    """Mark the number that was chosen with a yellow band."""
    axes.axvline(x, color="#f0e442", alpha=0.5, lw=10, zorder=0)


def bars(axes: Axes, heights: np.ndarray, colours: list[str]) -> None:
    """Draw bars as one collection, since a patch for each bar takes a millisecond."""
    corners = [
        [(x - 0.4, 0), (x - 0.4, y), (x + 0.4, y), (x + 0.4, 0)] for x, y in enumerate(heights)
    ]
    axes.add_collection(PolyCollection(corners, facecolors=colours, lw=0))
    axes.autoscale_view()


def heat_rows(axes: Axes, values: np.ndarray, names: list[str], colours: str, label: str) -> None:
    """Draw named rows of values from 0 to 1, with a colour bar."""
    image = axes.imshow(
        values, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest"
    )
    axes.set_yticks(range(len(names)), list(map(short, names)), fontsize=8)
    axes.set(xticks=[], frame_on=False)
    axes.figure.colorbar(image, ax=axes, label=label, pad=0.01, aspect=2 + len(names) / 2)


def _legend_line(
    axes: Axes, top: float, title: str, colours: dict[str, str], inches: float
) -> None:
    handles, labels, columns = legend_entries(colours, inches)
    placing: Style = {
        "loc": "upper left",
        "bbox_to_anchor": (0, top),
        "borderaxespad": 0,
        "borderpad": 0,
    }
    axes.add_artist(
        Legend(axes, handles, labels, ncols=columns, **placing, **TIGHT_LEGEND)
    ).set_clip_on(False)
    axes.text(-0.01, top, short(title), ha="right", va="top", size=8, transform=axes.transAxes)


def legend_lines(axes: Axes, legends: list[tuple[str, dict[str, str]]], inches: float) -> None:
    """Draw several titled legends in empty axes, one under another."""
    axes.set_axis_off()
    rows = [legend_rows(colours, inches) for _, colours in legends]
    for place, (title, colours) in enumerate(legends):
        _legend_line(axes, 1 - sum(rows[:place]) / sum(rows), title, colours, inches)
