"""Which rank is recommended, and on what evidence."""

import pytest
from helpers import analysed, planted, solved
from sklearn.metrics import adjusted_rand_score as ari

from benchmarks import cases
from sparsenmf.rank.choice import recommend
from sparsenmf.rank.summary import RankSummary

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def rank(k, stable_share, is_doubtful=False):
    losses = {fold: (1 + fold / 100) / min(k, 3) for fold in range(5)}
    return RankSummary(k, [], losses, {"stable_share": stable_share}, True, False, is_doubtful)


def test_the_first_rank_must_be_as_stable_as_any():
    found = recommend(rank(1, 1), [rank(2, 0.85), rank(3, 0.1)], samples=50)
    assert found.grounds == "unstable"
    assert recommend(rank(1, 1), [rank(2, 0.96), rank(3, 0.85)], samples=50).k == 3


@pytest.mark.parametrize(("is_doubtful", "evidence"), [(False, "clear"), (True, "weak")])
def test_a_doubtful_component_weakens_its_rank(is_doubtful, evidence):
    ranks = [rank(2, 1), rank(3, 1, is_doubtful), rank(4, 1)]
    assert recommend(rank(1, 1), ranks, samples=50).evidence == evidence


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


@pytest.mark.parametrize("seed", [0, 5])
def test_the_baseline_leaves_no_component_of_its_own(seed):
    case = cases.bulk(2, seed)
    assert solved(case.values, ranks="2:4", resamples=20, **case.entry).k == 2


@pytest.mark.parametrize("family", ["pure noise", "depth alone"])
def test_no_structure_is_called_none(family):
    assert analysed(cases.null(family, 0).values, ranks="2:3").summary["evidence"] == "none"


def test_a_rank_at_the_edge_is_weak_and_an_impossible_one_is_reported():
    summary = analysed(planted()[0], ranks=[2, 50]).summary
    assert (summary["k"], summary["rank_evidence"]) == (2, "weak")
    assert any("k = 50" in problem for problem in summary["problems"])
