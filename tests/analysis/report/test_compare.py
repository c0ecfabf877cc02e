"""The papers' experiments on any matrix."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, execute, planted, program, real_figures, shared, stored
from scipy import stats
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from sparsenmf import factorize
from sparsenmf.analysis.report.comparison import Compared
from sparsenmf.analysis.report.comparison_files import write_part
from sparsenmf.analysis.report.comparison_text import compared_layout, conclusion
from sparsenmf.analysis.report.studies import differences_figure, tally, tally_conclusion
from sparsenmf.analysis.settings.comparison import Comparison, Design
from sparsenmf.experiments.report.grid_tables import latex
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
    clusters = fit.H.argmax(axis=0)
    assert ours.purity == purity(clusters, CLASSES)
    assert ours.ari == adjusted_rand_score(CLASSES, clusters)
    assert ours.nmi == normalized_mutual_info_score(CLASSES, clusters)
    assert ours.error == pytest.approx(np.linalg.norm(A - fit.W @ fit.H))


def test_the_table_sums_up_the_runs():
    compare = {"methods": ["mu"], "runs": 3, "restarts": 4, "consensus": None}
    tables = compared(compare, labels=CLASSES).tables
    runs, cells = tables["compare/runs"], tables["compare/table"].set_index("measure")
    assert list(runs.run) == [0, 1, 2, 3] and set(cells.index) <= set(runs)
    assert cells.ours["error"] == pytest.approx(runs.error[:3].mean())
    assert cells.deviation["error"] == pytest.approx(np.std(runs.error[:3], ddof=1))


def test_k_is_the_number_of_classes_or_else_the_recommended_rank():
    two = ["a"] * 20 + ["b"] * 20
    labelled, bare = (
        compared(TABLE_ALONE | {"methods": ["dur"]}, labels=labels).tables["compare/table"]
        for labels in (two, None)
    )
    assert (labelled.k[0], bare.k[0]) == (2, 3)
    assert set(labelled.measure) - set(bare.measure) == {"purity", "entropy", "ari", "nmi"}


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


@pytest.mark.parametrize(("settings", "package"), [(8, r"\usepackage{booktabs}"), (30, "")])
def test_the_table_for_a_paper_compiles(tmp_path, settings, package):
    pd.DataFrame(A).add_prefix("s").rename("g{}".format).to_csv(tmp_path / "a_b.csv")
    odd = {"function": lambda *_, **__: 1 / 0, "λ": r"50% & $x_1^{#} \ <b>"}
    methods = {
        "snmf_r": {"beta": list(np.arange(settings) / 10), "eta": "max"},
        "dur": {},
        "a_b": odd,
    }
    answer = compared(TABLE_ALONE | {"methods": methods}, tmp_path / "a_b.csv", labels=CLASSES)
    answer.save(tmp_path / "out")
    body = r"\begin{document}\input{out/compare/table}\end{document}"
    (tmp_path / "all.tex").write_text(rf"\documentclass{{article}}{package}{body}")
    said = execute(program("pdflatex"), "-halt-on-error", "all.tex", cwd=tmp_path)
    assert "Overfull" not in said and "too large" not in said
    source = (tmp_path / "out/compare/table.tex").read_text()
    assert len(re.findall(r"^\\raggedright", source, re.M)) == settings + 2
    assert source.count(r"\begin{table}") == (1 if settings == 8 else 3)
    assert r"\label{tab:compare-a-b}" in source and "2 of 2 runs failed" in source
    assert "<b>" not in (tmp_path / "out/report.html").read_text().split("λ")[1][:60]


def test_the_second_share_is_measured_from_rank_one():
    front = analysed(A, ranks=[3], front=True).tables["front"]
    rank_one = (np.linalg.svd(A, compute_uv=False)[1:] ** 2).sum()
    expected = (rank_one - front.distance**2) / (rank_one - front.distance.min() ** 2)
    np.testing.assert_allclose(front.beyond_rank_1, expected, rtol=1e-4, atol=1e-4)


def cells_of(*spreads, entropies=None):
    """A table whose baseline is NMF/DUR, and whose other settings are SNMF/R at β = 1, 2, …"""
    rows = []
    for n, (low, high) in enumerate(spreads):
        setting = ("snmf_r", "beta", n) if n else ("dur", "", np.nan)
        rows += [(*setting, measure, low, high) for measure in ("purity", "ari", "nmi")]
        rows.append((*setting, "entropy", *(entropies[n] if entropies else (1 - high, 1 - low))))
        rows.append((*setting, "error", 200 + 10 * n, 200 + 10 * n))
    cells = pd.DataFrame(rows, columns=["method", "option", "value", "measure", "low", "high"])
    return cells.assign(k=2, ours=(cells.low + cells.high) / 2, deviation=0.01, restarts=5, note="")


@pytest.mark.parametrize(
    ("spreads", "verdict", "on_purity"),
    [
        (
            [(0.5, 0.6), (0.6, 0.7), (0.8, 0.9)],
            "SNMF/R (β = 2) clusters best",
            "highest for SNMF/R",
        ),
        ([(0.8, 0.9), (0.1, 0.2), (0.5, 0.6)], "NMF/DUR clusters best", "NMF/DUR, at 0.850."),
        ([(0.1, 0.2), (0.7, 0.9), (0.7, 0.9)], "No one", "SNMF/R (β = 1) and SNMF/R (β = 2)."),
        ([(0.5, 0.8), (0.7, 0.9)], "No one", "All 2 settings tie, at 0.650 to 0.800."),
        ([(0.9001, 0.9001), (0.9002, 0.9002)], "No one", "All 2 settings tie, at 0.900."),
        ([(0.1, 0.2), *[(0.9, 0.9)] * 4], "No one", "between 4 of the 5 settings."),
    ],
)
def test_the_conclusion_names_no_winner_on_a_tie(spreads, verdict, on_purity):
    said = conclusion(cells_of(*spreads))
    assert said[0].startswith(verdict) and on_purity in said[2]
    assert said[1].startswith("NMF/DUR is ") and said[-1].endswith("NMF/DUR, at 200.0.")


def test_the_highest_purity_does_not_win_with_a_worse_entropy():
    said = conclusion(cells_of((0.8, 0.8), (0.9, 0.9), entropies=[(0.2, 0.2), (0.3, 0.3)]))
    assert said[0].startswith("No one") and said[3].startswith("Entropy says")
    assert said[3].endswith("It is lowest for NMF/DUR, at 0.200.")


def test_the_table_marks_the_outcomes_and_the_best():
    layout = compared_layout(cells_of((0.5, 0.6), (0.7, 0.8), (0.55, 0.7), (0.1, 0.2)), "a", 5)
    purities, entropies = ([cells[column] for _, cells in layout.rows] for column in (0, 3))
    assert [cell.details for cell in purities] == [(), ("wins",), ("ties",), ("loses",)]
    for column in (purities, entropies):
        assert [cell.is_best for cell in column] == [False, True, False, False]
    assert (purities[1].text, purities[1].beside) == ("0.750", "± 0.010")


def test_a_title_in_any_script_compiles(tmp_path):
    layout = compared_layout(cells_of((0.5, 0.6), (0.7, 0.8)), "données 数据 ρ «þ»", 5)
    body = rf"\begin{{document}}{latex(layout)}\end{{document}}"
    (tmp_path / "all.tex").write_text(rf"\documentclass{{article}}{body}")
    execute(program("pdflatex"), "-halt-on-error", "all.tex", cwd=tmp_path)
    assert "données" in body and "数" in body and "[U+6570]" in body


def test_a_file_named_matrix_gives_its_folders_name_to_the_titles(tmp_path):
    (tmp_path / "golub").mkdir()
    pd.DataFrame(A).add_prefix("s").rename("g{}".format).to_csv(tmp_path / "golub/matrix.csv")
    for data, start in ((tmp_path / "golub/matrix.csv", "golub: the methods"), (A, "The methods")):
        compared(TABLE_ALONE | {"methods": ["hals"]}, data).save(tmp_path / "out")
        assert rf"\caption{{{start}" in (tmp_path / "out/compare/table.tex").read_text()


@pytest.mark.parametrize(("options", "work"), [({}, "manuscript"), ({"eta": "max"}, "2007")])
def test_the_methods_text_cites_the_version_of_snmf_that_ran(tmp_path, options, work):
    compared(TABLE_ALONE | {"methods": {"snmf_l": options}}, method="hals").save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert re.search(r"We compared SNMF/L \((.*?)\)", page)[1].endswith(work)
    assert ("Bioinformatics 23" in page) == (work == "2007")


def test_the_page_explains_its_rank_and_names_only_what_ran(tmp_path):
    labels = ["a"] * 20 + ["b"] * 20
    compared(TABLE_ALONE | {"methods": ["dur", "hals"]}, labels=labels, k=3).save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "uses k = 2, the number of classes" in page and "clusters best" in page
    assert "table of methods on" in page and "Foley" not in page


SPREADS = {"a": (0.7, 0.8), "b": (0.6, 0.9), "c": (0.1, 0.4), "d": (0.9, 1)}
TABLES = [cells_of((0.5, 0.6), ends).assign(dataset=name) for name, ends in SPREADS.items()]


def test_wins_ties_and_losses():
    counts = tally(TABLES, {name: name for name in SPREADS}).set_index("measure")
    assert list(counts.loc["purity", ["wins", "ties", "losses", "wins_on"]]) == [2, 1, 1, "a, d"]
    assert list(counts.loc["entropy", ["wins", "ties", "losses", "losses_on"]]) == [2, 1, 1, "c"]


def test_the_data_sets_of_a_study_count_once_in_the_interval():
    table = tally(TABLES, {"a": "a", "b": "b", "c": "one", "d": "one"})
    found = table.set_index("measure")[["studies", "difference", "low", "high"]]
    by_study = [0.2, 0.2, (-0.3 + 0.4) / 2]
    interval = stats.ttest_1samp(by_study, 0).confidence_interval()
    assert list(found.loc["purity"]) == pytest.approx([3, np.mean(by_study), *interval])
    assert list(found.loc["error"]) == pytest.approx([3, 5, 5, 5])
    said = tally_conclusion(table)
    assert "Purity: no setting is shown to differ." in said
    assert "Error: SNMF/R (β = 1) is worse." in said
    assert len(differences_figure(table).axes) == 5


def test_data_sets_with_one_setting_have_nothing_to_compare():
    table = tally([cells_of((0.5, 0.6)).assign(dataset=name) for name in "ab"], {})
    assert table.empty and "none can be compared" in tally_conclusion(table)[0]
    assert not differences_figure(table).axes


def test_one_study_has_no_interval():
    table = tally(TABLES, dict.fromkeys(SPREADS, "one"))
    assert table.low.isna().all() and "needs two studies" in tally_conclusion(table)[-1]
    assert "over 1 study" in differences_figure(table).get_suptitle()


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
    compared = Compared(
        name, name, store.data.for_experiments(settings.fitting), store.runs, design
    )
    purities = compared.table("measures").query("measure == 'purity'")["median"]
    assert len(purities) == 9 and purities.min() > least
    for part in ("consensus_snmf_r", "fronts"):
        with real_figures():
            write_part(compared, tmp_path, part)
        assert (tmp_path / f"{part}.pdf").stat().st_size > 1000
