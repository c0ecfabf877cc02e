"""Tabulate Foley et al.'s fronts, and draw their Figures 2–7 and the comparison."""

from pathlib import Path
from typing import Any

import pandas as pd

from sparsenmf.experiments.fronts import Front, front_of, pictured, points_table
from sparsenmf.experiments.report import drawing
from sparsenmf.experiments.report.figures import point_title
from sparsenmf.experiments.report.tsv import write_tables
from sparsenmf.experiments.runs import FittedMatrix, load_runs
from sparsenmf.papers import figures as draw
from sparsenmf.papers.foley import TITLES, comparison_table, searches_in
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    ranks = snakemake.params.ranks
    data = {name: FittedMatrix.load(snakemake.input[f"{name}_data"]) for name in ranks}
    searches = {name: searches_in(snakemake.input[f"{name}_searches"]) for name in ranks}
    plain = {name: load_runs(snakemake.input[f"{name}_plain"]) for name in ranks}
    points = {name: points_table(data[name], searches[name], plain[name]) for name in ranks}
    titles = {name: f"{TITLES[name]}, k = {k}" for name, k in ranks.items()}

    subset = "bbcsport_subset"
    circled = pictured(front_of(points[subset], "psa"), ranks[subset])
    circled.index = pd.Index([4, 5, 6, 7], name="figure")
    compared = snakemake.params.compared
    comparison = comparison_table(points[compared], ranks[compared])
    figures = {
        "figure2": draw.front_figure(points["bbcsport"], titles["bbcsport"]),
        "figure3": draw.front_figure(points[subset], titles[subset], circled),
        "comparison": draw.comparison_figure(points[compared], comparison, ranks[compared]),
    }
    H = Front(data[subset], searches[subset]["psa"], circled).run.H
    classes = data[subset].labels or []
    for place, point in enumerate(circled.itertuples()):
        title = point_title(place, point)
        figures[f"figure{point.Index}"] = draw.membership_figure(H, point.point, classes, title)

    folder = Path(snakemake.output.pictured).parent
    for name, figure in figures.items():
        drawing.save_as(figure, folder / name)
    write_tables(folder, {f"{name}/points": table for name, table in points.items()})
    write_tables(folder, {"pictured": circled, "comparison": comparison})
