"""Foley et al.'s two kinds of figure: the front, and H at points along it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from sparsenmf.experiments.fronts import PICTURED, STANDARD_NMF, flattering_share
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import GREY, ORANGE
from sparsenmf.experiments.report.names import front_title
from sparsenmf.experiments.report.palette import palette
from sparsenmf.solvers.seeds import sample_of

SHARE = "Share of non-zeros in H"
_DRAWN_SAMPLES = 600
_AXES = {
    "distance": "Distance ‖A − WH‖",
    "explained": "Explained share",
    "beyond_rank_1": "Share of what lies beyond rank 1",
    "purity": "Purity",
}


def draw_points(axes: Axes, points: pd.DataFrame, column: str) -> None:
    """Draw each method's front, and standard NMF's runs as crosses."""
    fronts = points[points.method != STANDARD_NMF].groupby("method", sort=False)
    for place, ((method, front), colour) in enumerate(
        zip(fronts, palette(len(fronts)), strict=True)
    ):
        style = drawing.nested_style(place, len(fronts), smallest=3.5)
        label = front_title(method)
        axes.plot(front.nonzero, front[column], ls="", color=colour, label=label, **style)
    runs = points[points.method == STANDARD_NMF]
    if len(runs):
        label = f"Standard NMF, {len(runs)} runs"
        axes.plot(runs.nonzero, runs[column], "x", color="black", label=label)
    axes.set(xlabel=SHARE, ylabel=_AXES[column], xmargin=0.1, ymargin=0.08)
    axes.set_xlim(left=-0.03)


@drawing.styled
def fronts_figure(points: pd.DataFrame, title: str) -> Figure:
    """Draw the fronts by distance, by the share that suits this matrix, and by any purity."""
    share = "beyond_rank_1" if flattering_share(points) else "explained"
    columns = ["distance", share]
    if points.purity.notna().any():
        columns.append("purity")
    figure = drawing.new_figure(3.6 * len(columns), 3.9)
    panels = figure.subplots(1, len(columns))
    knees = points[points.knee]
    for axes, column in zip(panels, columns, strict=True):
        draw_points(axes, points, column)
        axes.plot(
            knees.nonzero, knees[column], "*", ms=13, mfc="none", color=ORANGE, label="Recommended"
        )
    panels[1].set_ylim(-0.05, 1.05)
    if (points[share] < -0.05).any():
        panels[1].set_title("Not drawn: points that rank 1 beats", fontsize=8, color=GREY)
    figure.legend(*panels[1].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.suptitle(title)
    return figure


def point_title(place: int, point: pd.Series) -> str:
    """Return the title of the pictured point in that place."""
    purity = "" if np.isnan(point.purity) else f", purity {point.purity:.3f}"
    return f"{PICTURED[place]}\n{point.nonzero:.1%} non-zero{purity}"


def draw_memberships(
    axes: Axes, stacked: np.ndarray, point: int, classes: Sequence[str], title: str
) -> AxesImage:
    """Draw Hᵀ of one of a front's `stacked` points, with the samples sorted by class."""
    H = stacked[point - 1]
    shown = sample_of(len(classes), _DRAWN_SAMPLES, 0)
    shown = shown[np.argsort(np.array(classes)[shown], kind="stable")]
    shades = (H / np.maximum(H.max(axis=1, keepdims=True), 1e-300))[:, shown].T
    # Each component goes where the best fit has its samples, so that the four pictures line up.
    best = stacked[-1][:, shown]
    centres = best @ np.arange(len(shown)) / np.maximum(best.sum(axis=1), 1e-300)
    components = np.argsort(centres, kind="stable")
    image = axes.imshow(
        shades[:, components], cmap="Greys", vmin=0, vmax=1, aspect="auto", interpolation="nearest"
    )
    names, sizes = np.unique(np.array(classes)[shown], return_counts=True)
    for edge in sizes.cumsum()[:-1]:
        axes.axhline(edge - 0.5, color=ORANGE, lw=0.6)
    axes.set_yticks(sizes.cumsum() - sizes / 2 - 0.5, list(map(drawing.short, names)))
    axes.set_xticks(range(len(H)), [f"C{q + 1}" for q in components], rotation=90 * (len(H) > 5))
    axes.set_title(title)
    axes.spines[:].set(visible=True, color=GREY)
    return image


def shade_bar(figure: Figure, image: AxesImage, axes: Axes | list[Axes]) -> None:
    """Add the colour bar for `draw_memberships`."""
    figure.colorbar(image, ax=axes, shrink=0.6, label="Weight / the component's largest")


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
