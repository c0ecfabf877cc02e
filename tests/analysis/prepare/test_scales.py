"""The same measurements give the same groups, on whichever scale a user has them."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, planted, shared
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

from sparsenmf import InputError
from sparsenmf.data.planted import programs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
QUICK = {"ranks": [3], "restarts": 2, "resamples": 5}


def assert_same_answer(first, second):
    assert (
        first.groups.equals(second.groups)
        and first.summary["warnings"] == second.summary["warnings"]
    )
    pd.testing.assert_frame_equal(first.H, second.H, atol=1e-3)


@pytest.fixture
def shallow(rng):
    classes = np.arange(60) % 3
    means = programs(200, 3, rng)[:, classes] * rng.lognormal(0, 1.5, (200, 1))
    return 1.0 * rng.poisson(300 * means * rng.lognormal(0, 0.5, 60)), classes


@pytest.mark.parametrize("preset", ["bulk", "single-cell"])
def test_a_constant_factor_and_counts_per_million_change_nothing(shallow, preset):
    counts, classes = shallow
    answer = analysed(counts, preset=preset, **QUICK)
    assert ari(answer.groups, classes) > 0.9
    for scaled in (100 * counts, 1e6 * counts / counts.sum(axis=0)):
        assert_same_answer(answer, analysed(scaled, preset=preset, **QUICK))


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_logged_values_may_be_shifted_gene_by_gene(rng, form):
    counts, classes = planted()
    logs = np.log2(1 + counts)
    answer = analysed(form(logs), preset="logged", **QUICK)
    assert ari(answer.groups, classes) == 1
    for shift in (rng.normal(0, 50, len(logs)), -logs[:, 0], -logs.mean(axis=1) - 1):
        assert_same_answer(answer, analysed(form(logs + shift[:, None]), preset="logged", **QUICK))


@pytest.mark.parametrize(("base", "number"), [(2, 2), (10, 10), ("e", np.e)])
def test_cells_logarithms_are_undone_with_their_base(shallow, base, number):
    counts, _ = shallow
    logs = sparse.csc_array(np.log1p(1e4 * counts / counts.sum(axis=0)) / np.log(number))
    answer = analysed(logs, preset="single-cell", log_base=base, **QUICK)
    assert_same_answer(analysed(sparse.csc_array(counts), preset="single-cell", **QUICK), answer)


def test_real_logged_cells_are_asked_for_their_base():
    path = shared("real/glioblastoma_programs/matrix.tsv.gz")
    with pytest.raises(InputError, match="`log_base`"):
        analysed(path, preset="single-cell", **QUICK)
    assert not analysed(path, preset="single-cell", log_base=2, **QUICK).summary["warnings"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"preset": "logged"}, "too wide for logarithms"),
        ({"preset": "single-cell", "log_base": 2}, "hardly logarithms"),
        ({"log_base": 2}, "too large for a logarithm"),
        ({"preset": "logged", "library_size": True}, "cannot apply"),
    ],
)
def test_counts_are_not_taken_for_logarithms(keys, message):
    with pytest.raises(InputError, match=message):
        analysed(100 * planted()[0], **keys)


@pytest.mark.parametrize("seed", range(5))
def test_without_a_preset_a_few_huge_features_do_not_decide(seed):
    rng = np.random.default_rng(seed)
    classes = np.arange(24) % 3
    means = programs(500, 3, rng)[:, classes] * rng.lognormal(0, 2.5, (500, 1))
    counts = rng.poisson(20_000 * means * rng.lognormal(0, 0.3, means.shape))
    answer = analysed(counts, **QUICK)
    assert ari(answer.groups, classes) == 1
    assert answer.H.sum().sum() == pytest.approx(counts.sum(), rel=0.1)
