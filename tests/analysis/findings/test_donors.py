"""Tests whose unit is the donor, and p-values that hold for small groups."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, shared
from scipy import stats

from sparsenmf import InputError, example, read_matrix
from sparsenmf.analysis.findings import associations, donors
from sparsenmf.data.planted import programs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
shares_a_fit = pytest.mark.xdist_group("glioblastoma")


def cells_of(rng, count, subjects=1):
    """Cells whose shares depend on their donor alone, and the donor of each."""
    of_each = pd.Series(np.arange(count).repeat(rng.integers(8, 60, count)))
    shares = rng.normal(0.3, 0.05, (count, subjects))[of_each]
    return pd.DataFrame(shares + rng.normal(0, 0.02, shares.shape)), of_each.astype(str)


def test_a_paired_test_is_the_t_test_of_the_donors_means(rng):
    shares, of_each = cells_of(rng, 7)
    arm = pd.Series(rng.choice(["before", "after"], len(shares))).where(of_each != "6", "before")
    [row] = associations.donor_tables(shares, of_each, {"arm": arm})["donor_tests"].itertuples()
    means = shares[0].groupby([of_each, arm]).mean().unstack().dropna()
    expected = stats.ttest_rel(means.after, means.before)
    assert (row.level, row.against, row.paired, row.donors) == ("after", "before", True, 6)
    assert row.effect == pytest.approx((means.after - means.before).mean())
    assert (row.low, row.high) == pytest.approx(expected.confidence_interval())
    assert row.p_value == pytest.approx(expected.pvalue)


def test_tests_between_donors_are_those_of_their_means(rng):
    shares, of_each = cells_of(rng, 9)
    means = shares[0].groupby(of_each).mean()
    numbers = of_each.astype(int)
    two = donors.of_column(shares, of_each, (numbers > 3).astype(str)).results().iloc[0]
    expected = stats.ttest_ind(means[4:], means[:4])
    assert (two.low, two.high) == pytest.approx(expected.confidence_interval())
    three = donors.of_column(shares, of_each, (numbers // 3).astype(str)).results().iloc[0]
    assert three.p_value == pytest.approx(stats.f_oneway(*means.values.reshape(3, 3)).pvalue)
    age = donors.of_column(shares, of_each, 1.0 * numbers).results().iloc[0]
    line = stats.linregress(range(9), means)
    assert (age.effect, age.p_value) == pytest.approx((line.slope, line.pvalue))


def test_a_number_that_varies_within_donors_is_tested_by_their_slopes(rng):
    shares, of_each = cells_of(rng, 6)
    dose = pd.Series(rng.random(len(shares)))
    slopes = [stats.linregress(own, shares[0][own.index]).slope for _, own in dose.groupby(of_each)]
    found = donors.of_column(shares, of_each, dose).results().iloc[0]
    assert found.p_value == pytest.approx(stats.ttest_1samp(slopes, 0).pvalue)


@pytest.mark.parametrize(("count", "treated"), [(5, 2), (12, 6), (30, 3), (5, None)])
def test_under_random_labels_of_donors_a_twentieth_of_the_p_values_are_small(rng, count, treated):
    shares, of_each = cells_of(rng, count, subjects=1500)
    if count == 30:
        shares = np.exp(30 * shares)  # mostly one donor's, as many components of tumours are
    if treated:
        arm = of_each.isin(rng.choice(of_each.unique(), treated, replace=False))
    else:
        arm = pd.Series(np.arange(len(shares)) % 2)
    p_values = donors.of_column(shares, of_each, arm.astype(str)).results().p_value
    assert (p_values < 0.05).mean() == pytest.approx(0.05, abs=0.018)


@pytest.mark.parametrize("sizes", [[190, 10], [5] * 40, [150, 40, 6, 2, 2]])
def test_a_random_group_of_5_in_200_is_not_significant(rng, sizes):
    codes = np.arange(len(sizes)).repeat(sizes)
    groups = [rng.permutation(1.0 * (np.arange(200) < 5)) for _ in range(300)]
    p_values = associations.by_levels(np.array(groups), codes)
    assert (p_values < 0.001).mean() <= 0.01 and (p_values < 0.05).mean() <= 0.08
    assert associations.by_levels(1.0 * (np.arange(200) >= 195)[None], codes) < 0.001


def test_the_exact_test_is_fishers_for_two_levels():
    codes = np.repeat([0, 1], [190, 10])
    members = 1.0 * np.isin(np.arange(200), [0, 1, 2, 198, 199])[None]
    expected = stats.hypergeom.sf(1, 200, 10, 5)
    assert associations.by_levels(members, codes) == pytest.approx([expected])
    mostly_zero = codes * np.arange(200.0)
    assert associations.by_numbers(members, mostly_zero)[1] == pytest.approx([expected])


@pytest.mark.parametrize("at_once", [10, 120, 1000])
def test_blocks_of_rows_get_what_scipy_gives_each(rng, monkeypatch, at_once):
    monkeypatch.setattr(associations, "_RANKED_AT_ONCE", at_once)
    subjects = rng.poisson(4, (5, 60)) * 1.0
    numbers = subjects[0] + rng.poisson(9, 60)
    codes = np.arange(60) % 3
    expected = [tuple(stats.spearmanr(row, numbers)) for row in subjects]
    np.testing.assert_allclose(np.transpose(associations.by_numbers(subjects, numbers)), expected)
    expected = [stats.kruskal(row[::3], row[1::3], row[2::3]).pvalue for row in subjects]
    np.testing.assert_allclose(associations.by_levels(subjects, codes), expected)


@pytest.mark.parametrize("test", [associations.by_levels, associations.by_numbers])
def test_a_large_study_is_ranked_in_less_than_its_own_memory(rng, monkeypatch, test):
    monkeypatch.setattr(associations, "_RANKED_AT_ONCE", 10_000)
    subjects = rng.random((40, 10_000))
    tracemalloc.start()
    test(subjects, np.arange(10_000) % 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < subjects.nbytes


@pytest.fixture(scope="module")
def treated():
    matrix = read_matrix(shared("real/glioblastoma_drug/matrix.h5ad"))
    patients = matrix.sample_columns["patient_id"]
    for pair in combinations(sorted(set(patients)), 2):
        arms = ["secret_in" if patient in pair else "secret_out" for patient in patients]
        matrix.sample_columns[f"split {' '.join(pair)}"] = arms
    keys = {"ranks": [20], "restarts": 2, "survey_samples": 1000, "show": ["condition"]}
    return analysed(matrix, preset="single-cell", donor="patient_id", **keys)


@shares_a_fit
def test_arbitrary_splits_of_patients_are_not_findings(treated):
    for name in ("donor_tests", "associations", "group_associations"):
        p_values = treated.tables[name].query("column.str.startswith('split')").p_value.dropna()
        assert len(p_values) >= 30 and (p_values < 0.05).mean() < 0.08, name


@shares_a_fit
def test_the_drugs_program_recurs_and_one_patients_does_not(treated):
    effects = treated.tables["effects"].filter(regex="^C")
    program, own = (effects.loc[gene].idxmax() for gene in ("MT1X", "FTH1P10"))
    found = treated.tables["components"].set_index("component").found_in_donors
    assert found[program] >= 4 and found[own] == 1
    points = treated.tables["donor_shares"].query("column == 'condition'")
    means = points[points.component == program].pivot(
        index="donor", columns="level", values="share"
    )
    assert len(means) == 5 and (means.panobinostat > means.ctrl).all()


@shares_a_fit
def test_the_page_draws_each_donor_and_holds_no_unnamed_value(treated, tmp_path):
    panel = treated.plot("donors").axes[0]
    assert len(panel.lines) == 5 and panel.get_xticklabels()[1].get_text() == "panobinostat"
    labels = [
        each.get_text() for axes in treated.plot("donors").axes for each in axes.get_xticklabels()
    ]
    treated.save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "Tests by donor" in page and "are only numbered here" in page
    assert "false discovery rate" in panel.get_title() and "p =" not in panel.get_title()
    assert "secret_" not in page + "".join(labels)


def test_cells_without_a_donor_get_effects_and_no_p_values(tmp_path):
    matrix = example(0, 100, 90)
    matrix.sample_columns["file"] = ["a", "b", "c"] * 30
    answer = analysed(matrix, preset="single-cell", ranks=[3])
    for name in ("associations", "group_associations"):
        table = answer.tables[name]
        assert table.r2.max() > 0.9 and table[["p_value", "fdr"]].isna().all(axis=None)
    answer.save(tmp_path)
    assert "<code>donor: file</code>" in (tmp_path / "report.html").read_text()
    with pytest.raises(InputError, match="Did you mean 'file'"):
        analysed(matrix, donor="files")


@pytest.mark.parametrize("show", [["arm"], []])
def test_the_headline_names_the_clearest_difference_between_donors(rng, show):
    is_treated = np.arange(400) % 2 == 1
    H = rng.gamma(2, size=(3, 400)) * [1 + 2 * is_treated, np.ones(400), np.ones(400)]
    counts = pd.DataFrame(rng.poisson(2000 * programs(80, 3, rng) @ H)).add_prefix("cell")
    sheet = pd.DataFrame({"arm": np.where(is_treated, "drug", "control")}, counts.columns)
    sheet["donor"] = [f"donor{place // 50}" for place in range(400)]
    answer = analysed(
        counts.add_prefix("gene", axis=0), k=3, sample_sheet=sheet, donor="donor", show=show
    )
    [finding] = [each for each in answer.summary["headline"] if each["about"] == "donors"]
    best = answer.tables["donor_tests"].nsmallest(1, "p_value").iloc[0]
    way = "higher" if best.effect > 0 else "lower"
    level, against = ("drug", "control") if show else ("value 2", "value 1")
    assert finding["claim"] == (
        f"The share of {best.component} is {abs(100 * best.effect):.3g} percentage points {way} "
        f"where “arm” is “{level}” than where it is “{against}”."
    )
