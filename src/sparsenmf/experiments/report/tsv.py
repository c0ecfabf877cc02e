"""Tab-separated tables."""

import re
from pathlib import Path

import pandas as pd

from sparsenmf.data.atomic_files import PathLike, write_text
from sparsenmf.errors import InputError

_TEXT_COLUMNS = {
    "published",
    "note",
    "flags",
    "method",
    "option",
    "dataset",
    "group",
    "batch",
    "sample",
    "feature",
    "name",
    "cluster",
    "label",
    "column",
    "highest",
    "mixes_with",
    "marker_of",
    "reference",
    "best_match",
    "mix",
    "completed_by",
    "level",
    "excerpt",
    "against",
    "term",
    "donor",
    "set",
    "gene_set",
    "genes",
}
_ROWS_AT_ONCE = 10_000  # a cell takes ten times its memory while it is formatted
_GROUPS_AT_A_LEVEL = re.compile(r"level_\d+")


def _lines(rows: pd.DataFrame, has_header: bool) -> str:
    cells = rows.to_numpy(object, copy=True)
    for place, dtype in enumerate(rows.dtypes):
        if dtype.kind == "f":  # pandas' own `float_format` takes three times as long
            cells[:, place] = [f"{each:.10g}" if each == each else "" for each in cells[:, place]]
    written = pd.DataFrame(cells, rows.index, rows.columns, object)
    has_names = rows.index.name is not None
    return written.to_csv(sep="\t", header=has_header, index=has_names, lineterminator="\n")


def tsv_text(table: pd.DataFrame) -> str:
    """Return a table as text, with ten significant digits."""
    starts = range(0, max(len(table), 1), _ROWS_AT_ONCE)
    return "".join(_lines(table.iloc[start : start + _ROWS_AT_ONCE], not start) for start in starts)


def write_tsv(path: PathLike, table: pd.DataFrame) -> None:
    """Write a table, whole or not at all."""
    write_text(path, tsv_text(table))


def write_tables(folder: Path, tables: dict[str, pd.DataFrame]) -> None:
    """Write each table into the folder, under its name."""
    for name, table in tables.items():
        write_tsv(folder / f"{name}.tsv", table)


def read_tsv(path: PathLike, as_text: bool = False) -> pd.DataFrame:
    """Read one of our own tables, with its names and printed numbers kept as text."""
    try:
        if as_text:
            return pd.read_csv(path, sep="\t", dtype=str, na_filter=False, skip_blank_lines=False)
        headings = pd.read_csv(path, sep="\t", nrows=0).columns
        texts = _TEXT_COLUMNS | set(filter(_GROUPS_AT_A_LEVEL.fullmatch, headings))
        return pd.read_csv(
            path,
            sep="\t",
            dtype=dict.fromkeys(texts, str),
            keep_default_na=False,  # "NA" and "None" may be names
            na_values={name: [""] for name in headings if name not in texts},
        )
    except ValueError as error:
        raise InputError(f"{path}: it is damaged ({error}). Delete it, and run again.") from None
