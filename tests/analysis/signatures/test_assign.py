"""Known signatures in samples, and extracted ones against them."""

import hashlib
import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, best_cosines, shared, solved, table
from scipy.optimize import nnls

from benchmarks.signatures import OFF, REAL, accuracy, between_halves, cohort, strays
from sparsenmf import InputError, assign
from sparsenmf.analysis.signatures.reference import for_exomes
from sparsenmf.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


GENOMES = "real/cosmic_reference/cosmic_v3.4_sbs_grch37.tsv"
EXOMES = "real/cosmic_reference/cosmic_v3.4_sbs_grch37_exome.tsv"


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


def test_signatures_that_are_a_little_off_call_in_no_others(cosmic):
    counts, truth = cohort("synsig_pancreas", every=5, mutations=OFF)
    found = assign(counts, cosmic, intervals=False)
    assert accuracy(found.H, truth)["f1"] >= 0.96 and found.low is None


@pytest.mark.parametrize(
    ("name", "peers_share"),
    [
        ("pcawg_breast", 0.11),
        ("exomes_head_neck", 0.26),
        ("exomes_lung", 0.23),
        ("exomes_bladder", 0.18),
    ],
)
def test_real_tumours_get_their_known_signatures_and_few_strays(name, peers_share):
    counts, published = cohort(name)
    regions = "exome" if name.startswith("exomes") else "same"
    H = assign(counts, shared(GENOMES), regions=regions, intervals=False).H
    stray = strays(H, published)
    assert (stray.drop(columns="SBS92") > 0).mean().max() <= 0.25
    assert (stray.sum(axis=1) / counts.sum()).mean() <= peers_share
    known = published.filter(["SBS1", "SBS2", "SBS3", "SBS4", "SBS13"])
    is_large = known.div(counts.sum(), axis=0) >= 0.2
    assert (H[known.columns] > 0).to_numpy()[is_large].mean() >= 0.85


@pytest.mark.parametrize("name", REAL)
def test_a_tumour_gets_much_the_same_answer_in_either_half_of_its_cohort(name):
    scores = between_halves(cohort(name)[0], shared(EXOMES if "exomes" in name else GENOMES))
    assert scores["summed"] <= 0.1  # SBS5 and SBS40a, which are added up here, trade places


@pytest.mark.parametrize("mutations", [8, 50])
def test_the_intervals_of_small_tumours_cover(cosmic, mutations):
    counts, truth = cohort("synsig_bladder_melanoma", every=25, mutations=mutations)
    found = assign(counts, cosmic, regions="same")
    true = truth.reindex(columns=found.H.columns, fill_value=0)
    inside = ((found.low <= true) & (true <= found.high)).to_numpy()
    assert inside[true > 0].mean() >= 0.9
    assert list(found.fit.too_few) == list(counts.sum() < 20)
    assert not found.low[found.fit.too_few].any(axis=None)
    assert ("cannot be assigned" in repr(found)) == (mutations == 8)


def test_the_exomes_conversion_gives_cosmics_own_file_in_any_spelling():
    genomes, exomes = (table(shared(each), index_col=0) for each in (GENOMES, EXOMES))
    converted = for_exomes(genomes.rename(index=lambda n: f"{n[0]}{n[2]}{n[6]}>{n[4]}"))
    np.testing.assert_allclose(converted, exomes.loc[genomes.index], rtol=0.005, atol=1e-6)


def test_a_catalogue_of_few_mutations_is_asked_about_before_any_fit(monkeypatch):
    counts = cohort("exomes_lung", every=20)[0]
    monkeypatch.setattr("sparsenmf.analysis.api.analyze.overfit_for", None)
    for start in (assign, partial(analysed, preset="signatures")):
        with pytest.raises(InputError, match=r"median tumour has \d+ .*\n.*`regions: exome`"):
            start(counts, reference=shared(GENOMES))
        with pytest.raises(InputError, match="convert it twice"):
            start(counts, reference=shared(EXOMES), regions="exome")


def test_the_tobacco_signature_of_exomes_is_named():
    """At rank 4, another component takes the channels that tobacco shares with an artefact."""
    keys = {"preset": "signatures", "reference": shared(GENOMES), "regions": "exome"}
    tables = analysed(cohort("exomes_lung")[0], ranks=[4], **keys).tables
    largest = tables["components"].nlargest(1, "share").iloc[0]
    assert largest["name"] == "SBS4" and "completed by" in largest.mix


def test_signatures_can_be_excluded_and_artefacts_are_marked(cosmic, rng):
    counts = tumours(rng, cosmic, 3, SBS1=500, SBS45=900)
    assert "artefacts of sequencing: SBS45 in 3" in repr(assign(counts, cosmic, intervals=False))
    found = assign(counts, cosmic, intervals=False, exclude_signatures=["SBS45", "SBS7a"])
    assert list(found.H) == list(cosmic.drop(columns=["SBS45", "SBS7a"]))
    with pytest.raises(InputError, match="`exclude_signatures`: 'SBS7'"):
        assign(counts, cosmic, exclude_signatures="SBS7")


def test_a_reference_that_shares_few_features_is_refused(rng):
    data = pd.DataFrame(rng.gamma(1, size=(300, 5))).rename(index="g{}".format)
    reference = pd.DataFrame(rng.gamma(1, size=(300, 2)), [f"g{n}" for n in range(298, 598)])
    for few in (reference, reference[:2]):
        with pytest.raises(InputError, match=r"2 of its features .* too few"):
            assign(data, few)
    assert assign(data, reference[:40].set_axis(data.index[:40]), intervals=False).H.shape == (5, 2)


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
    answer = analysed(path, preset="signatures", ranks=[4], reference=cosmic, regions="same")
    mixes = answer.tables["reference_mixes"].groupby("component").reference.agg(set)
    assert {"SBS2", "SBS13"} in list(mixes) and answer.summary["lead"] == "components"
    assert "depth" not in "".join(answer.tables["components"]["flags"])


def test_a_budget_holds_with_the_kl_loss():
    path = shared("formats/signatures/Samples_SBS.txt")
    answer = analysed(path, preset="signatures", ranks=[4], nonzero=0.6)
    assert (
        0.5 < answer.summary["nonzero"] <= 0.6 and answer._result.model.scorer.method == "budget_kl"
    )


def test_a_mix_does_not_hide_the_best_single_match(rng):
    names = [f"c{n}" for n in range(40)]
    known = pd.DataFrame(rng.dirichlet(np.ones(40), 2).T, names, ["a", "b"])
    known["near"] = (0.6 * known.a + 0.4 * known.b) * rng.lognormal(0, 0.3, 40)
    counts = tumours(rng, known, 12, a=6000, b=4000)
    answer = analysed(counts, preset="signatures", ranks=[1], reference=known)
    own = answer.tables["components"].iloc[0]
    assert (own["name"], own.best_match) == ("a + b (nearest: near)", "near")
    assert own.mix == "60% a + 40% b" and own.best_cosine < own.mix_cosine
    [legend] = (axes.get_legend() for axes in answer.plot("components").axes)
    assert [text.get_text()[:16] for text in legend.texts] == [
        "Best match: near",
        "Mix: 60% a + 40%",
    ]


@pytest.mark.layout
def test_the_page_answers_for_a_signature_and_for_a_tumour(cosmic, rng, tmp_path, opened):
    cosmic.rename(columns={"SBS2": "<b>2"}).to_csv(tmp_path / "mine.tsv", sep="\t")
    groups = [(4, {"SBS1": 500, "SBS2": 900}), (2, {"SBS1": 900, "SBS45": 900}), (1, {"SBS2": 5})]
    counts = pd.concat([tumours(rng, cosmic, n, **own) for n, own in groups], axis=1)
    found = assign(counts, tmp_path / "mine.tsv")
    found.save(tmp_path / "out")
    digest = hashlib.sha256((tmp_path / "mine.tsv").read_bytes()).hexdigest()
    record = json.loads((tmp_path / "out/assignment.json").read_text())["reference"]
    assert (record["file"], record["sha256"]) == ("mine.tsv", digest)
    signatures = table(tmp_path / "out/signatures.tsv", index_col=0)
    assert signatures.likely.to_dict() == {"SBS1": 6, "<b>2": 4, "SBS45": 2}
    assert list(signatures.index[signatures.artefact]) == ["SBS45"]
    carriers = table(tmp_path / "out/carriers.tsv")
    assert list(carriers["sample"][carriers.signature == "<b>2"]) == list(counts)[:4]

    page = opened(tmp_path / "out/report.html")
    assert digest in page.inner_text("body") and "mine.tsv" in page.inner_text("#methods")
    page.click("#signatures a:text('<b>2')")
    assert "likely in 4 tumours. Its interval excludes zero in 4" in page.inner_text(
        "#lookup-found"
    )
    listed = page.locator("#lookup-found td:first-child").all_inner_texts()
    assert sorted(listed) == list(counts)[:4]
    name = counts.columns[4]
    page.fill("#lookup-query", name)
    amount, low, high = (each.SBS45[name] for each in (found.H, found.low, found.high))
    share = amount / counts[name].sum()
    row = f"(possible artefact)\t{amount:,.0f}\t{share:.0%}\t{low:,.0f} to {high:,.0f}"
    assert row in page.inner_text("#lookup-found")
    fitted = cosmic.loc["C[C>A]A"].to_numpy() @ found.H.loc[name].to_numpy()
    about = f"C[C>A]A: {counts[name]['C[C>A]A']} observed, {fitted:.1f} fitted"
    assert page.locator(".profile title").all_text_contents().count(about) == 2


@pytest.mark.layout
def test_the_firm_carriers_stand_alone(cosmic, rng, tmp_path, opened):
    groups = [(5, {"SBS1": 500, "SBS2": 900}), (25, {"SBS1": 200, "SBS5": 200, "SBS2": 8})]
    counts = pd.concat([tumours(rng, cosmic, n, **own) for n, own in groups], axis=1)
    found = assign(counts, cosmic, regions="same")
    found.save(tmp_path)
    is_firm = found.low.SBS2 > 0
    assert 0 < is_firm.sum() < (found.H.SBS2 > 0).sum()
    shares = found.H.SBS2 / found.H.sum(axis=1)
    page = opened(tmp_path / "report.html")
    cells = page.locator("#signatures tr:has(a:text-is('SBS2')) td").all_inner_texts()
    assert cells[2::2] == [f"{shares[rows].median():.0%}" for rows in (shares > 0, is_firm)]
    page.click("#signatures a:text-is('SBS2')")
    with page.expect_download() as firm:
        page.locator("#lookup-found button").first.click()
    assert set(table(firm.value.path())["sample"]) == set(is_firm.index[is_firm])
    page.locator("#lookup-found td a").first.click()
    assert page.inner_text("#lookup-found dt") == shares.idxmax()
    assert page.locator(".profile text").first.bounding_box()["height"] >= 12
