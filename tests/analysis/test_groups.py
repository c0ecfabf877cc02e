"""Groups, their levels, and the search for the rank."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, planted, shared
from scipy import optimize
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import silhouette_score

from benchmarks import cases, quality
from benchmarks.real import real_sets
from sparsenmf import InputError, read_matrix
from sparsenmf.cli.main import main
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.data.planted import programs
from sparsenmf.fits import runner
from sparsenmf.groups.partitions import silhouette

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_the_silhouette_is_scikit_learns(rng):
    positions = rng.random((50, 8))
    groups = np.append(rng.integers(4, size=49), 4)
    expected = silhouette_score(positions, groups, metric="sqeuclidean")
    assert silhouette(positions, groups) == pytest.approx(expected)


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
    monkeypatch.setattr(runner, "Runner", None)
    coarse, fine = answer.at(groups=2), answer.at(groups=4)
    assert ari(coarse.groups, kinds // 2) == ari(fine.groups, kinds) == 1
    assert ari(fine.tables["groups"].level_2, kinds // 2) == 1
    assert (fine.tables["nesting"].query("level <= 4").share == 1).all()
    assert fine.tables["groups"].confidence.min() == 1
    assert answer.at(groups=33).groups.nunique() == 33
    assert coarse.summary["recommended_groups"] == fine.summary["recommended_groups"]
    with pytest.raises(InputError, match="Lower `groups`"):
        answer.at(groups=99)


def test_the_groups_depend_on_neither_the_rank_nor_the_way_to_it(two_levels):
    counts, _, answer = two_levels
    asked = analysed(counts, preset="bulk", ranks="2:5", k=answer.k)
    for name, table in answer.at(groups=7).at(k=answer.k, groups=4).tables.items():
        pd.testing.assert_frame_equal(table, asked.tables[name], obj=name)
    assert answer.at(k=2).tables["groups"].equals(answer.tables["groups"])


@pytest.mark.parametrize("sizes", [(2, 2), (3, 3), (3, 3, 3), (4, 4, 4, 4), (30, 6)])
def test_a_few_replicates_of_each_condition(sizes):
    rng = np.random.default_rng(len(sizes))
    conditions = np.repeat(range(len(sizes)), sizes)
    counts = rng.poisson(40_000 * programs(400, len(sizes), rng)[:, conditions])
    assert ari(analysed(counts, preset="bulk", ranks=[2]).groups, conditions) == 1


@pytest.mark.parametrize("shape", [(1, 8), (8, 1), (8, 2), (2, 8), (8, 3)])
@pytest.mark.parametrize("values", [np.ones, np.random.default_rng(0).random])
def test_the_smallest_matrices_get_no_clear_groups(shape, values):
    answer = analysed(values(shape), method="hals")
    assert answer.evidence != "clear" and (answer.groups != "").all()


def test_project_writes_the_groups(two_levels, tmp_path):
    counts, _, answer = two_levels
    answer.save(tmp_path / "out")
    counts.iloc[:, 5:7].to_csv(tmp_path / "new.csv")
    files = [str(tmp_path / name) for name in ("out/model.npz", "new.csv", "scores.tsv")]
    assert main(["project", *files[:2], "--out", files[2]]) == 0
    expected = answer.tables["groups"].drop(columns="confidence")[5:7].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv(files[2], sep="\t")[expected.columns], expected)


@pytest.mark.parametrize("preset", [None, "bulk"])
def test_a_gradient_has_no_solid_group(rng, preset):
    along = rng.random(200)
    counts = rng.poisson(5000 * programs(300, 2, rng) @ [along, 1 - along])
    answer = analysed(counts, ranks="2:4", preset=preset)
    assert answer.evidence == "weak" and not answer.tables["group_profiles"].solid.any()
    assert analysed(planted()[0], ranks="2:4", preset=preset).evidence == "clear"


def test_noise_has_one_group():
    answer = analysed(cases.null("pure noise", 0).values, ranks="2:3")
    assert answer.evidence == "none" and answer.groups.nunique() == 1


def test_an_outlier_vetoes_no_rank_and_takes_no_group():
    A, classes = planted(samples=60)
    A[:10, 0] += 150
    answer = analysed(A, ranks="2:6", method="hals")
    assert answer.k >= 3 and ari(answer.groups[1:], classes[1:]) == 1
    assert answer.groups.value_counts().min() > 1 and answer.at(k=4).groups.nunique() == 3


def test_one_restart_is_no_evidence_for_a_rank():
    answer = analysed(planted()[0], ranks="2:4", restarts=1)
    assert answer.summary["rank_evidence"] == "weak"
    assert answer.tables["rank_survey"].cophenetic.isna().all()


def test_the_search_goes_as_far_as_the_data_does():
    case = cases.groups(10, counts=True, noise=0.5, seed=1)
    answer = analysed(case.values, method="hals", restarts=3, resamples=5)
    assert answer.k == 10 and ari(answer.groups, case.H.argmax(axis=0)) > 0.95
    assert ari(answer.at(groups=10).groups, case.H.argmax(axis=0)) == 1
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


def test_a_quick_part_of_the_benchmark(tmp_path, monkeypatch):
    """No kind of data may fall behind the plain peer's figures in the index of the real sets."""
    index = pd.read_csv(shared("real/index.tsv"), sep="\t", index_col="name")
    monkeypatch.setattr(quality, "FITS", tmp_path)
    names = ["alon", "gordon", "khan", "bottomly", "pollen", "segerstolpe", "cluto-re0"]
    found = pd.DataFrame([quality.ours(real_sets()[name])[0] for name in names], names)
    means = found.join(index).groupby("kind").mean(numeric_only=True)
    assert (means.untold >= means.peer).all() and (means.told >= means.peer_told).all()


def test_the_text_preset_drops_stop_words_and_ends_with_kl():
    matrix = read_matrix(shared("data/bbcsport/bbcsport.mtx"))
    matrix.features[:2] = ["the", "and"]
    answer = analysed(matrix, preset="text", ranks=[5], groups=5)
    assert "the" not in answer.W.index and "a fit by kl" in answer.summary["W"]
    assert answer.summary["group_agreement"]["ari"] > 0.8
