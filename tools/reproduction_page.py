"""Write docs/reproduction.md and its pictures from results/: `make reproduction`."""

import subprocess
import sys
from pathlib import Path

import jinja2
import pandas as pd
from PIL import Image

from sparsenmf.experiments.report.grid_tables import SETTING, markdown_text, zeros_rule
from sparsenmf.experiments.report.names import MEASURES, setting_title
from sparsenmf.experiments.report.tsv import read_tsv
from sparsenmf.papers.headline import headline
from sparsenmf.papers.kim_park import cell_verdict
from sparsenmf.papers.report import definitions
from sparsenmf.papers.verdicts import as_printed

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/reproduction.md"
PICTURES = ROOT / "docs/reproduction"
FIGURES = ["kim_park/figure1", "kim_park/figure2", *(f"foley/figure{n}" for n in range(1, 8))]
_PIXELS_AN_INCH = 85
_MARKS = {"within_spread": "*", "differs": "**"}


def _table(headings: list[str], rows: list[list[str]], texts: int = 1) -> str:
    """Return a Markdown table, whose columns after the first `texts` hold numbers."""
    rule = ["---"] * texts + ["---:"] * (len(headings) - texts)
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, rule, *rows])


def cell_text(cell: pd.Series) -> str:
    """Return a cell as "ours (published)", in italics if within our spread, or bold if not."""
    mark = _MARKS.get(cell_verdict(cell), "")
    return f"{mark}{as_printed(cell.ours, cell.published)} ({cell.published}){mark}"


def _cells(path: Path) -> str:
    cells = read_tsv(path)
    rows = []
    for setting, own in cells.groupby(SETTING, sort=False, dropna=False):
        texts = [cell_text(cell) for _, cell in own.iterrows()]
        rows.append([markdown_text(setting_title(*setting)), *texts])
    headings = ["", *(MEASURES[measure].title for measure in cells.measure.unique())]
    return f"{zeros_rule(cells)}\n\n{_table(headings, rows)}"


def _verdicts(rows: pd.DataFrame) -> str:
    lines = []
    for row in rows.itertuples():
        published = row.in_paper if row.kind == "claim" else row.published
        ours = f"{row.ours} ({published})" if published else row.ours
        note = f"{row.caveat} {row.note}".strip()
        title, ours, note = map(markdown_text, (row.title, ours, note))
        mark = "**" * (row.verdict in ("differs", "holds_in_part"))
        lines.append([title, mark + row.verdict.replace("_", " ") + mark, ours, note])
    return _table(["", "Verdict", "Ours (published)", "Note"], lines, texts=4)


def replication(values: str) -> str:
    """Tabulate each setting's mean difference from NMF/DUR, from a copy of results/compare.tsv."""
    tally = read_tsv(PICTURES / f"replication_{values}.tsv")
    rows = []
    for setting, own in tally.groupby(SETTING, sort=False, dropna=False):
        purity, entropy = (own[own.measure == name].iloc[0] for name in ("purity", "entropy"))
        intervals = [
            f"{c.difference:+.3f} ({c.low:+.3f} to {c.high:+.3f})" for c in (purity, entropy)
        ]
        counts = purity.wins, purity.ties, purity.losses
        rows.append([setting_title(*setting), *intervals, ", ".join(map(str, counts))])
    headings = ["Less NMF/DUR", "Purity", "Entropy", "Sets on which purity wins, ties, loses"]
    sentence = f"These are {sum(counts)} sets from {purity.studies} studies."
    return f"{sentence}\n\n{_table(headings, rows)}"


def _picture(name: str) -> str:
    return f"reproduction/{name.replace('/', '_')}.png"


def _caption(name: str) -> str:
    return " ".join((ROOT / f"workflow/report/{name}.rst").read_text("utf-8").split())


def page_text(results: Path) -> str:
    """Return the page for the results in this folder."""
    card = read_tsv(results / "scorecard.tsv", as_text=True)
    claims = card[card.kind == "claim"]
    source = Path(__file__).with_suffix(".md.jinja").read_text("utf-8")
    template = jinja2.Template(source, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    return template.render(
        headline=headline(card.to_dict("records")),
        claims={paper: _verdicts(rows) for paper, rows in claims.groupby("paper")},
        differences=_verdicts(card[(card.kind != "claim") & (card.verdict == "differs")]),
        cells=lambda number: _cells(results / f"kim_park/table{number}.tsv"),
        definitions=definitions(["kim_park", "foley"]),
        replication=replication,
        picture=_picture,
        caption=_caption,
    )


def _shrink(source: Path, target: Path) -> None:
    with Image.open(source) as image:
        scale = _PIXELS_AN_INCH / image.info["dpi"][0]
        size = round(image.width * scale), round(image.height * scale)
        small = image.convert("RGB").resize(size, Image.Resampling.LANCZOS)
    small.quantize(method=Image.Quantize.MAXCOVERAGE).save(target, optimize=True)


def _draw_rule_graph(target: str) -> None:
    """Draw the rules that a target needs. This calls Graphviz."""
    command = [sys.executable, "-m", "snakemake", target, "--rulegraph"]
    graph = subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stdout
    picture = PICTURES / f"rules_{target}.svg"
    subprocess.run(["dot", "-Tsvg", "-Grankdir=LR", "-o", picture], input=graph, check=True)


if __name__ == "__main__":
    for name in FIGURES:
        _shrink(ROOT / f"results/{name}.png", PAGE.parent / _picture(name))
    for target in ("papers", "example"):
        _draw_rule_graph(target)
    PAGE.write_text(page_text(ROOT / "results"), "utf-8")
