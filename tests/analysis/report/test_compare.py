"""The papers' experiments on any matrix."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, execute, planted, program, real_figures, shared, stored

from sparsenmf import factorize
from sparsenmf.analysis.report.comparison import Compared
from sparsenmf.analysis.report.comparison_text import compared_layout, tally
from sparsenmf.analysis.settings.comparison import Comparison, Design
from sparsenmf.experiments.scores import purity

A, CLASSES = planted()
TABLE_ALONE = {"consensus": None, "runs": 2}


def compared(compare, data=A, **keys):
    return analysed(
        data, compare=compare, **{"ranks": [2, 3], "restarts": 1, "resamples": 5} | keys
    )


def test_a_cell_is_the_mean_of_factorizes_runs():
    methods = {"snmf_r": {"beta": [0.1, 1], "eta": 0.5}, "hals": None}
    cells = compared({"methods": methods, "k": 2, "runs": 1, "consensus": None}, labels=CLASSES)
    cells = cells.tables["compare/table"]
    assert list(cells.option.unique()) == ["eta=0.5, beta", ""]
    ours = cells.query("value == 1").set_index("measure").ours
    fit = factorize(A, 2, beta=1, eta=0.5, stop="bicluster")
    assert ours.zeros_H == 100 * (fit.H == 0).mean() and ours.iterations == fit.n_iter
    assert ours.purity == purity(fit.H.argmax(axis=0), CLASSES)


def test_k_is_the_number_of_classes_or_else_the_recommended_rank():
    two = ["a"] * 20 + ["b"] * 20
    labelled, bare = (
        compared(TABLE_ALONE | {"methods": ["dur"]}, labels=labels).tables["compare/table"]
        for labels in (two, None)
    )
    assert (labelled.k[0], bare.k[0]) == (2, 3)
    assert set(labelled.measure) - set(bare.measure) == {"purity", "entropy"}


def test_what_fails_is_marked_and_loses_nothing_else(tmp_path):
    compare = {
        "methods": {"pgd": {"s_h": [0.4, 2]}},
        "consensus": {"ranks": [2, 99], "runs": 3, "methods": {"hals": {}, "pgd": {"s_h": 2}}},
        "fronts": {"budget": {"points": 4}, "psa": {"move": "none"}, "pgd": {"s_h": [0.5, 2]}},
        "nmf_runs": 2,
    }
    answer = compared(compare)
    cells = answer.tables["compare/table"].set_index("value")
    assert cells.loc[0.4].ours.notna().all() and cells.loc[2].ours.isna().all()
    assert "5 of 5 runs failed: s_h must be" in cells.loc[2].note.iloc[0]
    assert list(answer.tables["compare/consensus_hals"].cophenetic.isna()) == [False, True]
    assert set(answer.tables["compare/fronts"].method) == {"budget", "pgd", "mu"}
    with real_figures():
        answer.save(tmp_path)
    assert "failed" in (tmp_path / "compare/table.md").read_text()
    assert "s_h must be" in (tmp_path / "report.html").read_text()


def test_a_long_grid_and_an_odd_name_compile(tmp_path):
    pd.DataFrame(A).add_prefix("s").rename("g{}".format).to_csv(tmp_path / "a_b.csv")
    methods = {"snmf_r": {"beta": list(np.arange(12) / 10), "eta": "max"}, "dur": {}}
    compared(TABLE_ALONE | {"methods": methods}, tmp_path / "a_b.csv").save(tmp_path / "out")
    document = r"\documentclass{article}\begin{document}\input{out/compare/table}\end{document}"
    (tmp_path / "all.tex").write_text(document)
    said = execute(program("pdflatex"), "-halt-on-error", "all.tex", cwd=tmp_path)
    assert "Overfull" not in said and "too large" not in said


def test_the_second_share_is_measured_from_rank_one():
    front = analysed(A, ranks=[3], front=True).tables["front"]
    rank_one = (np.linalg.svd(A, compute_uv=False)[1:] ** 2).sum()
    expected = (rank_one - front.distance**2) / (rank_one - front.distance.min() ** 2)
    np.testing.assert_allclose(front.beyond_rank_1, expected, rtol=1e-4, atol=1e-4)


def purities(*spreads):
    """A table whose baseline is NMF/DUR, and whose other columns are SNMF/R at β = 1, 2, …"""
    rows = [
        ("snmf_r" if n else "dur", "beta" if n else "", n or np.nan, measure, low, high)
        for n, ends in enumerate(spreads)
        for measure, (low, high) in (("purity", ends), ("entropy", (0.2, 0.2)))
    ]
    cells = pd.DataFrame(rows, columns=["method", "option", "value", "measure", "low", "high"])
    middle = (cells.low + cells.high) / 2
    return cells.assign(k=2, ours=middle, median=middle, restarts=5, note="")


@pytest.mark.parametrize(
    ("spreads", "said"),
    [
        ([(0.5, 0.6), (0.6, 0.7), (0.8, 0.9)], r"SNMF/R at β = 2 clusters best.*NMF/DUR.*beyond"),
        ([(0.5, 0.8), (0.7, 0.9), (0.7, 0.9)], r"SNMF/R at β = 1 .*one other setting.* within"),
        ([(0.8, 0.9), (0.1, 0.2), (0.5, 0.6)], r"NMF/DUR clusters best.*β = 2, which has 0.550"),
        ([(0.5, 0.6), (0.5, 0.6)], r"No method clusters best"),
    ],
)
def test_a_comparison_opens_with_its_answer(spreads, said):
    assert re.match(said, compared_layout(purities(*spreads), "a", 5).conclusion)


def test_every_block_starts_with_the_baseline_and_marks_the_outcomes():
    spreads = [(0.5, 0.6), (0.7, 0.8), (0.55, 0.7), (0.1, 0.2), (0.7, 0.8), (0.9, 1)]
    blocks = compared_layout(purities(*spreads), "a", 5).blocks
    assert [block[0][1].lines for block in blocks] == [("NMF/DUR",)] * 2
    assert [cell.lines[1] for cell in blocks[0][1][2:]] == ["wins", "ties", "loses", "wins"]


def test_the_page_explains_its_rank_and_names_only_what_ran(tmp_path):
    labels = ["a"] * 20 + ["b"] * 20
    compared(TABLE_ALONE | {"methods": ["dur", "hals"]}, labels=labels, k=3).save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "uses k = 2, the number of classes" in page and "clusters best" in page
    assert "table of methods on" in page and "Foley" not in page


def test_wins_ties_and_losses():
    def cells(dataset, low, high):
        rows = [("dur", "", np.nan, 0.5, 0.6), ("snmf_r", "beta", 0.1, low, high)]
        columns = pd.DataFrame(rows, columns=["method", "option", "value", "low", "high"])
        columns = columns.assign(dataset=dataset, ours=columns.low, restarts=5)
        return pd.concat([columns.assign(measure=name) for name in ("purity", "entropy")])

    tables = [cells("a", 0.7, 0.8), cells("b", 0.6, 0.9), cells("c", 0.1, 0.4), cells("d", 0.9, 1)]
    counts = tally(tables).set_index("measure")
    assert list(counts.loc["purity", ["wins", "ties", "losses", "wins_on"]]) == [2, 1, 1, "a, d"]
    assert list(counts.loc["entropy", ["wins", "ties", "losses", "wins_on"]]) == [1, 1, 2, "c"]


@pytest.mark.parametrize(
    ("name", "preset", "least"),
    [("golub/matrix.tsv.gz", "microarray", 0.9), ("classic3/matrix.h5ad", "text", 0.95)],
)
def test_on_real_data_every_settings_median_run_finds_the_classes(name, preset, least, tmp_path):
    """On classic3 up to two starts in five end in a poor optimum, so the mean is no guard."""
    path = shared(f"real/{name}")
    fewer = {"consensus": {"ranks": [2, 3], "runs": 4}, "fronts": ["budget"], "nmf_runs": 2}
    fewer |= {"stopping": {"max_iter": 60}}
    store, settings = stored(path, preset=preset, labels=path.with_name("samples.tsv"))
    labels = set(store.data.labels)
    design = Design.at_rank(Comparison(**fewer), settings.fitting, len(labels))
    compared = Compared(name, store.data.for_experiments(settings.fitting), store.runs, design)
    purities = compared.table("measures").query("measure == 'purity'")["median"]
    assert len(purities) == 9 and purities.min() > least
    for part in ("consensus_snmf_r", "fronts"):
        with real_figures():
            compared.write(tmp_path, part)
        assert (tmp_path / f"{part}.pdf").stat().st_size > 1000
