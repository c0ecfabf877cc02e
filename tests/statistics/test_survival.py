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
