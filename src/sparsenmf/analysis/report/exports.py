"""A data set's answer for other programs: AnnData and Excel."""

import io
import math
import re
import warnings
from datetime import datetime
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sparsenmf.analysis.findings.result import Result
from sparsenmf.analysis.read import feature_names
from sparsenmf.analysis.report.summary_format import Summary
from sparsenmf.data.atomic_files import PathLike, atomic
from sparsenmf.data.labelled import Columns, as_text, natural_order
from sparsenmf.errors import InputError

if TYPE_CHECKING:
    from anndata import AnnData
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

_MOST_CELLS_A_SHEET = 500_000
_NUMBER = re.compile(r"-?((0|[1-9]\d{0,14})(\.\d*)?([eE][-+]?\d+)?|inf)")  # 007 is a name
_NO_DATE = datetime(2000, 1, 1)  # so that the same tables make the same file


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
    match = feature_names.match(genes, result.data)
    if not match.count:
        raise InputError("None of the AnnData's var_names is in this answer. Is it other data?")
    if len(set(match.keys[0])) < len(genes.features):
        raise InputError("The AnnData's var_names repeat. Call `var_names_make_unique()` first.")
    W = result.tables["W"].reset_index(drop=True).reindex(match.places)
    return W.to_numpy(copy=True), match.note("the AnnData's")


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
            obs=_frame(data.sample_columns, data.samples, data.categorical),
            var=_frame(data.feature_columns, data.features, data.categorical),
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
