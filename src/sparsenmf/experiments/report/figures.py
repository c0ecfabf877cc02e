"""The papers' kinds of figure: consensus matrices, a front, and H at points along it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from sparsenmf.experiments.fronts import PICTURED, STANDARD_NMF
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE, GREY, ORANGE
from sparsenmf.experiments.report.names import front_title, setting_title, titled, without_traceback
from sparsenmf.experiments.report.palette import label_colours
from sparsenmf.experiments.tables import ConsensusByRank, option_and_value
from sparsenmf.solvers.seeds import sample_of

SHARE = "Share of non-zeros in H"
_DRAWN_SAMPLES = 600
_AXES = {
    "distance": "Distance ‖A − WH‖",
    "explained": "Explained share",
    "beyond_rank_1": "Share beyond rank 1",
    "purity": "Purity",
}


@drawing.styled
def consensus_figure(consensus: ConsensusByRank, labels: list[str] | None, dataset: str) -> Figure:
    """Draw the consensus matrix at each rank, beside the cophenetic correlations."""
    fitting = consensus.experiment.fitting
    setting = setting_title(fitting.method, *option_and_value(fitting.options))
    title = titled(dataset, f"Consensus of {consensus.experiment.runs} runs of {setting}")
    maps = consensus.maps
    if not maps:
        return drawing.message_figure(title, without_traceback(consensus.table.note.iloc[0]))
    rows = -(-len(maps) // 2)
    figure = drawing.new_figure(9.5, 2.6 * rows + 0.8)
    grid = figure.add_gridspec(rows, 3, width_ratios=(1, 1, 1.4))
    colours = label_colours(labels or [])
    panels = [figure.add_subplot(grid[divmod(place, 2)]) for place in range(len(maps))]
    for axes, (k, each) in zip(panels, maps.items(), strict=True):
        names = [labels[place] if labels else "" for place in each.places]
        image = drawing.consensus_map(axes, each.matrix, f"k = {k}", names, colours)
    figure.colorbar(image, ax=panels, shrink=0.5, label="Share of runs in one cluster")

    axes = figure.add_subplot(grid[:, 2])
    correlations = [each.cophenetic for each in maps.values()]
    axes.plot(list(maps), correlations, "o-", color=BLUE)
    backing = {"fc": "white", "ec": "none", "pad": 0.5}
    for k, rho in zip(maps, correlations, strict=True):
        axes.annotate(
            f"{rho:.4f}", (k, rho), (0, 7), textcoords="offset points", ha="center", bbox=backing
        )
    axes.set(xlabel="k", ylabel="Cophenetic correlation", xticks=list(maps), xmargin=0.15)
    axes.set_ylim(min(0.93, min(correlations) - 0.01), 1.005)
    if failed := [str(k) for k in consensus.table.k if k not in maps]:
        axes.set_title(f"Every run failed at k = {', '.join(failed)}")
    drawing.legend(figure, colours, "Label")
    figure.suptitle(title)
    return figure


def draw_points(axes: Axes, points: pd.DataFrame, method: str, column: str) -> None:
    """Draw one method's front, and standard NMF's runs as crosses."""
    front = points[points.method == method]
    axes.plot(front.nonzero, front[column], "o", ms=3.5, color=BLUE, label=front_title(method))
    runs = points[points.method == STANDARD_NMF]
    if len(runs) and method != STANDARD_NMF:
        label = f"Standard NMF, {len(runs)} runs"
        axes.plot(runs.nonzero, runs[column], "x", color="black", label=label)
    axes.set(xlabel=SHARE, ylabel=_AXES[column], xmargin=0.1, ymargin=0.08)
    axes.set_xlim(left=-0.03)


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
    rotation = 90 if len(H) > 5 else 0
    axes.set_xticks(range(len(H)), [f"C{q + 1}" for q in components], rotation=rotation)
    axes.set_title(title)
    axes.spines[:].set(visible=True, color=GREY)
    return image


def shade_bar(figure: Figure, image: AxesImage, axes: Axes | list[Axes]) -> None:
    """Add the colour bar for `draw_memberships`."""
    figure.colorbar(image, ax=axes, shrink=0.6, label="Weight / the component's largest")
