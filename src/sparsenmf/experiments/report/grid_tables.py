"""A table of cells in Kim and Park's layout, for a page, Markdown and LaTeX."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from textwrap import wrap

import pandas as pd

from sparsenmf.data.atomic_files import write_text
from sparsenmf.experiments.report.names import MEASURES, option_title, setting_title
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.solvers.registry import METHODS, solver_class

COLUMNS_A_BLOCK = 5
_LATEX_CHARACTERS = 16
SETTING = ["method", "option", "value"]
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "α": r"$\alpha$",
    "β": r"$\beta$",
    "η": r"$\eta$",
    "×": r"$\times$",
    "–": "--",
}


@dataclass(frozen=True)
class Cell:
    """One cell's lines of text, and its verdict."""

    lines: tuple[str, ...]
    verdict: str = ""


@dataclass(frozen=True)
class Layout:
    """A table's caption and blocks. Each block is rows of cells, with the headings first."""

    number: str
    caption: str
    blocks: list[list[list[Cell]]]
    conclusion: str = ""


def _cell(cell: pd.Series) -> Cell:
    if not cell.restarts:
        return Cell(("failed",), "differs")
    digits = MEASURES[cell.measure][1]
    ours, median, low, high = (
        f"{cell[key]:.{digits}f}" for key in ("ours", "median", "low", "high")
    )
    lines = [f"{ours} ({cell.published})" if cell.get("published") else ours]
    if verdict := cell.get("verdict", ""):
        lines.append({"losses": "loses"}.get(verdict, verdict).replace("_", " "))
    lines.append(f"spread {low}–{high}" if low != high else "no spread")
    if median != ours:
        lines.append(f"median {median}")
    return Cell(tuple(lines), verdict)


def rows_of(columns: list[pd.DataFrame]) -> list[list[Cell]]:
    """Return a block's rows of cells, with the headings first."""
    headings = [Cell(("",))]
    for first in (column.iloc[0] for column in columns):
        options = option_title(first.option, first.value).split(", ")
        headings.append(Cell((METHODS[first.method].title, *filter(None, options))))
    rows = [
        [Cell((MEASURES[measure][0],)), *(_cell(column.iloc[place]) for column in columns)]
        for place, measure in enumerate(columns[0].measure)
    ]
    return [headings, *rows]


def column_blocks(cells: pd.DataFrame, width: int) -> list[list[pd.DataFrame]]:
    """Divide the columns into blocks that fit a page.

    A method starts a new one rather than split.
    """
    blocks: list[list[pd.DataFrame]] = [[]]
    for _, of_method in cells.groupby("method", sort=False):
        columns = [column for _, column in of_method.groupby(SETTING, sort=False, dropna=False)]
        for start in range(0, len(columns), width):
            part = columns[start : start + width]
            if len(blocks[-1]) + len(part) > width:
                blocks.append([])
            blocks[-1] += part
    return blocks


def caption_of(cells: pd.DataFrame, title: str, runs: int, reading: str) -> str:
    """Return a table's caption. `reading` says what an entry is."""
    sentences = [
        f"{title}, k = {cells.k.iloc[0]}. {reading}",
        f"To show how much such a mean varies, we drew many sets of {runs} from the "
        f"{cells.restarts.max()} restarts, with replacement. The spread holds 95% of their means. "
        "The restarts' median is given too, where it differs from the mean.",
        f"The time is the total for {runs} runs.",
        zeros_rule(cells),
    ]
    for cell in cells[cells.note != ""].drop_duplicates(SETTING).itertuples():
        sentences.append(f"{setting_title(cell.method, cell.option, cell.value)}: {cell.note}")
    return " ".join(sentences)


def zeros_rule(cells: pd.DataFrame) -> str:
    """Return the sentence that says what the methods in a table count as a zero."""
    inexact = [name for name in cells.method.unique() if solver_class(name).zero_below]
    if titles := " and ".join(METHODS[name].title for name in inexact):
        return f"Zeros are exact, except for {titles}, where they are the values below 1e-8."
    return "Zeros are exact."


def papers_layout(cells: pd.DataFrame, title: str, runs: int, number: str) -> Layout:
    """Lay out one of the paper's tables, whose cells have `published` and `verdict`."""
    reading = f"Each entry is the mean of our {runs} runs, with the published value in brackets."
    blocks = column_blocks(cells, COLUMNS_A_BLOCK)
    return Layout(number, caption_of(cells, title, runs, reading), list(map(rows_of, blocks)))


def markdown_text(text: str) -> str:
    """Escape a text for Markdown."""
    return re.sub(r"([\\`*_|<>&])", r"\\\1", text)


def latex_text(text: str) -> str:
    """Escape a text for LaTeX."""
    return "".join(_LATEX.get(character, character) for character in text)


def markdown(table: Layout) -> str:
    """Return a table as Markdown."""
    prefix = f"Table {table.number}: " if table.number else ""
    parts = list(map(markdown_text, filter(None, [table.conclusion, prefix + table.caption])))
    for block in table.blocks:
        lines = [
            "| " + " | ".join("<br>".join(map(markdown_text, cell.lines)) for cell in row) + " |"
            for row in block
        ]
        lines.insert(1, "| --- |" + " ---: |" * (len(block[0]) - 1))
        parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"


def _latex_block(block: list[list[Cell]]) -> list[str]:
    lines = [rf"\begin{{tabular}}{{l{'r' * (len(block[0]) - 1)}}}", r"\hline"]
    for place, row in enumerate(block):
        # Five columns of long numbers are wider than a page's text, so each line is wrapped.
        cells = [
            [part for line in cell.lines for part in wrap(line, _LATEX_CHARACTERS)] for cell in row
        ]
        for texts in zip_longest(*cells, fillvalue=""):
            lines.append(" & ".join(map(latex_text, texts)) + r" \\")
        lines[-1] += "[2pt]"
        if place in (0, len(block) - 1):
            lines.append(r"\hline")
    return [*lines, r"\end{tabular}", r"\par\medskip"]


def latex(table: Layout) -> str:
    """Return a table as LaTeX floats that need no package. Two blocks fill a page."""
    lines = []
    for start in range(0, len(table.blocks), 2):
        lines.append(r"\begin{table}")
        if start == 0:
            caption = f"{table.conclusion} {table.caption}".strip()
            lines.append(rf"\caption{{{latex_text(caption)}}}")
        lines.append(r"\centering\tiny\setlength{\tabcolsep}{2pt}")
        for block in table.blocks[start : start + 2]:
            lines += _latex_block(block)
        lines.append(r"\end{table}")
    return "\n".join([*lines, ""])


def write_grid(stem: Path, cells: pd.DataFrame, table: Layout) -> None:
    """Write a table as .tsv, .md and .tex."""
    write_tsv(f"{stem}.tsv", cells)
    write_text(f"{stem}.md", markdown(table))
    write_text(f"{stem}.tex", latex(table))
