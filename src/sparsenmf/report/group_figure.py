"""The figure of the groups: which level, how the levels nest, and what each group is made of."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sparsenmf.groups.evidence import SUPPORTED_FROM
from sparsenmf.groups.grouping import Level
from sparsenmf.groups.names import group_names
from sparsenmf.model.result import Result
from sparsenmf.report import drawing
from sparsenmf.report.component_figures import component_titles
from sparsenmf.report.drawing import BLUE, GREY, ORANGE
from sparsenmf.report.palette import colours_of
from sparsenmf.solvers.seeds import sample_of

_MOST_SAMPLES = 600
_NAMED_FROM = 0.025  # of the width: a narrower stretch has no room for its group's name


def _draw_choice(left: Axes, right: Axes, result: Result) -> None:
    levels = result.tables["levels"]
    left.plot(levels.groups, levels.silhouette, "o-", ms=3, color=BLUE)
    left.set(title="Separation of the groups", ylabel="Silhouette")
    right.plot(levels.groups, levels.replication, "o-", ms=3, color=ORANGE)
    right.axhline(SUPPORTED_FROM, color=GREY, ls="--", lw=0.8)
    right.set(title="Replication under resampling", ylabel="Adjusted Rand index", ylim=(0, 1.03))
    count = result.grouping.shown.count
    for axes in (left, right):
        axes.axvspan(count - 0.25, count + 0.25, color="#f0e442", alpha=0.4, lw=0)
        axes.set_xlabel("Number of groups")
        axes.locator_params(axis="x", integer=True)


def _draw_level(axes: Axes, level: Level, shown: np.ndarray, is_shown: bool) -> None:
    names = group_names(level.groups)[shown]
    colours = colours_of(list(group_names(np.arange(level.count))))
    title = f"{'▶ ' * is_shown}{level.count} group{'s' * (level.count > 1)}"
    drawing.strip(axes, list(names), colours, title)
    edges = np.flatnonzero(np.r_[True, names[1:] != names[:-1], True])
    for start, end in pairwise(edges):
        if end - start >= _NAMED_FROM * len(names):
            backing = {"fc": "white", "ec": "none", "alpha": 0.75, "pad": 0.8}
            middle = (start + end - 1) / 2
            axes.text(middle, 0, names[start], ha="center", va="center", size=7, bbox=backing)


@drawing.styled
def groups_figure(result: Result) -> Figure:
    """Draw the evidence for each level, the levels' groups, and each sample's make-up."""
    grouping = result.grouping
    levels = sorted([grouping.shown, *grouping.others], key=lambda each: each.count)
    assigned = np.flatnonzero(grouping.shown.groups >= 0)
    shown = assigned[sample_of(len(assigned), _MOST_SAMPLES, 0)]
    shown = shown[np.lexsort([level.groups[shown] for level in reversed(levels)])]
    data = result.data
    labels = None if data.label_column in data.hidden_columns else data.labels

    heights = [0.24] * (len(levels) + bool(labels)) + [0.16 * max(result.k, 4)]
    below = sum(heights) + (1.3 if labels else 0.7)
    figure = drawing.new_figure(10, 2.4 + below)
    upper, lower = figure.subfigures(2, height_ratios=(2.4, below), squeeze=False)[:, 0]
    left, right = upper.subplots(1, 2)
    _draw_choice(left, right, result)
    *bands, shares = lower.subplots(len(heights), height_ratios=heights)
    for axes, level in zip(bands, levels, strict=False):
        _draw_level(axes, level, shown, level is grouping.shown)
    if labels:
        colours = colours_of(labels)
        drawing.strip(bands[-1], [labels[place] for place in shown], colours, "label")
        drawing.legend(figure, colours)
    drawing.heat_rows(
        shares, result.solution.shares[:, shown], component_titles(result), "Blues", "Share"
    )
    shares.set_xlabel("Samples, sorted by their groups")
    return figure
