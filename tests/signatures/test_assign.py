"""Known signatures in samples, and extracted ones against them."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, best_cosines, shared, solved, table
from scipy.optimize import nnls

from benchmarks.signatures import accuracy, cohort
from sparsenmf import InputError, assign
from sparsenmf.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def cosmic():
    return table(shared("real/cosmic_reference/cosmic_v3_sbs_grch37.tsv"), index_col=0)


def tumours(rng, reference, count, **exposures):
    means = reference[list(exposures)] @ pd.Series(exposures)
    drawn = rng.poisson(means.to_numpy()[:, None], (len(means), count))
    return pd.DataFrame(drawn, means.index).add_prefix("_".join(exposures))


def test_a_synthetic_cohort_is_assigned_and_its_intervals_cover(cosmic):
    counts, truth = cohort("synsig_pancreas", every=20)
    found = assign(counts, cosmic)
    scores = accuracy(found.H, truth)
    assert scores["f1"] >= 0.96 and scores["misplaced"] <= 0.03
    true = truth.reindex(columns=found.H.columns, fill_value=0)
    inside = ((found.low <= true) & (true <= found.high)).to_numpy()
    assert 0.88 <= inside[true > 0].mean() < 1 and inside[true == 0].mean() >= 0.95
    np.testing.assert_allclose(found.H.sum(axis=1), counts.sum())
    assert found.high.equals(assign(counts, cosmic, threads=1).high)


def test_real_tumours_get_few_signatures(cosmic):
    found = assign(cohort("pcawg_breast")[0], cosmic, intervals=False)
    assert found.fit.components.median() <= 8 and found.low is None


def test_a_rare_signature_stays_and_a_foreign_one_is_flagged(cosmic, rng):
    usual = tumours(rng, cosmic, 40, SBS1=500, SBS5=2000)
    rare = tumours(rng, cosmic, 1, SBS1=500, SBS5=2000, SBS22=300)
    foreign = pd.Series(rng.poisson(5000 * rng.dirichlet(np.full(96, 0.1))), cosmic.index, name="x")
    found = assign(pd.concat([usual, rare, foreign], axis=1), cosmic, intervals=False)
    assert list(np.flatnonzero(found.H.SBS22[:41])) == [40]
    assert list(found.fit.index[found.fit.unexplained]) == ["x"]
    alone = assign(rare, cosmic).H.iloc[0]
    assert set(alone.index[alone > 0]) == {"SBS1", "SBS5", "SBS22"}


def test_channels_match_in_any_order_and_spelling(cosmic, rng):
    counts = tumours(rng, cosmic, 3, SBS1=500, SBS2=900)
    respelt = counts[::-1].rename(index=lambda n: f"{n[0]}{n[2]}{n[6]}>{n[4]}")
    np.testing.assert_allclose(
        *(assign(each, cosmic, intervals=False).H for each in (counts, respelt)), rtol=1e-3
    )


def test_other_channels_work_and_kinds_are_not_mixed(cosmic, rng, tmp_path):
    names = [f"{size}:Del:{base}:{n}" for size in range(1, 6) for base in "CTR" for n in range(5)]
    reference = pd.DataFrame(rng.dirichlet(np.full(75, 0.3), 4).T, names, list("abcd"))
    counts = tumours(rng, reference, 12, a=300, c=700) + tumours(rng, reference, 12, a=0, c=0)
    found = assign(counts, reference, intervals=False)
    assert list(found.H.columns[found.H.any()]) == ["a", "c"]
    with pytest.raises(InputError, match=r"single-base substitutions.*insertions and deletions"):
        assign(counts, cosmic)
    answer = analysed(counts, preset="signatures", ranks=[1], reference=reference)
    assert answer.tables["components"]["name"][0] == "c + a" and answer.plot("components").axes


def test_least_squares_gives_scipys_fit_on_the_true_profiles(rng):
    profiles = pd.DataFrame(rng.gamma(1, size=(300, 6)), columns=list("abcdef")).rename(index=str)
    profiles /= profiles.sum()
    mixed = profiles[["b", "e"]] @ rng.uniform(100, 300, (2, 15)) + rng.normal(0, 0.02, (300, 15))
    found = assign(mixed.clip(lower=0), profiles)
    expected = [nnls(profiles[["b", "e"]], mixed[j].clip(lower=0))[0] for j in mixed]
    assert list(found.H.columns[found.H.any()]) == ["b", "e"]
    np.testing.assert_allclose(found.H[["b", "e"]], expected, rtol=1e-3)


def test_the_command_and_the_way_to_it(cosmic, rng, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cosmic.to_csv("cosmic.txt", sep="\t")
    tumours(rng, cosmic, 2, SBS1=500, SBS2=900).to_csv("tumours.csv")
    assert main(["project", "cosmic.txt", "tumours.csv"]) == 1
    assert "sparsenmf assign" in capsys.readouterr().err
    assert main(["assign", "tumours.csv", "--reference", "cosmic.txt", "--out", "out"]) == 0
    assert (table("out/low.tsv").SBS2 > 700).all() and (tmp_path / "out/report.html").exists()


def test_tumours_of_five_mutations_hide_no_signature():
    answer = solved(shared("cases/low_burden.tsv"), preset="signatures", ranks="3:5")
    truth = table(shared("cases/low_burden_truth.tsv"), index_col=0).loc[answer.W.index]
    assert answer.k == 4 and best_cosines(truth.to_numpy(), answer.W.to_numpy()).min() >= 0.95


def test_an_extracted_signature_is_named_as_a_mix(cosmic):
    path = shared("formats/signatures/Samples_SBS.txt")
    answer = analysed(path, preset="signatures", ranks=[4], reference=cosmic)
    mixes = answer.tables["reference_mixes"].groupby("component").reference.agg(set)
    assert {"SBS2", "SBS13"} in list(mixes) and answer.summary["lead"] == "components"
    assert "depth" not in "".join(answer.tables["components"]["flags"])


def test_a_budget_holds_with_the_kl_loss():
    path = shared("formats/signatures/Samples_SBS.txt")
    answer = analysed(path, preset="signatures", ranks=[4], nonzero=0.6)
    assert 0.5 < answer.summary["nonzero"] <= 0.6 and answer._result.model.method == "budget_kl"
