"""The figures of a user's comparison, at the width of a printed page."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sparsenmf.experiments.fronts import STANDARD_NMF, flattering_share
from sparsenmf.experiments.report import drawing, names
from sparsenmf.experiments.report.drawing import GREY, ORANGE
from sparsenmf.experiments.report.figures import (
    draw_memberships,
    draw_points,
    point_title,
    shade_bar,
)
from sparsenmf.experiments.report.names import MEASURES
from sparsenmf.experiments.report.palette import palette

_PAGE_INCHES = 7.2
_LABEL_LETTERS = 45


def _colours(cells: pd.DataFrame) -> dict[str, str]:
    methods = cells.method.unique()
    return dict(zip(methods, palette(len(methods)), strict=True))


def setting_panels(cells: pd.DataFrame, below: float = 0) -> tuple[Figure, dict[str, Axes]]:
    """Draw a panel for each measure, with a row for each `title`. Leave so many inches `below`."""
    rows = {title: place for place, title in enumerate(cells.title.unique())}
    measures = cells.measure.unique()
    labels = [fill(title, _LABEL_LETTERS) for title in rows]
    row_inches = 0.15 * max(label.count("\n") + 1 for label in labels)
    heights = [0.6 + row_inches * len(rows)] * -(-len(measures) // 3) + ([below] if below else [])
    figure = drawing.new_figure(_PAGE_INCHES, 0.4 + sum(heights))
    grid = figure.add_gridspec(len(heights), 3, height_ratios=heights)
    colours = _colours(cells)
    panels = {}
    for place, measure in enumerate(measures):
        axes = panels[measure] = figure.add_subplot(grid[divmod(place, 3)])
        own = cells[cells.measure == measure]
        places, inks = own.title.map(rows), list(own.method.map(colours))
        axes.hlines(places, own.low, own.high, inks, lw=1.5)
        axes.scatter(own.ours, places, 14, inks, zorder=3)
        axes.set_yticks(range(len(rows)), labels if place % 3 == 0 else [""] * len(rows))
        axes.set(xlabel=MEASURES[measure].title, ylim=(len(rows) - 0.5, -0.5), xmargin=0.1)
        axes.tick_params(labelsize=8)
        axes.locator_params(axis="x", nbins=3)
        axes.ticklabel_format(axis="x", useOffset=False)
        axes.grid(axis="y", color="#eeeeee")
        axes.set_axisbelow(True)
    return figure, panels


@drawing.styled
def measures_figure(cells: pd.DataFrame, dataset: str) -> Figure:
    """Draw each setting's measures, and under them its error against its sparsity."""
    title = names.titled(dataset, f"Means at k = {cells.k.iloc[0]}, with their spread")
    done = cells[cells.restarts > 0]
    if done.empty:
        return drawing.message_figure(title, names.without_traceback(cells.note.iloc[0]))
    titles = list(map(names.setting_title, done.method, done.option, done.value))
    done = done.assign(title=titles)
    figure, panels = setting_panels(done, below=2)
    grid = panels["error"].get_gridspec()
    assert grid
    axes = figure.add_subplot(grid[-1, :])
    for place, (method, colour) in enumerate(_colours(done).items()):
        own = done[done.method == method]
        zeros, errors = (own.ours[own.measure == name] for name in ("zeros_H", "error"))
        marks: drawing.Style = {"marker": "osD^vPh"[place % 7], "mfc": "none", "lw": 0.8}
        axes.plot(zeros, errors, color=colour, label=names.method_title(method), **marks)
    axes.set(xlabel=MEASURES["zeros_H"].title, ylabel="Error ‖A − WH‖", ymargin=0.1)
    figure.legend(loc="outside lower center", ncols=4)
    figure.suptitle(title)
    return figure


@drawing.styled
def fronts_figure(points: pd.DataFrame, title: str) -> Figure:
    """Draw each front in a row of its own, over the others in grey, so that none hides another."""
    share = "beyond_rank_1" if flattering_share(points) else "explained"
    columns = ["distance", share, *(["purity"] if points.purity.notna().any() else [])]
    methods = points.method[points.knee].unique()
    figure = drawing.new_figure(_PAGE_INCHES, 0.9 + 2.1 * len(methods))
    rows = figure.subplots(len(methods), len(columns), sharex=True, sharey="col", squeeze=False)
    for method, panels in zip(methods, rows, strict=True):
        others = points[~points.method.isin([method, STANDARD_NMF])]
        knee = points[points.knee & (points.method == method)]
        for axes, column in zip(panels, columns, strict=True):
            if len(others):
                axes.plot(
                    others.nonzero,
                    others[column],
                    "o",
                    ms=6,
                    color="#dddddd",
                    label="The other fronts",
                )
            draw_points(axes, points, method, column)
            axes.tick_params(labelbottom=True)
            axes.plot(
                knee.nonzero,
                knee[column],
                "*",
                ms=13,
                mfc="none",
                color=ORANGE,
                label="Recommended",
            )
        panels[0].set_title(names.front_title(method), loc="left", fontweight="bold")
        panels[1].set_ylim(-0.05, 1.05)
    if (points[share] < -0.05).any():
        rows[0, 1].set_title("Points below rank 1 are left out", fontsize=8, color=GREY)
    handles = dict(zip(*rows[0, 0].get_legend_handles_labels()[::-1], strict=True))
    del handles[names.front_title(methods[0])]  # the rows' titles name the fronts
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=3)
    figure.suptitle(title)
    return figure


@drawing.styled
def heat_maps_figure(
    points: pd.DataFrame, H: np.ndarray, labels: Sequence[str] | None, title: str
) -> Figure:
    """Draw H at each pictured point. Without labels, the best fit's clusters sort the samples."""
    figure = drawing.new_figure(11, 5.2)
    panels = figure.subplots(1, len(points), sharey=True)
    classes = labels or [f"cluster {q + 1}" for q in H[-1].argmax(axis=0)]
    for place, point in enumerate(points.itertuples()):
        image = draw_memberships(panels[place], H, point.point, classes, point_title(place, point))
    panels[0].set_ylabel("Samples, by label" if labels else "Samples, by the best fit's clusters")
    shade_bar(figure, image, panels)
    figure.suptitle(title)
    return figure
