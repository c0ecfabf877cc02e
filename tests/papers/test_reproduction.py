"""Both papers from an empty folder, at full size, with the numbers checked."""

import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, execute, program, real_figures, table
from playwright.sync_api import expect
from workflow_helpers import SOURCES, blocks_in, command, edited_workflow, pending, snakemake

from sparsenmf import analyze
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.experiments.report.tsv import read_tsv
from sparsenmf.experiments.runs import FittedMatrix, load_runs
from sparsenmf.papers.headline import headline
from sparsenmf.papers.kim_park import cell_verdict
from sparsenmf.papers.verdicts import as_printed
from tools.reproduction_page import PAGE, cell_text, page_text

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("reproduction")]


def configure(folder, **changes):
    (folder / "mine.yaml").write_text(yaml.safe_dump({"sources": SOURCES} | changes))


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    configure(folder)
    arguments = command(folder, "papers", "example", "--cores=2")[1:]
    with real_figures():
        said = execute(sys.executable, ROOT / "tools/make.py", *arguments, cwd=folder)
    assert len(said.splitlines()) < 50 and "printed results" in said and "report.html" in said
    return folder


@pytest.fixture
def copy(papers, tmp_path):
    return shutil.copytree(papers, tmp_path / "papers")


def scorecard(folder):
    return table(folder / "results/scorecard.tsv", dtype=str, keep_default_na=False).set_index(
        "item"
    )


def test_every_output_is_made_and_a_second_run_does_nothing(papers):
    names = [f"kim_park/table{n}.{s}" for n in (1, 2, 3) for s in ("tsv", "md", "tex")]
    figures = [f"kim_park/figure{n}" for n in (1, 2)] + [f"foley/figure{n}" for n in range(1, 8)]
    names += [f"{figure}.{suffix}" for figure in figures for suffix in ("png", "pdf")]
    assert all((papers / "results" / name).stat().st_size > 300 for name in names)
    assert "We found 3 groups" in (papers / "results/datasets/example/report.html").read_text()
    assert pending(papers, "papers", "example") == {}


def test_the_median_run_matches_the_48_cells(papers):
    cells = [
        cell
        for number in (1, 2)
        for cell in table(
            papers / f"results/kim_park/table{number}.tsv", dtype={"published": str}
        ).itertuples()
        if cell.value <= 0.1 and cell.measure not in ("iterations", "seconds")
    ]
    assert len(cells) == 48
    assert [f"{c.median:.{len(c.published.partition('.')[2])}f}" for c in cells] == [
        c.published for c in cells
    ]


def test_the_scorecard(papers):
    card = scorecard(papers)
    assert card.index.str.startswith("table").sum() == 122 and card.index.is_unique
    assert not card.note.str.contains("No cause").any()
    short = card[~card.verdict.isin(["holds", "exact"])]
    assert (
        all(short.note) and short.ours[short.verdict != "not_comparable"].str.contains(r"\d").all()
    )
    assert (card.verdict[card.index.str.endswith(": seconds")] == "not_comparable").all()
    for item in (
        "table3: pgd 0.4: error",
        "table3: snmf_r 0.01: error",
        "text: pgd's best purity",
        "text: bbcsport_subset: terms",
    ):
        assert card.verdict[item] == "exact"
    assert card.verdict["claim: snmf_r's consensus is perfect"] == "holds"
    assert card.verdict["claim: snmf_r finds four clusters"] == "holds"
    assert "k = 5" in card.note["claim: snmf_r's consensus is finer than dur's"]
    assert card.verdict["claim: snmf_r needs fewer iterations than pgd"] == "differs"
    assert "guided moves" in card.caveat["claim: psa comes close to nmf"]
    assert (card.kind == "size").sum() == 3


def test_the_readme_has_the_scorecards_counts(papers):
    readme = " ".join((ROOT / "README.md").read_text().split())
    for sentence in headline(scorecard(papers).to_dict("records"))[:2]:
        assert sentence in readme


def test_the_released_columns(papers):
    released = {
        "scorecard": "paper item published ours low high verdict note",
        "kim_park/table3": "dataset k method option value measure published ours median min max "
        "low high restarts",
        "kim_park/figure1": "k cophenetic low high",
        "kim_park/sweeps": "dataset k method option value run error iterations converged zeros_W "
        "zeros_H purity entropy note",
        "foley/bbcsport/points": "method seed point nonzero distance purity seconds explained knee",
        "foley/pictured": "figure point nonzero distance purity explained one_topic",
        "foley/comparison": "method seed points hypervolume explained_at_1/k explained_at_0.1 "
        "explained_at_0.05 purity_of_best_fit seconds",
    }
    for name, columns in released.items():
        assert (
            list(table(papers / f"results/{name}.tsv"))[: len(columns.split())] == columns.split()
        )


def test_allaml_as_a_users_file_yields_table_1(papers, tmp_path):
    matrix = LabelledMatrix.load(papers / "results/work/downloads/allaml.npz")
    pd.DataFrame(matrix.values, columns=matrix.samples).rename("g{}".format).to_csv(
        tmp_path / "a.csv"
    )
    labels = pd.Series(matrix.sample_columns["label"], matrix.samples)
    quick = {"ranks": [2], "restarts": 1, "resamples": 5, "progress": False}
    answer = analyze(tmp_path / "a.csv", labels=labels, compare={"consensus": None}, **quick)
    ours = answer.tables["compare/table"].query("measure not in ['error', 'ari', 'nmi']")
    ours = ours.reset_index(drop=True)
    papers_own = table(papers / "results/kim_park/table1.tsv")
    assert list(ours) == list(papers_own.drop(columns="published"))
    untimed = ours.measure != "seconds"
    np.testing.assert_allclose(ours.ours[untimed], papers_own.ours[untimed], rtol=1e-9)


@pytest.mark.parametrize("name", ["bbcsport", "bbcsport_subset"])
def test_the_annealed_fronts(papers, name):
    points = table(papers / f"results/foley/{name}/points.tsv")
    front = points.query("method == 'psa' and seed == 0")
    assert (points.method == "mu").sum() == 25
    assert len(front) >= 25 and front.nonzero.min() < 0.05 and front.nonzero.max() > 0.5
    assert front.explained.iloc[-1] >= 0.99 and front.purity.iloc[-1] >= 0.9
    assert (np.diff(front.nonzero) > 0).all() and (np.diff(front.distance) < 0).all()
    [search] = load_runs(papers.glob(f"results/work/fronts/{name}/psa/k*.npz"))
    run = search.done[0]
    A = FittedMatrix.load(papers / f"results/work/papers/{name}.npz").values.toarray()
    distances = [np.linalg.norm(A - Wt.T @ H) for Wt, H in zip(run.Wt, run.H, strict=True)]
    np.testing.assert_allclose(distances, front.distance)


@pytest.mark.parametrize("name", ["bbcsport", "bbcsport_subset"])
def test_the_recommended_point_assigns_every_document_to_its_topic(papers, name):
    points = table(papers / f"results/foley/{name}/points.tsv").query("method == 'budget'")
    recommended = points[points.knee]
    assert (recommended.unassigned == 0).all() and (recommended.purity > 0.9).all()
    assert recommended.nonzero.max() < points.nonzero.max() / 1.5


def test_the_budget_path_is_the_best_front(papers):
    comparison = table(papers / "results/foley/comparison.tsv").groupby("method")
    worst = comparison.min().loc["budget"]
    assert (
        worst[["explained_at_1/k", "explained_at_0.1", "explained_at_0.05"]] >= [0.965, 0.74, 0.56]
    ).all()
    assert len(comparison) == 8 and comparison.hypervolume.median().idxmax() == "budget"


def test_a_further_beta_fits_its_two_cells_alone(copy):
    configure(copy, kim_park={"betas": [0.001, 0.01, 0.1, 0.5, 1]})
    following = dict.fromkeys(["kim_park_table1", "kim_park_table2", "scorecard", "report"], 1)
    assert pending(copy, "papers") == {"runs": 2, "papers": 1} | following


def test_a_users_function_joins_the_tables_and_the_fronts_and_no_verdict(papers, copy):
    shutil.copy(ROOT / "examples/my_nmf.py", copy)
    entry = {"function": "my_nmf.py:fit", "iterations": 10}
    sweeps = {"sweeps": {"my-own": entry | {"weight": [0, 0.5]}}}
    configure(copy, kim_park={"methods": {"my-own": entry}}, foley={"comparison": sweeps})
    before = blocks_in(copy)
    snakemake(copy, "papers", "--cores=2")
    made = blocks_in(copy).items() - before.items()
    assert len(made) == 1 + 4 + 1 and all("my-own" in path.parts for path, _ in made)
    for name in ("kim_park/table1", "kim_park/table2", "foley/comparison"):
        assert table(copy / f"results/{name}.tsv").method.iloc[-1] == "my-own"
    assert list(table(copy / "results/kim_park/consensus_my-own.tsv").k) == [2, 3, 4, 5]
    assert "Consensus of my-own" in (copy / "results/report.html").read_text()
    assert scorecard(copy).equals(scorecard(papers))


def test_the_page_defines_its_terms_before_it_uses_them(papers):
    text = (papers / "results/report.html").read_text().partition("</nav>")[2]
    for term in ("NMF/DUR", "SNMF/L", "SNMF/R", "SNMF/PGD", "CNMF", "PSA", "Entropy", "Purity"):
        assert re.search(rf"{term}( \w+)?", text, re.I)[1] in (" is", " says"), term


def test_table_2_and_the_consensus_share_their_runs(papers):
    """The table has nine cells, and the figures eight, of which those at k = 4 are the table's."""
    cells = list((papers / "results/work/runs/cns").rglob("*.npz"))
    assert papers / "results/work/runs/cns/snmf_r/beta=0.01/k4.npz" in cells
    assert len(cells) == 9 + 8 - 2


def test_only_an_edit_of_the_core_refits_the_papers(papers, tmp_path):
    def after_an_edit(file):
        edited = edited_workflow(tmp_path, f"src/sparsenmf/{file}", "\n\ndef ", "\n\nX = 1\ndef ")
        return set(pending(papers, "papers", **edited))

    fitting = {"paper_matrix", "runs", "sweep_runs", "front", "plain_runs", "rank_one"}
    # The copy's published values have other paths, so the verdicts are made again in any case.
    assert "kim_park_figure1" not in after_an_edit("analysis/steps/preparation.py")
    redrawn = after_an_edit("experiments/report/figures.py")
    assert "kim_park_figure1" in redrawn and not redrawn & fitting
    assert after_an_edit("solvers/loop.py") >= fitting


def test_a_changed_published_value_changes_its_verdict_and_no_fit(copy, tmp_path):
    edited = edited_workflow(
        tmp_path, "workflow/published/kim_park.yaml", "0.01: 8.19", "0.01: 8.29"
    )
    before = blocks_in(copy)
    snakemake(copy, "results/scorecard.tsv", "--cores=2", **edited)
    assert blocks_in(copy) == before
    assert scorecard(copy).verdict["table2: snmf_r 0.01: zeros_W"] == "differs"


def verdict_on_pgds_error(folder):
    cells = read_tsv(folder / "results/kim_park/table3.tsv")
    return cell_verdict(cells.query("method == 'pgd' and measure == 'error'").iloc[0])


@pytest.mark.long
def test_a_broken_solver_is_rerun_and_changes_the_verdicts(papers, copy, tmp_path):
    edited = edited_workflow(
        tmp_path, "src/sparsenmf/solvers/methods/pgd.py", "- sparseness *", "- sparseness / 4 *"
    )
    snakemake(copy, "results/kim_park/table3.tsv", "--cores=2", **edited)
    assert [verdict_on_pgds_error(folder) for folder in (papers, copy)] == ["exact", "differs"]


def test_any_point_comes_out_as_tables(copy):
    snakemake(copy, "results/foley/bbcsport/budget/12/W.tsv", "--cores=1")
    H = table(copy / "results/foley/bbcsport/budget/12/H.tsv", index_col=0)
    points = table(copy / "results/foley/bbcsport/points.tsv")
    assert H.index[0] == "athletics.001"
    assert (H > 0).to_numpy().mean() == pytest.approx(
        points.query("method == 'budget' and point == 12").nonzero.iloc[0]
    )


def test_the_tables_compile_and_snakemakes_report_is_made(copy):
    snakemake(copy, "papers", "--report", copy / "snakemake.html")
    assert "annealer" in (copy / "snakemake.html").read_text()
    inputs = "".join(rf"\input{{results/kim_park/table{n}}}" for n in (1, 2, 3))
    (copy / "all.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{inputs}\end{{document}}"
    )
    assert "Overfull" not in execute(program("pdflatex"), "-halt-on-error", "all.tex", cwd=copy)


def test_the_explorer_follows_the_keyboard_and_the_mouse(papers, opened):
    page = opened(papers / "results/report.html")
    facts, knee = page.locator("#explorer-facts"), int(page.input_value("#explorer-point"))
    assert "the knee" in facts.inner_text() and "cricket" in page.inner_text("#explorer-terms")
    page.press("#explorer-point", "ArrowRight")
    assert facts.inner_text().startswith(f"Point {knee + 1} has")
    last = page.locator("#explorer-front .trace").first.locator(".point").last
    last.scroll_into_view_if_needed()
    box = last.bounding_box()
    page.mouse.move(box["x"] + 3, box["y"] + 3)
    page.mouse.click(box["x"] + 3, box["y"] + 3)
    assert page.inner_text("#explorer-tip").split(":")[0] == facts.inner_text().split(" has")[0]
    assert all(part in facts.inner_text() for part in ("share of 1.000", "purity is 0.9"))
    page.select_option("#explorer-choice", index=3)
    assert page.locator("#explorer-terms tr").count() == 3


def test_on_a_phone_a_tap_picks_the_marked_point_and_its_neighbours(papers, browser):
    page = browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    page.goto((papers / "results/report.html").as_uri())
    page.wait_for_selector("#explorer-front .point")
    for front in range(4):
        page.select_option("#explorer-choice", index=front)
        knee = int(page.input_value("#explorer-point"))
        for number, off_centre in ((1, 0), (knee, 4)):
            mark = page.locator("#explorer-front .trace").first.locator(".point").nth(number - 1)
            mark.scroll_into_view_if_needed()
            box = mark.bounding_box()
            x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            page.touchscreen.tap(x + off_centre, y)
            expect(page.locator("#explorer-point")).to_have_value(str(number))
    page.close()


def test_the_page_in_the_repository_is_up_to_date(papers):
    """Times and unstable cells differ between machines. `make reproduction` rewrites the page."""
    stored, fresh = PAGE.read_text(), page_text(papers / "results")

    def verdicts(text):
        return re.findall(
            r"^\| (.+?) \| \**(holds|holds in part|differs|not comparable)\** \|", text, re.M
        )

    assert verdicts(stored) == verdicts(fresh) and len(verdicts(fresh)) > 25
    stable = 0
    for number in "123":
        cells = read_tsv(papers / f"results/kim_park/table{number}.tsv")
        rows = stored.split(f"### Table {number}")[1].split("\n| ---")[1].splitlines()[1:]
        settings = cells.groupby(["method", "value"], sort=False, dropna=False)
        for row, (_, own) in zip(rows, settings, strict=False):
            for text, (_, cell) in zip(
                row.strip("| ").split(" | ")[1:], own.iterrows(), strict=True
            ):
                ends = {as_printed(cell[end], cell.published) for end in ("min", "max")}
                if len(ends) == 1 and cell.measure != "seconds":
                    assert text == cell_text(cell)
                    stable += 1
    assert stable >= 48


def test_the_address_keeps_the_front_and_the_point(papers, opened):
    page = opened(papers / "results/report.html")
    page.select_option("#explorer-choice", index=3)
    at_the_knee = page.inner_text("#explorer-facts")
    page.press("#explorer-point", "ArrowRight")
    link, moved = page.url, page.inner_text("#explorer-facts")
    page.go_back()
    expect(page.locator("#explorer-facts")).to_have_text(at_the_knee)
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#explorer-facts")).to_have_text(moved)
    assert moved != at_the_knee and page.locator("#explorer-terms tr").count() == 3


def test_after_back_the_explorer_shows_the_front_that_it_names(papers, opened):
    page = opened(papers / "results/report.html")
    page.select_option("#explorer-choice", index=3)
    page.goto((papers / "results/foley/figure1.png").as_uri())
    page.go_back()
    page.wait_for_selector("#explorer-front .point")
    page.wait_for_timeout(300)
    named = page.input_value("#explorer-choice")
    export = page.inner_text("#explorer-export")
    assert ("subset" in named, "PSA" in named) == ("subset" in export, "psa" in export)
    assert f"Point {page.input_value('#explorer-point')}" in page.inner_text("#explorer-facts")


def test_the_scorecard_is_filtered_and_the_tables_show_verdicts(papers, opened):
    page = opened(papers / "results/report.html")
    card = scorecard(papers)
    differing = (card.verdict == "differs") & (card.kind == "number")
    assert page.locator(".grid td.differs").count() == differing.sum()
    page.click("#whole summary")
    page.select_option("#filters [name=verdict]", "differs")
    assert (
        page.locator("#scorecard tr[data-verdict]:visible").count()
        == (card.verdict == "differs").sum()
    )
    page.fill("#filters [name=words]", "table 3, snmf/pgd")
    assert page.locator("#scorecard tr[data-verdict]:visible").count() == (
        card.title[differing].str.startswith("Table 3, SNMF/PGD").sum()
    )


@pytest.mark.layout
def test_row_names_stay_in_view_and_a4_loses_no_column(papers, opened):
    page = opened(papers / "results/report.html")
    page.eval_on_selector_all(".scroll", "all => all.forEach(each => each.scrollLeft = 9999)")
    assert page.locator(".grid tr").nth(1).locator("th").bounding_box()["x"] >= 0
    size = page.viewport_size
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 718, "height": 1000})  # A4, less margins of 1 cm
    edges = page.eval_on_selector_all(
        "table", "all => all.map(t => t.getBoundingClientRect().right)"
    )
    assert max(edges) <= 718
    page.emulate_media(media="screen")
    page.set_viewport_size(size)


def test_missing_data_holds_up_only_what_needs_it(tmp_path):
    (tmp_path / "resources/cns").mkdir(parents=True)
    (tmp_path / "resources/cns/brain.rda").write_text("<html>Not found</html>")
    configure(tmp_path, sources={"folders": ["resources"], "online": False})
    output = snakemake(tmp_path, "papers", "--cores=2", ok=False)
    assert "Get brain.rda from https://" in output and "put that in resources/cns/" in output
    assert (tmp_path / "results/foley/figure1.png").exists() and (
        tmp_path / "logs/only-data-missing"
    ).exists()
    assert not list(tmp_path.glob("results/work/downloads/*"))
