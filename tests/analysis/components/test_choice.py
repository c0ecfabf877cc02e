"""Which rank is recommended, and on what evidence."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, planted, shared, solved
from sklearn.metrics import adjusted_rand_score as ari

from benchmarks import cases
from sparsenmf import InputError
from sparsenmf.data.planted import memberships, programs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("k", [2, 4, 7, 10])
@pytest.mark.parametrize("counts", [False, True])
def test_a_planted_rank_is_found(k, counts):
    """Rounding may decide a draw, so the test is of a rate."""
    found = [
        solved(cases.groups(k, counts, 0.5, seed).values, method="hals").k for seed in range(20)
    ]
    assert found.count(k) >= 18, found


def test_the_groups_of_ten_components():
    case = cases.groups(10, counts=True, noise=0.5, seed=1)
    answer = analysed(case.values, method="hals")
    assert answer.k == 10 and ari(answer.groups, case.H.argmax(axis=0)) > 0.95
    assert ari(answer.at(groups=10).groups, case.H.argmax(axis=0)) == 1


def test_an_atlas_gets_more_than_the_usual_start(rng):
    W = programs(1200, 40, rng, contrast=10)
    H = memberships(1600, 40, rng, mixing=0.02)
    counts = rng.poisson(W @ H * 5000)
    found = solved(counts, method="hals")
    assert found.k == 40 and ari(found.solution.clusters, H.argmax(axis=0)) == 1


@pytest.mark.parametrize("k", [2, 3, 4, 5])
def test_a_few_tumours_give_their_signatures(k):
    made = [cases.signatures(k, seed) for seed in range(6)]
    found = [solved(case.values, **case.entry).k for case in made]
    assert found.count(k) >= 5 and max(found) <= k + 1, found


@pytest.mark.parametrize("names", cases.PEAKED, ids="+".join)
def test_peaked_signatures_are_not_split(names):
    cosmic = pd.read_csv(shared("real/cosmic_reference/cosmic_v3_sbs_grch37.tsv"), sep="\t")
    for seed in range(3):
        case = cases.cohort_of(cosmic[names].to_numpy(), 300, seed)
        found = solved(case.values, **case.entry)
        assert found.k == len(names)


def test_the_order_of_the_samples_does_not_decide(rng):
    values = pd.DataFrame(cases.groups(8, counts=True, noise=2.0, seed=0).values).add_prefix("s")
    first = solved(values, method="hals")
    for _ in range(3):
        again = solved(values.sample(frac=1, axis=1, random_state=rng), method="hals")
        assert again.k == first.k
        np.testing.assert_allclose(again.solution.stability, first.solution.stability, atol=0.01)


def test_stability_tells_planted_components_from_surplus_ones():
    case = cases.groups(4, counts=False, noise=0.5, seed=0)
    assert solved(case.values, method="hals").solution.stability.min() > 0.95
    surplus = analysed(case.values, method="hals", k=8)
    assert (surplus.tables["components"].stability < 0.7).sum() >= 3
    assert "with caution" in surplus.summary["cautions"][0]


def test_a_given_k_changes_no_recommendation():
    usual = analysed(planted()[0])
    for k in (1, 2, 15):  # the last is above the start
        asked = usual.at(k=k).summary
        assert (asked["k"], asked["recommended_k"]) == (k, 3)
        assert asked["reason"] == usual.summary["reason"]
    with pytest.raises(InputError, match=r"cannot have 41 components.* 40 distinct samples"):
        usual.at(k=41)


@pytest.mark.parametrize("seed", [0, 5])
def test_the_baseline_leaves_no_component_of_its_own(seed):
    case = cases.bulk(2, seed)
    assert solved(case.values, **case.entry).k == 2


@pytest.mark.parametrize("family", ["pure noise", "depth alone"])
@pytest.mark.parametrize("seed", [0, 2, 4])
def test_no_structure_is_called_none(family, seed):
    summary = analysed(cases.null(family, seed).values).summary
    assert (summary["evidence"], summary["recommended_k"], summary["k"]) == ("none", 1, 2)


@pytest.mark.parametrize("samples", [1, 2, 3, 5, 7])
def test_a_handful_of_samples_gets_an_answer(samples):
    answer = analysed(planted()[0][:, :samples])
    assert answer.k == min(samples, 2) and answer.evidence != "clear"


def test_a_matrix_without_noise_gets_its_exact_rank(rng):
    assert solved(np.kron(np.eye(3), np.outer(rng.random(30), rng.random(20)))).k == 3


def test_ranks_that_bound_the_choice_weaken_it_and_an_impossible_one_is_reported():
    summary = analysed(planted()[0], ranks=[2, 50]).summary
    assert (summary["k"], summary["rank_evidence"]) == (2, "weak")
    assert "we would have chosen 3" in summary["headline"][1]["reason"]
    assert any("k = 50" in problem for problem in summary["problems"])


def test_a_gain_by_chance_seldom_adds_a_topic():
    def topics(seed):
        rng = np.random.default_rng(seed)
        words = rng.dirichlet(np.full(250, 0.1), 3)
        shares = rng.dirichlet(np.full(3, 0.05), 40)
        return solved(rng.poisson(40 * (shares @ words).T), preset="text").k

    found = list(map(topics, range(60)))
    assert sum(k > 3 for k in found) <= 4, found
