"""Groups, their levels, and the search for the rank."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, planted, shared
from scipy import optimize, sparse
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import silhouette_score

from benchmarks import cases
from benchmarks.real import SETS
from sparsenmf import InputError, read_matrix
from sparsenmf.cli.main import main
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.data.planted import programs
from sparsenmf.results import groups, separation
from sparsenmf.runs import tasks

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_the_measures_are_scikit_learns(rng, form):
    values = rng.random((30, 50)) * (rng.random((30, 50)) < 0.5)
    first, second = rng.integers(4, size=(2, 50))
    centred = (values - values.mean(axis=1, keepdims=True)).T
    expected = silhouette_score(centred, first, metric="cosine")
    assert separation.silhouette(form(values), first) == pytest.approx(expected)
    assert separation.adjusted_rand(first, second) == pytest.approx(ari(first, second))


@pytest.fixture(scope="module")
def two_levels():
    """Two lineages of two kinds each."""
    rng = np.random.default_rng(0)
    kinds = np.arange(80) % 4
    means = programs(400, 2, rng, contrast=6)[:, kinds // 2] + programs(400, 4, rng)[:, kinds]
    counts = pd.DataFrame(rng.poisson(4000 * means)).add_prefix("s").rename("g{}".format)
    return counts, kinds, analysed(counts, preset="bulk", ranks="2:5")


def test_levels_nest_and_any_is_picked_without_a_fit(two_levels, monkeypatch):
    _, kinds, answer = two_levels
    monkeypatch.setattr(tasks, "Runner", None)
    coarse, fine = answer.at(groups=2), answer.at(groups=4)
    assert ari(coarse.groups, kinds // 2) == ari(fine.groups, kinds) == 1
    assert ari(fine.tables["groups"].level_2, kinds // 2) == 1
    assert (fine.tables["nesting"].query("level <= 4").share == 1).all()
    assert fine.tables["groups"].confidence.min() == 1
    assert answer.at(groups=33).groups.nunique() == 33
    assert coarse.summary["recommended_groups"] == fine.summary["recommended_groups"]
    with pytest.raises(InputError, match="Lower `groups`"):
        answer.at(groups=99)


def test_a_level_taken_for_rare_kinds_has_the_best_one_as_its_rival(two_levels, monkeypatch):
    _, _, answer = two_levels
    monkeypatch.setattr(groups, "_with_rare_kinds", lambda data, best, levels: levels[-1])
    assert answer.at(groups=3)._result.grouping.rival == answer.groups.nunique()


def test_project_writes_the_groups(two_levels, tmp_path):
    counts, _, answer = two_levels
    answer.save(tmp_path / "out")
    counts.iloc[:, 5:7].to_csv(tmp_path / "new.csv")
    files = [str(tmp_path / name) for name in ("out/model.npz", "new.csv", "scores.tsv")]
    assert main(["project", *files[:2], "--out", files[2]]) == 0
    expected = answer.tables["groups"].drop(columns="confidence")[5:7].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv(files[2], sep="\t")[expected.columns], expected)


@pytest.mark.parametrize("preset", [None, "bulk"])
def test_a_continuum_is_called_one(rng, preset):
    along = rng.random(200)
    counts = rng.poisson(5000 * programs(300, 2, rng) @ [along, 1 - along])
    answer = analysed(counts, ranks="2:4", preset=preset)
    assert answer.summary["continuum"] and answer.evidence == "weak"
    assert not analysed(planted()[0], ranks="2:4", preset=preset).summary["continuum"]


def test_noise_has_one_group():
    answer = analysed(cases.null("pure noise", 0).values, ranks="2:3")
    assert answer.evidence == "none" and answer.groups.nunique() == 1


def test_an_outlier_vetoes_no_rank_and_takes_no_group():
    A, classes = planted(samples=60)
    A[:10, 0] += 150
    answer = analysed(A, ranks="2:6", method="hals")
    assert answer.k >= 3 and ari(answer.groups[1:], classes[1:]) == 1
    assert answer.groups.value_counts().min() > 1 and answer.at(k=4).groups.nunique() == 3


def test_one_restart_is_no_evidence():
    answer = analysed(planted()[0], ranks="2:4", restarts=1)
    assert answer.evidence == "weak" and answer.tables["rank_survey"].cophenetic.isna().all()


def test_the_search_goes_as_far_as_the_data_does():
    case = cases.groups(10, counts=True, noise=0.5, seed=1)
    answer = analysed(case.values, method="hals", restarts=3, resamples=5)
    assert (answer.k, answer.groups.nunique()) == (10, 10)
    assert list(analysed(planted()[0][:, :3]).tables["rank_survey"].k) == [2]


def test_a_k_outside_the_search_changes_no_recommendation():
    usual, asked = (analysed(planted()[0], ranks=[2], k=k).summary for k in (None, 3))
    assert (asked["k"], asked["recommended_k"], asked["reason"]) == (3, 2, usual["reason"])


def test_a_shared_baseline_hides_no_group():
    answer = analysed(shared("cases/shared_baseline.csv"), preset="bulk", ranks="2:6")
    assert ari(answer.groups, np.arange(len(answer.groups)) % 3) > 0.95


@pytest.mark.parametrize("seed", [0, 5])
def test_the_baseline_leaves_no_component_of_its_own(seed):
    case = cases.bulk(2, seed)
    assert analysed(case.values, ranks="2:4", resamples=20, **case.entry).k == 2


def share_error(answer, truth):
    shares = answer.H.div(answer.H.sum(axis=1), axis=0).to_numpy()
    errors = ((shares[:, :, None] - truth[:, None, :]) ** 2).mean(axis=0)
    return np.sqrt(errors[optimize.linear_sum_assignment(errors)].mean())


def test_real_mixtures():
    path = shared("real/gse19830_mixtures/matrix.tsv.gz")
    truth = pd.read_csv(path.with_name("samples.tsv"), sep="\t", index_col=0).filter(like="true_")
    answer = analysed(path, preset="mixtures", ranks="2:5")
    assert answer.k == 3 and share_error(answer, truth.loc[answer.H.index].to_numpy()) <= 0.05


@pytest.mark.parametrize("k", [2, 4])
def test_planted_mixtures(rng, k):
    truth = np.vstack([np.eye(k), np.eye(k), rng.dirichlet(np.ones(k), 40)])
    W = rng.lognormal(0, 1.5, (600, k))
    values = (W / W.sum(axis=0)) @ truth.T * rng.lognormal(0, 0.3, len(truth))
    answer = analysed(
        1e5 * values * rng.lognormal(0, 0.1, values.shape), preset="mixtures", ranks="2:6"
    )
    assert answer.k == k and share_error(answer, truth) <= 0.05


def test_features_are_chosen_by_name_pattern_or_file(tmp_path):
    names = ["MT-CO1", "MT-ND1", "RPL3", "RPS6", "RPLP0", "A[C>A]A", *(f"g{n}" for n in range(114))]
    ids = [f"id{n}" for n in range(120)]
    matrix = LabelledMatrix(planted()[0], ids, list(map(str, range(40))), {"symbol": names})
    (tmp_path / "keep.txt").write_text("MT-*\nRP*\nA[C>A]A\ng1?\nid119\n")
    keys = {"include_features": tmp_path / "keep.txt"}
    keys["exclude_features"] = ["MT-*", "RP[LS][0-9]*", "absent"]
    answer = analysed(matrix, ranks=[2], **keys)
    assert list(answer.W.index) == ["id4", "id5", *ids[16:26], "id119"]
    assert any('No feature fits "absent"' in note for note in answer.summary["notes"])


@pytest.mark.parametrize(
    ("name", "untold", "told"),
    [("golub", 0.7, 0.7), ("bottomly", 1, 1), ("pbmc_zheng_sorted", 0.85, 0.85)],
)
def test_some_of_the_real_sets(name, untold, told):
    shared(f"real/{name}")
    matrix, truth = SETS[name].read()
    answer = SETS[name].analyze(matrix)
    assert ari(truth.label, answer.groups) >= untold
    assert ari(truth.label, answer.at(groups=truth.label.nunique()).groups) >= told
    assert answer.evidence == "clear" or name != "pbmc_zheng_sorted"


def test_the_text_preset_drops_stop_words_and_ends_with_kl():
    matrix = read_matrix(shared("data/bbcsport/bbcsport.mtx"))
    matrix.features[:2] = ["the", "and"]
    answer = analysed(matrix, preset="text", ranks=[5], groups=5)
    assert "the" not in answer.W.index and "a fit by kl" in answer.summary["W"]
    assert answer.summary["group_agreement"]["ari"] > 0.8
