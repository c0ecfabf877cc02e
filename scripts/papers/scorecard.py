"""Judge the papers' results."""

from pathlib import Path
from typing import Any

from sparsenmf.experiments.report.tsv import read_tsv, write_tsv
from sparsenmf.experiments.runs import FittedMatrix
from sparsenmf.papers import foley, kim_park
from sparsenmf.papers.verdicts import judged, scorecard
from sparsenmf.pipeline.config import read_yaml
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    files = dict(snakemake.input.items())
    published = {Path(path).stem: read_yaml(Path(path)) for path in files.pop("published")}
    tables = {name: read_tsv(path) for name, path in files.items() if path.endswith(".tsv")}
    rows = {}
    if "table1" in tables:
        evidence = kim_park.Evidence.from_tables(tables, published["kim_park"])
        rows["kim_park"] = judged(kim_park.CLAIMS, evidence)
    if "bbcsport" in tables:
        ranks = snakemake.params.ranks
        shapes = {name: FittedMatrix.load(files[f"{name}_data"]).values.shape for name in ranks}
        rows["foley"] = foley.claims(foley.Evidence({name: tables[name] for name in ranks}, ranks))
        rows["foley"] += foley.sizes(shapes, published["foley"])
    write_tsv(snakemake.output[0], scorecard(rows, published["causes"]))
