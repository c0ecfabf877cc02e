"""The tables, figures and files of a user's comparison, and of the tally over data sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparsenmf.analysis.report.comparison_text import OUTCOMES, compared_layout
from sparsenmf.analysis.settings.comparison import Design, answers_front
from sparsenmf.analysis.survey.store import Store
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.experiments.fronts import Front, flattering_share, front_of, pictured, points_table
from sparsenmf.experiments.report import drawing, figures, grid_tables
from sparsenmf.experiments.report.drawing import BLUE, GREY, ORANGE
from sparsenmf.experiments.report.figures import (
    draw_memberships,
    draw_points,
    point_title,
    shade_bar,
)
from sparsenmf.experiments.report.names import MEASURES, front_title, setting_title
from sparsenmf.experiments.report.palette import palette
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.experiments.runs import FittedMatrix, Runs
from sparsenmf.experiments.tables import ConsensusByRank, cell_table, consensus_by_rank, run_table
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


def answers_own_front(store: Store, fitting: Fitting, basis: np.ndarray) -> Front:
    """Return the budget path at the rank of the answer whose Wᵀ is `basis`."""
    search, rank_one = map(store.runs, answers_front(fitting, len(basis)))
    return Front.alone(store.data.for_experiments(fitting), search, rank_one, basis)


@dataclass(frozen=True)
class Compared:
    """A data set's comparison. Each of `design.parts` has a figure and a table."""

    name: str
    data: FittedMatrix
    runs_of: Callable[[Experiment], Runs]
    design: Design

    def _consensus(self, method: str) -> ConsensusByRank:
        return consensus_by_rank(list(map(self.runs_of, self.design.consensus[method])))

    def table(self, part: str) -> pd.DataFrame:
        """Return the table behind one part."""
        subject, _, method = part.partition("_")
        if subject == "measures":
            cells = list(map(self.runs_of, self.design.table))
            return cell_table(run_table(self.name, self.data.labels, cells), self.design.runs)
        if subject == "consensus":
            return self._consensus(method).table
        searches = {name: self.runs_of(each) for name, each in self.design.searches.items()}
        points = points_table(self.data, searches, list(map(self.runs_of, self.design.plain)))
        if subject == "fronts":
            return points
        front = front_of(points, method)
        return pictured(front, self.design.k) if len(front) else front

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return every part's table, by its file's name."""
        return {
            "table" if part == "measures" else part: self.table(part) for part in self.design.parts
        }

    def write(self, folder: Path, part: str) -> None:
        """Write one part's figure and table."""
        subject, _, method = part.partition("_")
        if subject == "measures":
            cells = self.table(part)
            layout = compared_layout(cells, self.name, self.design.runs)
            grid_tables.write_grid(folder / "table", cells, layout)
            figure = measures_figure(cells, self.name)
        elif subject == "consensus":
            consensus = self._consensus(method)
            write_tsv(folder / f"{part}.tsv", consensus.table)
            figure = figures.consensus_figure(consensus, self.data.shown_labels, self.name)
        else:
            points = self.table(part)
            write_tsv(folder / f"{part}.tsv", points)
            figure = self._heat_maps(points, method) if method else self._fronts(points)
        drawing.save_as(figure, folder / part)

    def _fronts(self, points: pd.DataFrame) -> drawing.Figure:
        lines = [f"{self.name}, k = {self.design.k}"]
        for method, search in self.design.searches.items():
            lines += [f"{front_title(method)}: {each}" for each in self.runs_of(search).problems()]
        if points.empty:
            return drawing.message_figure(lines[0], " ".join(lines[1:]))
        return fronts_figure(points, "\n".join(lines))

    def _heat_maps(self, points: pd.DataFrame, method: str) -> drawing.Figure:
        search = self.runs_of(self.design.searches[method])
        title = f"{self.name}, k = {self.design.k}: H along the front of {front_title(method)}"
        if not search.done:
            return drawing.message_figure(title, search.failure)
        H = Front(self.data, search, points).run.H
        return heat_maps_figure(points, H, self.data.shown_labels, title)
