"""A table with a row for each setting and a column for each measure, in each of its formats."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sparsenmf.data.atomic_files import write_text
from sparsenmf.experiments.report import names
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.solvers.registry import METHODS, solver_class

SETTING = ["method", "option", "value"]
_LINES_A_PAGE = 32  # beside the caption and the definitions, in LaTeX's article
_ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝ"
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "‖": r"$\|$",
    "−": "$-$",
    "–": "--",
    **{chr(ord("α") + place): f"$\\{name}$" for place, name in enumerate(_GREEK.split())},
}
_LATEX_START = r"""\smallskip\footnotesize\setlength{\tabcolsep}{0pt}
% Without \usepackage{booktabs}, the rules are plain ones.
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}
\def\cell#1#2{\vtop{\halign{\hfil\strut##\cr#1\cr\scriptsize#2\cr}\vskip3pt}}"""


@dataclass(frozen=True)
class Cell:
    """A mean, with what stands `beside` it. LaTeX leaves out the `details`."""

    text: str
    beside: str = ""
    details: tuple[str, ...] = ()
    verdict: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class Layout:
    """A table. `rows` has the cells of each setting, and `notes` what went wrong, by its title.

    `reading` explains the cells' details. `number` is that of a paper's table.
    """

    label: str
    caption: str
    definitions: str
    reading: str
    headings: list[str]
    rows: list[tuple[str, list[Cell]]]
    notes: dict[str, str]
    number: str = ""

    @property
    def paragraphs(self) -> list[str]:
        """The caption and the notes, for a format that shows the details."""
        notes = (f"{title}: {note}" for title, note in self.notes.items())
        return [f"{self.caption} {self.reading}", *notes]


def zeros_rule(cells: pd.DataFrame) -> str:
    """Return the sentence that says what the methods in a table count as a zero."""
    ours = [name for name in cells.method.unique() if name in METHODS]
    if titles := " and ".join(METHODS[n].title for n in ours if solver_class(n).zero_below):
        return f"Zeros are exact, except for {titles}, where they are the values below 1e-8."
    return "Zeros are exact."


def laid_out(
    cells: pd.DataFrame,
    cell_of: Callable[[pd.Series], Cell],
    label: str,
    caption: str,
    reading: str,
) -> Layout:
    """Lay out a table of cells. `cell_of` is given those that have a result."""
    rows = []
    notes = {}
    for setting, own in cells.groupby(SETTING, sort=False, dropna=False):
        title = names.setting_title(*setting)
        blank = Cell("–") if own.restarts.any() else Cell("failed", verdict="differs")
        row = [blank if pd.isna(cell.ours) else cell_of(cell) for _, cell in own.iterrows()]
        rows.append((title, row))
        if note := own.note.iloc[0]:
            notes[title] = names.without_traceback(note)
    definitions = f"{names.methods_defined(cells.method)} {names.measures_defined(cells.measure)}"
    headings = [names.MEASURES[measure].title for measure in cells.measure.unique()]
    return Layout(
        label, f"{caption} {zeros_rule(cells)}", definitions, reading, headings, rows, notes
    )


def markdown_text(text: str) -> str:
    """Escape a text for Markdown."""
    return re.sub(r"([\\`*_|<>&\[])", r"\\\1", text)


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii() or character in _ACCENTED:
        return _LATEX.get(character, character)
    # pdfLaTeX stops at most other characters. Only the engines that can set them have \Umathchar.
    return rf"{{\ifdefined\Umathchar {character}\else[U+{ord(character):04X}]\fi}}"


def latex_text(text: str) -> str:
    """Escape a text for LaTeX."""
    return "".join(map(_latex_character, text))


def _markdown_cell(cell: Cell) -> str:
    text = f"**{cell.text}**" if cell.is_best else cell.text
    return "<br>".join([f"{text} {cell.beside}".strip(), *cell.details])


def markdown(table: Layout, lead: Sequence[str]) -> str:
    """Return a table as Markdown, under the paragraphs of `lead` or else its definitions."""
    prefix = f"Table {table.number}: " if table.number else ""
    rows = [["Method", *table.headings], ["---", *["---:"] * len(table.headings)]]
    rows += [[markdown_text(title), *map(_markdown_cell, cells)] for title, cells in table.rows]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    caption, *notes = table.paragraphs
    paragraphs = [*(lead or [table.definitions]), prefix + caption, *notes]
    return "\n\n".join([*map(markdown_text, paragraphs), lines])


def _latex_row(title: str, cells: list[Cell]) -> str:
    texts = [r"\raggedright " + latex_text(title).replace(" = ", "~=~")]
    for cell in cells:
        text = rf"\textbf{{{cell.text}}}" if cell.is_best else latex_text(cell.text)
        texts.append(rf"\cell{{{text}}}{{{latex_text(cell.beside.replace(' ', ''))}}}")
    return " & ".join(texts) + r" \\"


def latex(table: Layout) -> str:
    """Return a table as a LaTeX float. Rows that do not fit a page go on in a further one."""
    footnote = table.definitions
    for title, note in table.notes.items():
        # An error's own words may hold any character, and are of no use in a paper.
        if counted := re.match(r"\d+ of \d+ runs [^:.]*", note):
            footnote += f" {title}: {counted[0]}."
    stacks = (re.sub(r"(?<!in) ", r"\\\\", latex_text(heading)) for heading in table.headings)
    headings = [rf"\shortstack[r]{{{stack}}}" for stack in stacks]
    columns = rf"@{{\extracolsep{{\fill}}}}p{{0.2\linewidth}}{'r' * len(headings)}"
    pages = defaultdict(list)
    height = 0
    for title, cells in table.rows:
        height += max(2, 1 + title.count(","))  # each option may take a line
        pages[(height - 1) // _LINES_A_PAGE].append(_latex_row(title, cells))
    lines = []
    for page, rows in pages.items():
        lines.append(r"\begin{table}")
        if page == 0:
            lines += [rf"\caption{{{latex_text(table.caption)}}}", rf"\label{{tab:{table.label}}}"]
        lines += [_LATEX_START, rf"\begin{{tabular*}}{{\linewidth}}{{{columns}}}", r"\toprule"]
        lines += [" & ".join(["Method", *headings]) + r" \\", r"\midrule", *rows]
        lines += [r"\bottomrule", r"\end{tabular*}"]
        lines += [rf"\par\smallskip\raggedright {latex_text(footnote)}", r"\end{table}"]
    return "\n".join([*lines, ""])


def write_grid(stem: Path, cells: pd.DataFrame, table: Layout, lead: Sequence[str] = ()) -> None:
    """Write a table as .tsv, .md and .tex."""
    write_tsv(f"{stem}.tsv", cells)
    write_text(f"{stem}.md", markdown(table, lead))
    write_text(f"{stem}.tex", latex(table))
