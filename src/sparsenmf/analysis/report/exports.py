"""A data set's answer for other programs: AnnData, Excel, and lists as GSEA takes them."""

import io
import math
import re
import warnings
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.read import feature_names
from sparsenmf.analysis.report.names import leading_features
from sparsenmf.analysis.report.summary_format import Summary
from sparsenmf.analysis.settings.nouns import NOUNS
from sparsenmf.data.atomic_files import PathLike, atomic, write_text
from sparsenmf.data.labelled import Columns, as_text, natural_order
from sparsenmf.errors import InputError

if TYPE_CHECKING:
    from anndata import AnnData
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

_MOST_CELLS_A_SHEET = 500_000
_NUMBER = re.compile(r"-?((0|[1-9]\d{0,14})(\.\d*)?([eE][-+]?\d+)?|inf)")  # 007 is a name
_NO_DATE = datetime(2000, 1, 1)  # so that the same tables make the same file
_PLAIN = re.compile(r'(?!#)[^\t\r\n"]+')  # neither format has quotes


def _typed(cells: list[str], is_categorical: bool) -> pd.api.extensions.ExtensionArray:
    """Return a column as truth values, numbers or categories, with its blanks missing."""
    column = pd.Series([cell or None for cell in cells], dtype=object)
    distinct = set(cells) - {""}
    if distinct and distinct <= {"True", "False"} and not is_categorical:
        truths = column.map({"True": True, "False": False})
        return truths.astype(bool if all(cells) else "boolean").array
    if is_categorical or not distinct or not all(map(_NUMBER.fullmatch, distinct)):
        return pd.Categorical(column, sorted(distinct, key=natural_order))
    return pd.to_numeric(column).array


def _frame(columns: Columns, names: list[str], categorical: list[str]) -> pd.DataFrame:
    safe = {}
    for name, cells in columns.items():
        key = name.replace("/", "_").lstrip("_.") or "unnamed"  # HDF5 takes a slash for a folder
        while key in safe or (key != name and key in columns):
            key += "_"
        safe[key] = _typed(cells, name in categorical)
    return pd.DataFrame(safe, pd.Index(names, dtype=object))


def _by_cell(H: pd.DataFrame, adata: "AnnData") -> pd.DataFrame:
    names = pd.Index(list(map(str, adata.obs_names)))
    if names.has_duplicates:
        raise InputError("The AnnData's obs_names repeat. Call `obs_names_make_unique()` first.")
    if not names.isin(H.index).any():
        raise InputError("None of the AnnData's obs_names is in this answer. Is it other data?")
    return H.reindex(names)


def _by_gene(result: Result, adata: "AnnData") -> tuple[np.ndarray, str]:
    genes = feature_names.Names(list(map(str, adata.var_names)), as_text(adata.var))
    match = feature_names.match(genes, result.data.names)
    if not match.count:
        raise InputError("None of the AnnData's var_names is in this answer. Is it other data?")
    if len(set(match.keys[0])) < len(genes.features):
        raise InputError("The AnnData's var_names repeat. Call `var_names_make_unique()` first.")
    W = result.tables["W"].reset_index(drop=True).reindex(match.places)
    return W.to_numpy(copy=True), NOUNS["plain"].filled(match.note("the AnnData's"))


def annotate(adata: "AnnData", result: Result) -> None:
    """Set `obsm`, `varm`, four columns of `obs` and a note in `uns`, in place."""
    H = _by_cell(result.tables["H"], adata)
    W, note = _by_gene(result, adata)
    clusters = result.tables["clusters"].set_index("sample").reindex(H.index)
    adata.obsm["H"] = H.to_numpy(copy=True)
    adata.varm["W"] = W
    adata.uns["nmf_features"] = note
    adata.obs["nmf_cluster"] = pd.Categorical(
        clusters.cluster.where(clusters.cluster != ""), H.columns
    )
    groups = result.tables["groups"].set_index("sample").reindex(H.index)
    names = result.tables["group_profiles"].group
    adata.obs["nmf_group"] = pd.Categorical(groups.group.where(groups.group != ""), names)
    adata.obs["nmf_group_confidence"] = groups.confidence.to_numpy(copy=True)
    adata.obs["nmf_confidence"] = clusters.confidence.to_numpy(copy=True)


def write_h5ad(path: PathLike, result: Result, summary: Summary) -> None:
    """Write the samples' and features' columns, with the answer, as an AnnData without X."""
    import anndata
    import h5py

    data = result.data
    about = {key: value for key, value in summary.items() if isinstance(value, str | int | float)}
    if len(result.tables["markers"]):
        about["markers"] = result.tables["markers"].filter(regex="^(?!annotation_)")
    with atomic(path) as partial, warnings.catch_warnings(action="ignore"):
        adata = anndata.AnnData(
            obs=_frame(data.names.sample_columns, data.samples, data.names.categorical),
            var=_frame(data.names.feature_columns, data.features, data.names.categorical),
            uns={"sparsenmf": about},
        )
        annotate(adata, result)
        # Not `adata.write_h5ad`, which locks its file and so fails on many clusters.
        with h5py.File(partial, "w", locking=False) as file:
            file.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})
            for name in ("obs", "var"):
                anndata.io.write_elem(file, name, getattr(adata, name))
            for name in ("obsm", "varm", "obsp", "varp", "layers", "uns"):
                anndata.io.write_elem(file, name, dict(getattr(adata, name)))


def _write_sheet(sheet: "Worksheet", table: pd.DataFrame, text_format: "Format") -> None:
    named = [table.index.name] if table.index.name else []
    rows = table.itertuples(index=bool(named), name=None)
    for row, values in enumerate(chain([(*named, *table.columns)], rows)):
        for column, value in enumerate(values):
            if isinstance(value, str):
                sheet.write_string(row, column, value, text_format)
            elif math.isfinite(value):
                sheet.write_number(row, column, value)


def write_workbook(path: PathLike, tables: dict[str, pd.DataFrame]) -> None:
    """Write a sheet for each table.

    Names are typed as text, so none becomes a formula or a date.
    """
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": _NO_DATE})
        text_format = book.add_format({"num_format": "@"})
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            if table.size > _MOST_CELLS_A_SHEET:
                sheet.write_string(0, 0, f"This table is too large for a sheet: see {name}.tsv.")
            else:
                _write_sheet(sheet, table, text_format)
    with atomic(path) as partial:
        partial.write_bytes(content.getvalue())


def _genes(result: Result) -> pd.DataFrame:
    """Tabulate the features that have a plain symbol, the heaviest first."""
    data = result.data
    symbols = pd.Series(feature_names.symbols_of(data.names), data.features, object)
    genes = pd.DataFrame({"symbol": symbols, "gene": feature_names.unsplit(data.names).features})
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
