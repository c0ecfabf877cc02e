"""Groups and their levels."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, planted, shared
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import silhouette_score

from benchmarks import cases, quality
from benchmarks.real import real_sets
from sparsenmf import InputError, analyze
from sparsenmf.analysis.groups.partitions import silhouette
from sparsenmf.analysis.survey import store
from sparsenmf.cli.main import main
from sparsenmf.data.planted import programs
from sparsenmf.papers.download import obtain
from sparsenmf.pipeline.config import load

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
    monkeypatch.setattr(store.Store, "_runner", None)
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


def test_a_shared_baseline_hides_no_group():
    answer = analysed(shared("cases/shared_baseline.csv"), preset="bulk", ranks="2:6")
    assert ari(answer.groups, np.arange(len(answer.groups)) % 3) > 0.95


def test_a_quick_part_of_the_benchmark(tmp_path, monkeypatch):
    """No kind of data may fall behind the plain peer's figures in the index of the real sets."""
    index = pd.read_csv(shared("real/index.tsv"), sep="\t", index_col="name")
    monkeypatch.setattr(quality, "FITS", tmp_path)
    names = ["alon", "gordon", "khan", "bottomly", "pollen", "segerstolpe", "cluto-re0"]
    found = pd.DataFrame([quality.ours(real_sets()[name])[0] for name in names], names)
    means = found.join(index).groupby("kind").mean(numeric_only=True)
    assert (means.untold >= means.peer).all() and (means.told >= means.peer_told).all()


def test_two_groups_are_not_passed_over_for_three_that_do_not_replicate():
    answer = analyze(shared("faults/two_groups.csv"), preset="bulk", progress=False)
    assert ari(answer.groups, np.arange(24) % 2) == 1


def test_bbc_sport_gets_supported_groups_that_are_its_sports():
    matrix = obtain("bbcsport", load({"sources": {"folders": [str(shared("data"))]}})["sources"])
    scores = []
    for seed in range(3):
        answer = analyze(matrix, preset="text", seed=seed, threads=1, progress=False)
        assert answer.tables["levels"].query("recommended").supported.all()
        scores.append(ari(answer.groups, matrix.sample_columns["label"]))
    assert np.mean(scores) >= 0.7
