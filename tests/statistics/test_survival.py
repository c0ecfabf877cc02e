"""Survival curves and the log-rank test."""

import numpy as np
import pytest
from helpers import analysed, shared
from scipy import stats

from sparsenmf.statistics import survival

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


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


def test_a_group_that_leaves_before_any_event_changes_no_test(rng):
    times = 2 + rng.random(40)
    events = rng.random(40) < 0.7
    names = rng.choice(["a", "b", "c"], 40)
    usual = survival.log_rank(times, events, names)
    found = survival.log_rank(np.r_[times, 1], np.r_[events, False], np.r_[names, ["early"]])
    assert found == usual | {"samples": 41} and found["df"] == 2


@pytest.mark.parametrize(
    ("events", "names"), [("0000", "aabb"), ("1010", "aaaa"), ("1111", "aabb")]
)
def test_there_is_no_test_without_events_two_groups_or_a_survivor(events, names):
    found = survival.log_rank(np.ones(4), np.array(list(events)) == "1", np.array(list(names)))
    assert np.isnan(found["p_value"]) and found["df"] == 0


def test_a_tiny_p_value_is_not_rounded_to_zero():
    found = survival.log_rank(np.arange(400.0), np.ones(400, bool), np.repeat(["a", "b"], 200))
    assert 0 < found["p_value"] < 1e-50
