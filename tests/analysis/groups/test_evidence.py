"""What "clear" and "solid" mean."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, planted
from scipy import sparse

from benchmarks.evidence import FAMILIES, verdict
from sparsenmf.analysis.groups.grouping import Evidence, Level, gap_from, separations
from sparsenmf.data.planted import programs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_separation_is_the_distance_in_standard_deviations(rng, form):
    groups = np.repeat(range(3), 2000)
    values = rng.normal(size=(20, 6000))
    values[0] += np.array([0, 3, 8])[groups]
    expected = [[0, 3, 8], [3, 0, 5], [8, 5, 0]]
    np.testing.assert_allclose(separations(form(values), groups), expected, rtol=0.04)


def test_many_features_of_noise_make_no_separation(rng):
    assert separations(rng.normal(size=(5000, 20)), np.arange(20) % 2).max() < 1.5


@pytest.mark.parametrize("samples", [6, 12, 40, 400])
def test_an_even_spread_hardly_ever_has_a_gap(rng, samples):
    low, high = np.split(np.sort(rng.random((samples, 20_000)), axis=0), 2)
    spread = np.sqrt((low.var(axis=0, ddof=1) + high.var(axis=0, ddof=1)) / 2)
    separation = (high - low).mean(axis=0) / spread
    assert 0.6 < np.quantile(separation, 0.99) / gap_from(samples) < 1


def test_each_group_is_judged_on_its_own(rng):
    groups = np.repeat(range(3), 30)
    values = rng.normal(size=(5, 90)) + 20 * np.eye(5)[:, groups]
    resampled = [groups] * 3 + [np.minimum(groups, 1)]
    found = Evidence.measured(values, groups, resampled)
    assert list(found.recovery) == [1, 0.75, 0.75] and list(found.mixes_with) == [-1, 2, 1]
    assert list(found.is_solid) == [True, False, False]
    assert not Level(groups, groups, 1.0, resampled, values).is_clear


def test_the_headline_names_the_solid_groups(rng):
    along = rng.random(150)
    H = np.hstack([[along, 1 - along, 0 * along], np.tile([[0], [0], [1]], 25)])
    counts = rng.poisson(5000 * programs(300, 3, rng) @ H)
    answer = analysed(counts, preset="bulk", ranks="2:4", groups=3)
    profiles = answer.tables["group_profiles"]
    assert list(profiles.solid) == [False, False, True]
    assert list(profiles.mixes_with) == ["G2", "G1", ""]
    assert answer.summary["headline"][0]["reason"].startswith("G3 is solid")


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("preset", "samples"), [("bulk", 12), ("single-cell", 40), (None, 40)])
def test_data_without_groups_is_not_clear(family, preset, samples):
    found = verdict(family, preset, samples, seed=10)
    assert not found["clear"] and not found["a_solid_group"]


@pytest.mark.parametrize("subject", ["groups", "components"])
def test_copies_of_noise_are_no_structure(rng, subject):
    values = np.tile(rng.poisson(20, (200, 6)), 5)
    answer = analysed(values, method="hals", ranks="2:6", subject=subject)
    assert answer.evidence == "none" and answer.groups.nunique() == 1


def test_a_file_given_twice_has_the_evidence_of_one():
    once, _ = planted()
    single, double = (analysed(np.tile(once, n), method="hals", ranks=[3]) for n in (1, 2))
    assert list(double.groups) == list(single.groups) * 2
    pd.testing.assert_frame_equal(double.tables["levels"], single.tables["levels"])
