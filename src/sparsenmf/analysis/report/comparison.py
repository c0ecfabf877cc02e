"""The files of a comparison."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sparsenmf.analysis.components.store import Store
from sparsenmf.experiments import fronts
from sparsenmf.experiments.consensus_by_rank import consensus_by_rank
from sparsenmf.experiments.design import Design
from sparsenmf.experiments.report import compare_figures, drawing, front_figures, grid_tables
from sparsenmf.experiments.report.names import front_title
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.experiments.tables import cell_table, run_table


@dataclass(frozen=True)
class Compared:
    """A data set's comparison. Each part is one of `design.figures`, with its table."""

    name: str
    store: Store
    design: Design

    def table(self, part: str) -> pd.DataFrame:
        """Return the table behind one part."""
        subject, _, method = part.partition("_")
        if subject == "measures":
            return cell_table(run_table(self.name, self.store, self.design.table), self.design.runs)
        if subject == "consensus":
            return consensus_by_rank(self.store, self.design.consensus[method]).table
        assert self.design.fronts
        points = fronts.points_table(self.store, self.design.fronts)
        if subject == "fronts":
            return points
        front = fronts.front_of(points, method)
        return fronts.pictured(front, self.design.fronts.best.k) if len(front) else front

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return every part's table, by its file's name."""
        return {
            "table" if part == "measures" else part: self.table(part)
            for part in self.design.figures
        }

    def write(self, folder: Path, part: str) -> None:
        """Write one part's figure and table."""
        subject, _, method = part.partition("_")
        if subject == "measures":
            cells = self.table(part)
            grid_tables.write_grid(
                folder / "table",
                cells,
                grid_tables.compared_layout(cells, self.name, self.design.runs),
            )
            figure = compare_figures.measures_figure(cells, self.name)
        elif subject == "consensus":
            consensus = consensus_by_rank(self.store, self.design.consensus[method])
            write_tsv(folder / f"{part}.tsv", consensus.table)
            figure = compare_figures.consensus_figure(consensus, self.name)
        else:
            points = self.table(part)
            write_tsv(folder / f"{part}.tsv", points)
            figure = self._heat_maps(points, method) if method else self._fronts(points)
        drawing.save_as(figure, folder / part)

    def _fronts(self, points: pd.DataFrame) -> drawing.Figure:
        assert self.design.fronts
        lines = [f"{self.name}, k = {self.design.fronts.best.k}"]
        for method, search in self.design.fronts.searches.items():
            lines += [
                f"{front_title(method)}: {each}" for each in self.store.runs(search).problems()
            ]
        if points.empty:
            return drawing.message_figure(lines[0], " ".join(lines[1:]))
        return front_figures.fronts_figure(points, "\n".join(lines))

    def _heat_maps(self, points: pd.DataFrame, method: str) -> drawing.Figure:
        assert self.design.fronts
        search = self.design.fronts.searches[method]
        runs = self.store.runs(search)
        title = f"{self.name}, k = {search.k}: H along the front of {front_title(method)}"
        if not runs.done:
            return drawing.message_figure(title, runs.failure)
        labels = self.store.data.shown_labels(search.fitting)
        H = fronts.Front(self.store, search, points).run.H
        return front_figures.heat_maps_figure(points, H, labels, title)
