"""A data set's answer for other programs: AnnData and Excel."""

import io
import math
import warnings
from itertools import chain
from typing import TYPE_CHECKING

import pandas as pd

from sparsenmf.data.atomic_files import PathLike, atomic
from sparsenmf.data.labelled import Columns
from sparsenmf.errors import InputError
from sparsenmf.model.result import Result
from sparsenmf.report.summary_format import Summary

if TYPE_CHECKING:
    from anndata import AnnData
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

_MOST_CELLS_A_SHEET = 500_000


def _frame(columns: Columns, names: list[str]) -> pd.DataFrame:
    safe: Columns = {}
    for name, cells in columns.items():
        key = name.replace("/", "_").lstrip("_.") or "unnamed"  # HDF5 takes a slash for a folder
        while key in safe or (key != name and key in columns):
            key += "_"
        safe[key] = cells
    return pd.DataFrame(safe, pd.Index(names, dtype=object), dtype=object)


def _in_order_of(table: pd.DataFrame, names: pd.Index, what: str) -> pd.DataFrame:
    names = pd.Index(list(map(str, names)))
    if names.has_duplicates:
        raise InputError(f"The AnnData's {what} repeat. Call its `{what}_make_unique()` first.")
    if not names.isin(table.index).any():
        raise InputError(f"None of the AnnData's {what} is in this answer. Is it another data set?")
    return table.reindex(names)


def annotate(adata: "AnnData", result: Result) -> None:
    """Set `obsm`, `varm` and four columns of `obs`, in place."""
    H = _in_order_of(result.tables["H"], adata.obs_names, "obs_names")
    W = _in_order_of(result.tables["W"], adata.var_names, "var_names")
    clusters = result.tables["clusters"].set_index("sample").reindex(H.index)
    adata.obsm["H"] = H.to_numpy(copy=True)
    adata.varm["W"] = W.to_numpy(copy=True)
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

    data = result.data
    about = {key: value for key, value in summary.items() if isinstance(value, str | int | float)}
    if len(result.tables["markers"]):
        about["markers"] = result.tables["markers"].filter(regex="^(?!annotation_)")
    with atomic(path) as partial, warnings.catch_warnings(action="ignore"):
        adata = anndata.AnnData(
            obs=_frame(data.sample_columns, data.samples),
            var=_frame(data.feature_columns, data.features),
            uns={"sparsenmf": about},
        )
        annotate(adata, result)
        adata.write_h5ad(partial)


def _write_sheet(sheet: "Worksheet", table: pd.DataFrame, as_text: "Format") -> None:
    named = [table.index.name] if table.index.name else []
    rows = table.itertuples(index=bool(named), name=None)
    for row, values in enumerate(chain([(*named, *table.columns)], rows)):
        for column, value in enumerate(values):
            if isinstance(value, str):
                sheet.write_string(row, column, value, as_text)
            elif math.isfinite(value):
                sheet.write_number(row, column, value)


def write_workbook(path: PathLike, tables: dict[str, pd.DataFrame]) -> None:
    """Write a sheet for each table.

    Names are typed as text, so none becomes a formula or a date.
    """
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        as_text = book.add_format({"num_format": "@"})
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            if table.size > _MOST_CELLS_A_SHEET:
                sheet.write_string(0, 0, f"This table is too large for a sheet: see {name}.tsv.")
            else:
                _write_sheet(sheet, table, as_text)
    with atomic(path) as partial:
        partial.write_bytes(content.getvalue())
