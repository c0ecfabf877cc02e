"""The figures of the groups: what decided their number, their support, and their markers."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.groups.grouping import Level, group_names
from sparsenmf.analysis.report.answer_figures import component_titles
from sparsenmf.analysis.report.names import group_colours, marked, titles
from sparsenmf.analysis.report.panels import heat_rows, highlight, legend_lines
from sparsenmf.analysis.settings.thresholds import CLEAR_FROM, SUPPORTED_FROM
from sparsenmf.data.labelled import counted
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import GREY
from sparsenmf.experiments.report.palette import OTHERS, label_colours
from sparsenmf.solvers.seeds import sample_of

_MOST_SAMPLES = 600
_NAMED_FROM = 0.03  # of the width: a narrower stretch has no room for its group's name
_LARGEST_DOT = 130  # in square points
_INCHES_A_DOT = 0.21


def _draw_candidates(axes: Axes, result: Result) -> None:
    """Draw only the numbers that the choice was made from, and mark the best."""
    candidates = result.tables["levels"].dropna(subset="candidate_silhouette")
    axes.set(title="How far apart each candidate's groups lie", ylabel="Silhouette")
    if candidates.empty or result.grouping.recommended.count == 1:
        axes.text(0.5, 0.5, "There was no choice to make.", ha="center", transform=axes.transAxes)
        axes.set(xticks=[], yticks=[])
        return
    places = range(len(candidates))
    axes.plot(places, candidates.candidate_silhouette, "o", color="black")
    highlight(axes, candidates.candidate_silhouette.argmax())
    axes.set_xticks(places, candidates.groups)
    before = ", before rare types" if result.grouping.rare else ""
    axes.set(xlabel=f"Number of groups{before}", xlim=(-0.5, len(candidates) - 0.5), ymargin=0.15)


def _draw_recovery(axes: Axes, result: Result) -> None:
    profiles = result.tables["group_profiles"]
    colours = group_colours(profiles.group)
    axes.bar(profiles.group, profiles.recovery, color=[colours[name] for name in profiles.group])
    axes.axhline(CLEAR_FROM, color=GREY, ls="--", lw=0.8)
    axes.set(title="How often each group comes back", xlabel="Group", ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params("x", labelsize=7, rotation=90 if len(profiles) > 8 else 0)


def _draw_replication(axes: Axes, result: Result) -> None:
    levels = result.tables["levels"]
    axes.plot(levels.groups, levels.replication, "o-", ms=3, lw=1, color="black")
    axes.axhline(SUPPORTED_FROM, color=GREY, ls="--", lw=0.8)
    highlight(axes, result.grouping.shown.count)
    axes.set(title="How well the repeats agree overall", ylim=(0, 1.03))
    axes.set(xlabel="Number of groups", ylabel="Adjusted Rand index")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _greys(names: list[str]) -> dict[str, str]:
    """Give each name a grey of its own, far from that of the next name."""
    shades = np.linspace(0.88, 0.2, len(names))
    return dict(zip(names[::2] + names[1::2], map(str, shades), strict=True))


def _draw_level(axes: Axes, level: Level, shown: np.ndarray, is_shown: bool) -> None:
    """Draw a band of groups. Only the page's own get their colours and their names."""
    names = group_names(level.groups)[shown]
    colours = group_colours(set(names) - {""})
    if not is_shown:
        colours = _greys(list(dict.fromkeys(names)))
    title = ("▶ " if is_shown else "") + counted(level.count, "group")
    drawing.strip(axes, list(names), colours, title)
    edges = np.flatnonzero(np.r_[True, names[1:] != names[:-1], True])
    for start, end in pairwise(edges):
        if is_shown and end - start >= _NAMED_FROM * len(names):
            backing = {"fc": "white", "ec": "none", "alpha": 0.75, "pad": 0.8}
            middle = (start + end - 1) / 2
            axes.text(middle, 0, names[start], ha="center", va="center", size=7, bbox=backing)


@drawing.styled
def groups_figure(result: Result) -> Figure:
    """Draw what chose the groups, the groups at other numbers, and each sample's make-up."""
    grouping = result.grouping
    levels = sorted([grouping.shown, *grouping.others], key=lambda each: each.count)
    assigned = np.flatnonzero(grouping.shown.groups >= 0)
    shown = assigned[sample_of(len(assigned), _MOST_SAMPLES, 0)]
    shown = shown[np.lexsort([level.groups[shown] for level in (*levels[::-1], grouping.shown)])]
    data = result.data
    labels = None if data.label_column in data.hidden_columns else data.labels
    legends = [("Group", group_colours(result.tables["group_profiles"].group))]
    legends += [("Label", label_colours(labels))] if labels else []

    heights = [0.24] * (len(levels) + bool(labels)) + [0.16 * max(result.k, 4)]
    heights.append(0.2 * sum(drawing.legend_rows(colours, 8) for _, colours in legends))
    below = sum(heights) + 1
    figure = drawing.new_figure(10, 2.4 + below)
    upper, lower = figure.subfigures(2, height_ratios=(2.4, below), squeeze=False)[:, 0]
    panels = _draw_candidates, _draw_recovery, _draw_replication
    for draw, axes in zip(panels, upper.subplots(1, 3), strict=True):
        draw(axes, result)
    *bands, shares, keys = lower.subplots(len(heights), height_ratios=heights)
    for axes, level in zip(bands, levels, strict=False):
        _draw_level(axes, level, shown, level is grouping.shown)
    if labels:
        drawing.strip(bands[-1], [labels[place] for place in shown], legends[1][1], "Label")
    heat_rows(shares, result.solution.shares[:, shown], component_titles(result), "Blues", "Share")
    shares.set_xlabel(f"{result.nouns.samples.capitalize()}, sorted by their group")
    legend_lines(keys, legends, 8)
    return figure


@drawing.styled
def dot_plot(result: Result) -> Figure:
    """Draw each marker in each group: how many of its samples have it, and how high it is."""
    table = result.tables["dot_plot"]
    nouns = result.nouns
    if table.empty:
        return drawing.message_figure("Markers", f"No {nouns.feature} is a marker of any group.")
    markers = table.drop_duplicates("feature")
    groups = list(table.group.unique())
    size = 3.6 + _INCHES_A_DOT * len(markers), 1.3 + _INCHES_A_DOT * 1.3 * max(len(groups), 5)
    figure = drawing.new_figure(*size)
    axes = figure.subplots()
    x, y = np.divmod(np.arange(len(table)), len(groups))
    relative = table["mean"] / table.groupby("feature")["mean"].transform("max")
    dots = axes.scatter(
        x,
        y,
        _LARGEST_DOT * table.above_zero,
        relative,
        cmap="Reds",
        vmin=0,
        vmax=1,
        ec=OTHERS,
        lw=0.4,
    )
    for edge in markers.groupby("marker_of", sort=False).size().cumsum()[:-1]:
        axes.axvline(edge - 0.5, color=OTHERS, lw=0.5)
    axes.set_xticks(range(len(markers)), map(drawing.short, markers["name"]), rotation=90)
    axes.set_yticks(
        range(len(groups)), map(drawing.short, titles(groups, marked(result.names, result.flagged)))
    )
    axes.set(xlim=(-0.7, len(markers) - 0.3), ylim=(len(groups) - 0.4, -0.6))
    scale: drawing.Style = {
        "format": PercentFormatter(1),
        "pad": 0.01,
        "aspect": 12,
        "fraction": 0.05,
    }
    figure.colorbar(dots, label="Mean, as a share\nof the highest", **scale)
    shares = (0.25, 0.5, 1)
    keys = [axes.scatter([], [], _LARGEST_DOT * share, color=OTHERS, lw=0) for share in shares]
    above = "above its baseline" if result.data.preparation.steps.baseline else "that have it"
    title = f"{nouns.samples.capitalize()}\n{above}"
    figure.legend(keys, map("{:.0%}".format, shares), title=title, loc="outside right upper")
    return figure
