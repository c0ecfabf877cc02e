"""Ranked lists and gene sets, as GSEA and its kin take them."""

import re
from pathlib import Path

import pandas as pd

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.read import feature_names
from sparsenmf.analysis.report.names import leading_features
from sparsenmf.data.atomic_files import write_text

_PLAIN = re.compile(r'(?!#)[^\t\r\n"]+')  # neither format has quotes


def _genes(result: Result) -> pd.DataFrame:
    """Tabulate the features that have a plain symbol, the heaviest first."""
    data = result.data
    symbols = pd.Series(feature_names.symbols_of(data), data.features, object)
    genes = pd.DataFrame({"symbol": symbols, "gene": feature_names.unsplit(data).features})
    directions = map(feature_names.direction_of, data.features)
    genes["sign"] = [-1 if direction == " (down)" else 1 for direction in directions]
    by_weight = result.tables["W"].sum(axis=1).sort_values(ascending=False, kind="stable")
    genes = genes.loc[by_weight.index]
    return genes[[bool(_PLAIN.fullmatch(symbol)) for symbol in genes.symbol]]


def _write_ranked_lists(folder: Path, effects: pd.DataFrame, genes: pd.DataFrame) -> None:
    """Write each owner's effects. Of several genes with one symbol, the heaviest stands for it."""
    # A split gene's effect is that of its up feature, less that of its down feature.
    signed = effects.loc[genes.index].drop(columns="name").mul(genes.sign, axis=0)
    by_gene = signed.groupby([genes.symbol, genes.gene], sort=False).sum().round(4)
    by_symbol = by_gene[by_gene.any(axis=1)].groupby(level=0, sort=False).first()
    for owner, column in by_symbol.items():
        ranked = column.sort_values(ascending=False, kind="stable")
        text = "".join(map("{}\t{}\n".format, ranked.index, ranked.tolist()))
        write_text(folder / f"{owner}.rnk", text)


def _write_sets(folder: Path, owner: str, markers: pd.DataFrame, genes: pd.DataFrame) -> None:
    raised = genes.symbol[genes.sign > 0]
    markers = markers[markers.feature.isin(raised.index)]
    lines = []
    for name in sorted(set(markers[owner]), key=lambda name: int(name[1:])):
        symbols = raised[markers.feature[markers[owner] == name]].unique()
        lines.append("\t".join([name, f"markers of {owner} {name}", *symbols]) + "\n")
    write_text(folder / f"{owner}s.gmt", "".join(lines))


def write_enrichment(folder: Path, result: Result) -> None:
    """Write the .rnk and .gmt files, if the features are genes."""
    if result.kind != "genes":
        return
    genes = _genes(result)
    _write_ranked_lists(folder, result.tables["effects"], genes)
    of_components = leading_features(result.tables["markers"], "genes", result.answering.markers)
    _write_sets(folder, "component", of_components, genes)
    _write_sets(folder, "group", result.tables["group_markers"], genes)
