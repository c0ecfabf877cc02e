"""The figures of a user's comparison: its measures, fronts and heat maps, and the tally."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparsenmf.analysis.findings.tally import OUTCOMES
from sparsenmf.experiments.fronts import flattering_share
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.drawing import BLUE, GREY, ORANGE
from sparsenmf.experiments.report.figures import (
    draw_memberships,
    draw_points,
    point_title,
    shade_bar,
)
from sparsenmf.experiments.report.names import MEASURES, setting_title
from sparsenmf.experiments.report.palette import palette
from sparsenmf.solvers.registry import METHODS

_OUTCOME_COLOURS = dict(zip(OUTCOMES, (BLUE, "#d0d4d9", ORANGE), strict=True))


@drawing.styled
def measures_figure(cells: pd.DataFrame, dataset: str) -> Figure:
    """Draw each measure against the option's value. A method without one is a level line."""
    title = f"{dataset}, k = {cells.k.iloc[0]}: means, with their spread"
    done = cells[cells.restarts > 0]
    if done.empty:
        return drawing.message_figure(title, cells.note.iloc[0])
    measures = list(dict.fromkeys(done.measure))
    figure = drawing.new_figure(3.3 * len(measures) / 2, 5.6)
    panels = dict(zip(measures, figure.subplots(2, len(measures) // 2).T.ravel(), strict=True))
    series = done.groupby(["method", "option"], sort=False)
    colours = palette(len(series))
    for place, ((method, option), rows) in enumerate(series):
        colour = colours[place]
        label = setting_title(method, option)
        style = drawing.nested_style(place, len(series)) | {"color": colour, "label": label}
        for measure, line in rows.sort_values("value").groupby("measure"):
            axes = panels[measure]
            if line.value.isna().all():
                axes.axhline(line.ours.iloc[0], **style | {"marker": "", "ls": "--"})
                axes.axhspan(line.low.iloc[0], line.high.iloc[0], color=colour, alpha=0.15, lw=0)
            else:
                axes.plot(line.value, line.ours, **style)
                axes.vlines(line.value, line.low, line.high, color=colour, alpha=0.4, lw=4)
    weights = done.value.dropna()
    positive = weights[weights > 0]
    for measure, axes in panels.items():
        axes.set(xlabel="The option's value", ylabel=MEASURES[measure][0])
        if weights.empty:
            axes.set(xlabel="", xticks=[])
        elif positive.max() > 20 * positive.min():
            if weights.all():
                axes.set_xscale("log")
            else:
                axes.set_xscale("symlog", linthresh=positive.min())
            axes.xaxis.set_major_formatter("{x:g}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.suptitle(title)
    return figure


@drawing.styled
def tally_figure(tally: pd.DataFrame) -> Figure:
    """Draw each setting's wins, ties and losses as bars."""
    if tally.empty:
        return drawing.message_figure("Wins, ties and losses", "No table has two columns.")
    names = [setting_title(row.method, row.option, row.value) for row in tally.itertuples()]
    firsts = {
        against: " ".join([METHODS[against.split()[0]].title, *against.split()[1:]])
        for against in tally.against
    }
    if len(firsts) > 1:
        names = [f"{n} against {firsts[a]}" for n, a in zip(names, tally.against, strict=True)]
    rows = {name: place for place, name in enumerate(dict.fromkeys(names))}
    measures = tally.assign(row=[rows[name] for name in names]).groupby("measure", sort=False)
    figure = drawing.new_figure(2.5 + 2.4 * len(measures), 1.5 + 0.3 * len(rows))
    panels = figure.subplots(1, len(measures), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (measure, counts) in zip(panels, measures, strict=True):
        left = 0 * counts.wins
        for outcome, colour in _OUTCOME_COLOURS.items():
            bars = axes.barh(counts.row, counts[outcome], left=left, color=colour)
            ink = "black" if outcome == "ties" else "white"
            labels = [str(count or "") for count in counts[outcome]]
            axes.bar_label(bars, labels, label_type="center", color=ink)
            left = left + counts[outcome]
        axes.set(title=MEASURES[measure][0], xlabel="Data sets")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].set_yticks(range(len(rows)), list(rows))
    panels[0].invert_yaxis()
    drawing.legend(figure, _OUTCOME_COLOURS, "Outcome")
    figure.suptitle(f"Against {' or '.join(firsts.values())}; a tie is within the restarts' spread")
    return figure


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
