"""The names of a data set's files. This is light to import."""

import hashlib
import os
import re
from pathlib import Path

from sparsenmf.analysis.read.sources import Given, bare_name, expanded
from sparsenmf.analysis.settings.comparison import Design
from sparsenmf.analysis.settings.dataset import Settings

# What each file holds, to be formatted with the reader's nouns.
TABLES = {
    "groups": "each {sample}'s group and confidence, and its group with other numbers of groups.",
    "group_profiles": "each group's size, its mix of {components}, and how sure it is.",
    "group_markers": "each group's markers, followed by its other raised {features}.",
    "dot_plot": "the values in the dot plot of the markers.",
    "features": "every {feature} that was read, whether it was kept, and the groups that it marks.",
    "levels": "how well each number of groups is supported.",
    "nesting": "which coarser group holds each finer one.",
    "W": "each {feature}'s weight in each {component}.",
    "H": "each {sample}'s score on each {component}.",
    "components": "each {component}'s share, its stability, and any sign of an artefact.",
    "leading_features": "the ten leading {features} of each {component}, in the page's order.",
    "markers": "longer lists of each {component}'s {features}, ranked in two ways.",
    "effects": "how far each {feature} is raised in every {component} and group.",
    "typical": "each topic's most typical documents.",
    "clusters": "each {sample}'s cluster, which is the {component} that dominates it.",
    "clusters_by_rank": "each {sample}'s cluster with every number of {components} that was tried.",
    "heatmap": "the values of the {features} in the heat map.",
    "consensus": "how often the resamples put two {samples} in one cluster, for up to 500 of them.",
    "rank_survey": "the measures at each number of {components}.",
    "map": "each {sample}'s place on the map, and its {total}.",
    "samples": "the sample sheet, as it was read and matched.",
    "confusion": "how many {samples} of each label are in each cluster.",
    "group_confusion": "how many {samples} of each label are in each group.",
    "associations": "how strongly each {component} and cluster goes with each column of the sheet.",
    "group_associations": "how strongly each group goes with each column of the sheet.",
    "shares_by_column": "each {component}'s mean share, for each value of each column.",
    "groups_by_batch": "how many {samples} of each group are in each batch.",
    "components_by_batch": "each {component}'s mean share in each batch.",
    "survival": "each group's Kaplan–Meier curve.",
    "log_rank": "the tests of whether survival differs.",
    "cox": "the hazard ratios of the groups and of each {component}.",
    "donor_tests": "each share's difference between conditions, tested by donor.",
    "donor_shares": "each {component}'s and group's mean share in each donor and condition.",
    "gene_sets": "the gene sets that overlap most with each {component} and group.",
    "reference_mixes": "each {component} as a mix of the reference's {components}.",
    "reference_W": "the weights of those mixes.",
    "reference_nearest": "the weights of each {component}'s best single match.",
    "reference_matches": "how similar every {component} is to each one in the reference.",
    "reference_H": "how much of each of the reference's {components} is in each {sample}.",
    "reference_fit": "how well the reference explains each {sample}.",
}
# The tables that not every answer has, by what brings them.
OPTIONAL_TABLES = {
    "topics": ["typical"],
    "labels": ["confusion", "group_confusion"],
    "batches": ["groups_by_batch", "components_by_batch"],
    "survival": ["survival", "log_rank", "cox"],
    "donor": ["donor_tests", "donor_shares"],
    "gene_sets": ["gene_sets"],
    "reference": [name for name in TABLES if name.startswith("reference_")],
}
_OPTIONAL = [name for names in OPTIONAL_TABLES.values() for name in names]
COHORT_TABLES = {
    "fit": "each {sample}'s cosine and confidence, and whether it is unexplained.",
    "components": "how common and how distinct each {component} is, in both cohorts.",
    "group_profiles": "how common and how distinct each group is, in both cohorts.",
    **{name: TABLES[name] for name in ("H", "groups", "clusters", "group_confusion")},
    **{name: TABLES[name] for name in ("survival", "log_rank", "cox")},
}
COHORT_SUMMARY = "projection.json"
OF_A_COHORT = [
    *(f"{table}.tsv" for table in COHORT_TABLES),
    *(f"{name}.{ending}" for name in ("presence", "survival", "cox") for ending in ("png", "pdf")),
    COHORT_SUMMARY,
    "report.html",
]
# The workbook leaves these out.
FOR_PROGRAMS = (
    "effects",
    "features",
    "heatmap",
    "consensus",
    "map",
    "reference_W",
    "reference_nearest",
)
OTHERS = {
    "tables.xlsx": "the tables for a spreadsheet, where names stay text.",
    "result.h5ad": "the scores, weights and groups, for scanpy.",
    "enrichment/": "each {component}'s and group's ranked list (.rnk), and their gene sets (.gmt).",
    "model.npz": (
        "the model, which scores another cohort with `sparsenmf project model.npz MATRIX`."
    ),
    "summary.json": "this page's findings, for scripts.",
}
FIGURES = [
    "components",
    "heatmap",
    "groups",
    "rank_survey",
    "exposures",
    "dot_plot",
    "map",
    "consensus",
]
# What an earlier answer may have left, and a later one may lack.
OPTIONAL_FILES = [
    *(f"{name}.tsv" for name in _OPTIONAL),
    "front.???",
    "survival.p??",
    "cox.p??",
    "donors.p??",
    "enrichment/[CG][0-9]*.rnk",
    "enrichment/components.gmt",
    "enrichment/groups.gmt",
    "front/*/[WH].tsv",
    "compare/runs.tsv",
    "compare/conclusion.txt",
    *(f"compare/{stem}.*" for stem in ("table", "measures", "fronts", "consensus_*", "heatmaps_*")),
]


def answer_files(settings: Settings) -> list[str]:
    """Return the files that the settings promise beside summary.json.

    The data can add two kinds: the tables of labels that no key names, and an undeclared text's.
    """
    sheets = settings.sheets
    applies = {
        "topics": _kind(settings) == "topics",
        "labels": sheets.labels or sheets.label_column,
        "batches": sheets.watched,
        "survival": sheets.survival,
        "donor": sheets.donor,
        "gene_sets": settings.answering.gene_sets,
        "reference": settings.answering.reference,
    }
    absent = [name for key, names in OPTIONAL_TABLES.items() if not applies[key] for name in names]
    return [
        *(f"{table}.tsv" for table in TABLES if table not in absent),
        *(f"{figure}.{ending}" for figure in FIGURES for ending in ("png", "pdf")),
        *("model.npz", "result.h5ad", "tables.xlsx"),
    ]


def _kind(settings: Settings) -> str | None:
    """Return the kind of data, if the settings decide it."""
    if settings.answering.image_shape:
        return "images"
    return settings.reading.kind or ("topics" if settings.steps.tfidf else None)


def answer_folders(settings: Settings) -> list[str]:
    """Return the folder of ranked lists, unless the settings say that the features are no genes."""
    return ["enrichment"] if _kind(settings) in ("genes", None) else []


def compared_parts(settings: Settings) -> list[str]:
    """Return the names of the comparison's figures, which are the same at any rank."""
    comparison = settings.comparing.comparison
    return list(Design.at_rank(comparison, settings.fitting, k=2).parts) if comparison else []


def further_files(settings: Settings) -> list[str]:
    """Return one file of each part that follows from a result, with the report last."""
    points = settings.tracing.points
    front = ["front.tsv", *(f"front/{point}/W.tsv" for point in points)] if points else []
    compared = [f"compare/{part}.png" for part in compared_parts(settings)]
    survival = ["survival.png", "cox.png"] if settings.sheets.survival else []
    donors = ["donors.png"] if settings.sheets.donor else []
    return [*survival, *donors, *front, *compared, "report.html"]


def cohort_folders(settings: Settings) -> list[str]:
    """Return the folder of each other cohort."""
    return [f"cohorts/{name}" for name in settings.validating.cohorts]


def name_for(matrix: Given) -> str:
    """Name a data set after its files. A name in another script gives way to its digest."""
    common = os.path.commonpath([path.resolve() for path in expanded(matrix)])
    stem = Path(bare_name(Path(common))).stem
    name = re.sub(r"[^A-Za-z0-9._-]+", "_", stem).strip("._-")[:100]
    return name or f"matrix-{hashlib.sha256(os.fsencode(stem)).hexdigest()[:6]}"


def title_for(name: str, settings: Settings) -> str:
    """Return the data set's name, or a better one where its files gave it. An array has none."""
    paths = expanded(settings.entry.get("matrix", []))
    if not paths:
        return ""
    if name != name_for(paths):
        return name
    if len(paths) > 1:  # the name is then a folder's, which may be private
        return f"{paths[0].name} and {len(paths) - 1:,} more"
    return paths[0].absolute().parent.name if name.lower() == "matrix" else name
