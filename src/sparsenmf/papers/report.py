"""The report of the two papers."""

import re
from pathlib import Path

import pandas as pd
import yaml

from sparsenmf.data.atomic_files import PathLike
from sparsenmf.data.keys import Plain
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.experiments.fronts import Front, front_of
from sparsenmf.experiments.report.explorer import explorer_front
from sparsenmf.experiments.report.names import front_title, measures_defined, methods_defined
from sparsenmf.experiments.report.pages import write_page
from sparsenmf.experiments.report.tsv import read_tsv
from sparsenmf.experiments.runs import FittedMatrix
from sparsenmf.papers.download import CATALOGUE, decoded_digest
from sparsenmf.papers.foley import TITLES, searches_in
from sparsenmf.papers.headline import headline
from sparsenmf.papers.kim_park import judged_layout
from sparsenmf.papers.verdicts import VERDICTS

_PAPER_NAMES = {"kim_park": "Kim & Park", "foley": "Foley et al."}
_CITATIONS = {
    "kim_park": "Hyunsoo Kim and Haesun Park. Sparse Non-negative Matrix Factorizations via "
    "Alternating Non-negativity-constrained Least Squares. College of Computing, Georgia Institute "
    "of Technology. This manuscript is what we reproduce. Its journal version, whose method "
    "differs, is: Sparse non-negative matrix factorizations via alternating "
    "non-negativity-constrained least squares for microarray data analysis. Bioinformatics "
    "23(12):1495–1502, 2007. doi:10.1093/bioinformatics/btm134.",
    "foley": "Kevin Foley, Derek Greene and Pádraig Cunningham. Optimizing Conflicting Objectives "
    "in NMF Using Pareto Simulated Annealing. 21st Irish Conference on Artificial Intelligence and "
    "Cognitive Science (AICS), 2010.",
}
_METHODS = {
    "kim_park": ["dur", "snmf_l", "snmf_r", "pgd", "cnmf"],
    "foley": ["psa", "snmf_r", "pgd", "gdcls", "snmf_liu", "lnmf"],
}
_FIGURE_NAMES = {
    "pgd_sweep": "SNMF/PGD's sweep",
    "faces": "Faces",
    "comparison": "The methods compared",
}


def definitions(papers: list[str]) -> str:
    """Define the methods and the measures that these papers' verdicts name."""
    methods = methods_defined(name for paper in papers for name in _METHODS[paper])
    return (
        "Non-negative matrix factorization (NMF) writes the data as A ≈ WH, and a sample's cluster "
        f"is its highest score in H. {methods} {measures_defined(['purity', 'entropy'])}"
    )


def _figures(files: Plain) -> dict[str, tuple[str, str, str]]:
    figures = {}
    for image, caption in zip(files["figures"], files["captions"], strict=True):
        path = Path(image)
        name = _FIGURE_NAMES.get(path.stem) or re.sub("^figure", "Figure ", path.stem)
        name = re.sub("^consensus_", "Consensus of ", name)
        figures[f"{path.parent.name}/{path.stem}"] = image, name, Path(caption).read_text("utf-8")
    return figures


def _explored(dataset: str, files: Plain) -> list[Plain]:
    data = FittedMatrix.load(files[f"{dataset}_data"])
    searches = searches_in(files[f"{dataset}_searches"])
    points = read_tsv(files[dataset])
    return [
        explorer_front(
            Front(data, searches[method], front_of(points, method)),
            f"{front_title(method)} on {TITLES[dataset]}",
            f"snakemake --cores 1 results/foley/{dataset}/{method}/{{}}/W.tsv",
        )
        for method in ("budget", "psa")
    ]


def _comparison(path: str) -> pd.DataFrame:
    medians = read_tsv(path).drop(columns="seed").groupby("method").median().astype({"points": int})
    return medians.sort_values("hypervolume", ascending=False).rename(index=front_title)


def write_papers_report(path: PathLike, files: Plain, config: Plain) -> None:
    """Write the page with the verdicts, tables and figures of the papers."""
    downloads = {Path(each).stem: LabelledMatrix.load(each) for each in files["downloads"]}
    card = read_tsv(files["scorecard"], as_text=True)
    runs = config.get("kim_park", {}).get("runs", "several")
    numbers = [number for number in "123" if f"table{number}" in files]
    write_page(
        path,
        Path(__file__).with_name("templates") / "papers.html",
        filters={},
        n={"samples": "documents", "component": "topic"},
        title="Sparse NMF: which published results hold",
        scorecard=card,
        headline=headline(card.to_dict("records")),
        runs=runs,
        definitions=definitions(config["papers"]),
        verdict_names={verdict: verdict.replace("_", " ") for verdict in VERDICTS},
        paper_names=_PAPER_NAMES,
        citations=[_CITATIONS[paper] for paper in config["papers"]],
        tables=[judged_layout(read_tsv(files[f"table{n}"]), n, runs) for n in numbers],
        figures=_figures(files),
        comparison=_comparison(files["comparison"]) if "comparison" in files else None,
        fronts=[f for name in TITLES if name in files for f in _explored(name, files)],
        sources=[
            (CATALOGUE[n], each.source, decoded_digest(each)) for n, each in downloads.items()
        ],
        seed=config["seed"],
        config=yaml.safe_dump(config, sort_keys=False, default_flow_style=None),
    )
