"""The tables and files of a user's comparison."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from sparsenmf.analysis.report.comparison_figures import (
    fronts_figure,
    heat_maps_figure,
    measures_figure,
)
from sparsenmf.analysis.report.comparison_text import compared_layout, conclusion
from sparsenmf.analysis.report.names import listed
from sparsenmf.analysis.settings.comparison import Design, answers_front
from sparsenmf.analysis.survey.store import Store
from sparsenmf.data.atomic_files import write_text
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.experiments.fronts import Front, front_of, pictured, points_table
from sparsenmf.experiments.report import drawing, figures, grid_tables
from sparsenmf.experiments.report.names import front_title, titled, without_traceback
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.experiments.runs import FittedMatrix, Runs
from sparsenmf.experiments.scores import agreement
from sparsenmf.experiments.tables import ConsensusByRank, cell_table, consensus_by_rank, run_table


def answers_own_front(store: Store, fitting: Fitting, basis: np.ndarray) -> Front:
    """Return the budget path at the rank of the answer whose Wᵀ is `basis`."""
    search, rank_one = map(store.runs, answers_front(fitting, len(basis)))
    return Front.alone(store.data.for_experiments(fitting), search, rank_one, basis)


@dataclass(frozen=True)
class Compared:
    """A data set's comparison. Each of `design.parts` has a figure and a table."""

    name: str
    title: str
    data: FittedMatrix
    runs_of: Callable[[Experiment], Runs]
    design: Design

    @cached_property
    def _runs(self) -> pd.DataFrame:
        cells = list(map(self.runs_of, self.design.table))
        return run_table(self.name, self.data.labels, cells, agreement)

    def _consensus(self, method: str) -> ConsensusByRank:
        return consensus_by_rank(list(map(self.runs_of, self.design.consensus[method])))

    def table(self, part: str) -> pd.DataFrame:
        """Return the table behind one part."""
        subject, _, method = part.partition("_")
        if subject == "measures":
            return cell_table(self._runs, self.design.runs)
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
        tables = {part: self.table(part) for part in self.design.parts}
        if self.design.table:
            tables |= {"table": tables.pop("measures"), "runs": self._runs.copy()}
        return tables

    def write(self, folder: Path, part: str) -> None:
        """Write one part's figure and table."""
        subject, _, method = part.partition("_")
        if subject == "measures":
            cells = self.table(part)
            layout = compared_layout(cells, self.title, self.design.runs)
            lead = conclusion(cells)
            grid_tables.write_grid(folder / "table", cells, layout, lead)
            write_tsv(folder / "runs.tsv", self._runs)
            heading = titled(self.title, f"The methods compared, at k = {self.design.k}.")
            write_text(folder / "conclusion.txt", "\n".join([heading, *lead, ""]))
            figure = measures_figure(cells, self.title)
        elif subject == "consensus":
            consensus = self._consensus(method)
            write_tsv(folder / f"{part}.tsv", consensus.table)
            figure = figures.consensus_figure(consensus, self.data.shown_labels, self.title)
        else:
            points = self.table(part)
            write_tsv(folder / f"{part}.tsv", points)
            figure = self._heat_maps(points, method) if method else self._fronts(points)
        drawing.save_as(figure, folder / part)

    def _fronts(self, points: pd.DataFrame) -> drawing.Figure:
        title = titled(self.title, f"What sparsity costs at k = {self.design.k}")
        searches = {
            front_title(name): self.runs_of(each) for name, each in self.design.searches.items()
        }
        if not points.knee.any():
            return drawing.message_figure(title, without_traceback(searches.popitem()[1].failure))
        if failed := [name for name, search in searches.items() if search.problems()]:
            title += f"\nFits failed for {listed(failed)}"
        return fronts_figure(points, title)

    def _heat_maps(self, points: pd.DataFrame, method: str) -> drawing.Figure:
        search = self.runs_of(self.design.searches[method])
        subject = f"The scores along the front of {front_title(method)}, at k = {self.design.k}"
        title = titled(self.title, subject)
        if not search.done:
            return drawing.message_figure(title, without_traceback(search.failure))
        H = Front(self.data, search, points).run.H
        return heat_maps_figure(points, H, self.data.shown_labels, title)
