"""The figures and files of a user's comparison."""

from pathlib import Path

import pandas as pd

from sparsenmf.analysis.report.comparison import Compared
from sparsenmf.analysis.report.comparison_figures import (
    fronts_figure,
    heat_maps_figure,
    measures_figure,
)
from sparsenmf.analysis.report.comparison_text import compared_layout, conclusion
from sparsenmf.analysis.report.names import listed
from sparsenmf.data.atomic_files import write_text
from sparsenmf.experiments.fronts import Front
from sparsenmf.experiments.report import drawing, figures, grid_tables
from sparsenmf.experiments.report.names import front_title, titled, without_traceback
from sparsenmf.experiments.report.tsv import write_tsv


def write_part(compared: Compared, folder: Path, part: str) -> None:
    """Write one part's figure and table."""
    subject, _, method = part.partition("_")
    if subject == "measures":
        cells = compared.table(part)
        layout = compared_layout(cells, compared.title, compared.design.runs)
        lead = conclusion(cells)
        grid_tables.write_grid(folder / "table", cells, layout, lead)
        write_tsv(folder / "runs.tsv", compared.every_run)
        heading = titled(compared.title, f"The methods compared, at k = {compared.design.k}.")
        write_text(folder / "conclusion.txt", "\n".join([heading, *lead, ""]))
        figure = measures_figure(cells, compared.title)
    elif subject == "consensus":
        consensus = compared.consensus(method)
        write_tsv(folder / f"{part}.tsv", consensus.table)
        figure = figures.consensus_figure(consensus, compared.data.shown_labels, compared.title)
    else:
        points = compared.table(part)
        write_tsv(folder / f"{part}.tsv", points)
        figure = _heat_maps(compared, points, method) if method else _fronts(compared, points)
    drawing.save_as(figure, folder / part)


def _fronts(compared: Compared, points: pd.DataFrame) -> drawing.Figure:
    title = titled(compared.title, f"What sparsity costs at k = {compared.design.k}")
    searches = {
        front_title(name): compared.runs_of(each) for name, each in compared.design.searches.items()
    }
    if not points.knee.any():
        return drawing.message_figure(title, without_traceback(searches.popitem()[1].failure))
    if failed := [name for name, search in searches.items() if search.problems()]:
        title += f"\nFits failed for {listed(failed)}"
    return fronts_figure(points, title)


def _heat_maps(compared: Compared, points: pd.DataFrame, method: str) -> drawing.Figure:
    search = compared.runs_of(compared.design.searches[method])
    subject = f"The scores along the front of {front_title(method)}, at k = {compared.design.k}"
    title = titled(compared.title, subject)
    if not search.done:
        return drawing.message_figure(title, without_traceback(search.failure))
    H = Front(compared.data, search, points).run.H
    return heat_maps_figure(points, H, compared.data.shown_labels, title)
