"""Topics, genes, survival, spectra and images."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, shared, table
from scipy import stats

from benchmarks.real import real_sets
from sparsenmf import InputError, read_matrix
from sparsenmf.data.planted import example
from sparsenmf.statistics import survival, topics

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_a_table_of_texts_and_json_lines_give_the_same_topics(tmp_path):
    path = shared("cases/texts.csv")
    with pytest.raises(InputError, match="text_column"):
        read_matrix(path)
    texts = pd.read_csv(path)
    texts.to_json(tmp_path / "texts.jsonl", orient="records", lines=True)
    answer, again = (
        analysed(each, preset="text", text_column="text", ranks="2:4")
        for each in (path, tmp_path / "texts.jsonl")
    )
    assert (answer.k, answer.summary["lead"]) == (3, "components")
    assert answer.summary["group_agreement"]["ari"] == 1
    np.testing.assert_array_equal(answer.H, again.H)
    assert {"year", "label"} <= set(answer.tables["shares_by_column"].column)
    assert (answer.tables["components"].coherence > 0.2).all()
    assert answer.tables["rank_survey"].coherence.notna().all()
    assert all(texts.text.str.startswith(e[:30]).any() for e in answer.tables["typical"].excerpt)


@pytest.mark.parametrize(
    ("text", "keys", "terms"),
    [
        ("The p53 and H1N1 of 2024", {}, ["h1n1", "p53"]),
        ("हिन्दी भाषा", {}, ["भाषा", "हिन्दी"]),
        ("the red fox", {"stop_words": ["Red"], "ngrams": 2}, ["fox", "the", "the fox"]),
    ],
)
def test_terms(tmp_path, text, keys, terms):
    (tmp_path / "a.txt").write_text(text)
    assert read_matrix(tmp_path, **keys).features == terms


def test_a_script_without_spaces_is_warned_about(tmp_path):
    (tmp_path / "a.txt").write_text("非负矩阵分解是一种常用的方法")
    assert "without spaces" in read_matrix(tmp_path).warnings[0]


def test_npmi_is_one_together_zero_by_chance_and_minus_one_apart():
    present = np.array([[1, 1, 0, 0], [2, 5, 0, 0], [1, 0, 1, 0], [0, 0, 1, 1]])
    found = [topics.npmi(present, np.array([0, other])) for other in (1, 2, 3)]
    np.testing.assert_allclose(found, [1, 0, -1], atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_survival_is_scipys(seed):
    rng = np.random.default_rng(seed)
    times = rng.integers(1, 15, 60).astype(float)
    events = rng.random(60) < 0.6
    names = rng.choice(["a", "b"], 60)
    arms = [stats.CensoredData.right_censored(times[names == n], ~events[names == n]) for n in "ab"]
    assert survival.log_rank(times, events, names)["p_value"] == pytest.approx(
        stats.logrank(*arms).pvalue
    )
    curve = survival.curves(times, events, names).query("group == 'a'")
    np.testing.assert_allclose(
        curve.survival, stats.ecdf(arms[0]).sf.evaluate(curve.time), atol=1e-12
    )


def test_censoring_is_not_taken_for_a_difference():
    files = {
        "labels": shared("real/golub/samples.tsv"),
        "sample_sheet": shared("cases/survival_golub.tsv"),
    }
    keys = files | {"preset": "microarray", "ranks": [2]}
    path = shared("real/golub/matrix.tsv.gz")
    plain = analysed(path, **keys)
    assert "looks like a survival time" in plain.summary["warnings"][0]
    links = plain.tables["associations"]
    np.testing.assert_allclose(links.fdr, stats.false_discovery_control(links.p_value))
    answer = analysed(path, **keys, survival={"time": "OS_MONTHS", "event": "OS_STATUS"})
    assert answer.tables["log_rank"].set_index("by").p_value["label"] == pytest.approx(
        0.3, abs=0.01
    )
    assert "OS_MONTHS" not in set(answer.tables["associations"].column)
    assert answer.plot("survival").axes[0].get_title().startswith("Log-rank")


def test_effects_are_regressions_and_reach_the_enrichment_files(tmp_path):
    matrix = example(0, 80, 40)
    answer = analysed(matrix, ranks=[3], markers=5)
    shares = answer.H.div(answer.H.sum(axis=1), axis=0)
    expected = np.linalg.lstsq(shares, stats.zscore(matrix.values.T, ddof=1))[0].T
    np.testing.assert_allclose(answer.tables["effects"][list(shares)], expected, atol=1e-4)
    answer.save(tmp_path)
    ranked = table(tmp_path / "enrichment/C2.rnk", header=None)
    assert list(ranked[0][:5]) == [matrix.features[p] for p in np.argsort(-expected[:, 1])[:5]]
    sets = table(tmp_path / "enrichment/components.gmt", header=None, index_col=0)
    assert list(sets.loc["C2"][1:]) == list(ranked[0][:5])
    assert table(tmp_path / "consensus.tsv", index_col=0).shape == (40, 40)
    assert json.loads((tmp_path / "summary.json").read_text())["kind"] == "genes"


def test_cell_types_are_led_by_their_known_genes():
    shared("real/kang_ifnb")
    matrix, truth = real_sets()["kang_ifnb"].read()
    answer = real_sets()["kang_ifnb"].analyze(matrix, ranks=[8], restarts=3, resamples=5)
    shares = answer.H.div(answer.H.sum(axis=1), axis=0).groupby(truth.label).mean()
    leaders = answer.tables["markers"].query("effect_rank <= 10").groupby("component").name.agg(set)
    assert {"FCGR3A", "MS4A7"} <= leaders[shares.loc["CD16 Mono"].idxmax()]
    assert {"NKG7", "GNLY"} <= leaders[shares.loc["NK"].idxmax()]


def test_spectra_are_curves():
    answer = analysed(shared("cases/spectra.csv"), ranks="2:4")
    assert answer.W.shape == (350, 3) and not answer.summary["cautions"]
    for axes, name in zip(answer.plot("components").axes, answer.W, strict=True):
        np.testing.assert_allclose(
            axes.lines[0].get_xydata().T, [answer.W.index.astype(float), answer.W[name]]
        )


def test_a_stack_of_images_gives_basis_images(tmp_path, rng):
    parts = np.zeros((2, 4, 6))
    parts[0, :2] = parts[1, :, 4:] = 1
    np.save(tmp_path / "images.npy", np.tensordot(rng.random((30, 2)), parts, 1))
    answer = analysed(tmp_path / "images.npy", ranks=[2])
    assert answer.summary["kind"] == "images" and answer.plot("components").axes[0].images
    with pytest.raises(InputError, match="has 25 pixels"):
        analysed(tmp_path / "images.npy", ranks=[2], image_shape=[5, 5])
