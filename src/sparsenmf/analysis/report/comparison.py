"""The files of a comparison."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sparsenmf.analysis.report.comparison_figures import (
    fronts_figure,
    heat_maps_figure,
    measures_figure,
)
from sparsenmf.analysis.report.comparison_text import compared_layout
from sparsenmf.analysis.settings.comparison import Design, answers_front
from sparsenmf.analysis.survey.store import Store
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.experiments.fronts import Front, front_of, pictured, points_table
from sparsenmf.experiments.report import drawing, figures, grid_tables
from sparsenmf.experiments.report.names import front_title
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.experiments.runs import FittedMatrix, Runs
from sparsenmf.experiments.tables import ConsensusByRank, cell_table, consensus_by_rank, run_table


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
