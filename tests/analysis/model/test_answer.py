from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, best_cosines, planted, solved
from scipy import sparse

from benchmarks import cases
from sparsenmf.analysis.findings import associations, flags
from sparsenmf.analysis.model.projection import absence, measured, project
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.settings.stages import DEPTH, Answering, Sheets
from sparsenmf.analysis.signatures import naming
from sparsenmf.data.labelled import unnamed
from sparsenmf.experiments.scores import purity


def result_of(data, **keys):
    return analysed(data, **keys)._result


@pytest.fixture(scope="module")
def three_groups():
    return result_of(planted()[0], ranks="2:5")


def test_the_planted_rank_is_recommended(three_groups):
    found = three_groups
    assert (found.k, found.rank_evidence) == (3, "clear")
    assert (
        purity(found.solution.clusters, planted()[1]) == 1 and found.solution.confidence.min() > 0.8
    )


def test_signatures_are_recovered_under_real_totals():
    case = cases.signatures(3, seed=5)
    found = solved(case.values, ranks="2:4", preset="signatures")
    assert found.k == 3 and best_cosines(case.W, found.solution.model.W).min() > 0.95
    np.testing.assert_allclose(found.solution.H.sum(axis=0), case.values.sum(axis=0))


def test_a_rare_program_is_recovered_and_every_gene_scored():
    case = cases.overlapping(seed=9, genes=600, cells=800)
    entry = {"preset": "single-cell", "log": False, "top_features": 400, "ranks": [6]}
    found = solved(sparse.csc_array(case.values), **entry)
    data = found.data
    assert sparse.issparse(data.values) and data.values.shape[0] == 400
    assert best_cosines(case.W, found.solution.model.W).min() > 0.95


def test_a_sampled_survey_still_answers_for_every_sample():
    A, classes = planted(samples=300)
    A[7], A[:, 9] = 0, 0
    found = result_of(A, ranks=[3], survey_samples=60, dtype="float32")
    assert purity(found.solution.clusters, classes) == 299 / 300
    assert found.tables["clusters"].cluster[9] == "" and not found.tables["W"].iloc[7].any()


def test_a_share_of_non_zeros_can_be_asked_for():
    assert 0.38 < analysed(planted()[0], ranks=[3], nonzero=0.4).summary["nonzero"] <= 0.4


@pytest.mark.parametrize("preset", [None, "bulk", "single-cell", "signatures", "text", "mixtures"])
def test_projection_repeats_the_preparation_and_matches_by_name(tmp_path, rng, preset):
    A = planted()[0] // 6
    found = solved(A.copy(), ranks=[3], preset=preset, top_features=90)
    found.solution.model.save(tmp_path / "model.npz")
    new = unnamed(A[:, :5].copy()).with_features(rng.permutation(len(A)))
    H = project(Model.load(tmp_path / "model.npz"), new).H
    np.testing.assert_allclose(H, found.solution.H[:, :5], atol=1e-4 * H.max())


def test_projection_says_what_is_lacking(three_groups):
    model, A = three_groups.solution.model, planted()[0]
    scored = project(model, unnamed(A[:90]))
    assert (
        f"C1 {model.W[90:, 0].sum():.1%}" in absence(model, measured(model, model.features[:90]))[0]
    )
    np.testing.assert_array_equal(model.clusters(scored.H), three_groups.solution.clusters)
    with pytest.raises(ValueError, match="none of its features"):
        project(model, replace(unnamed(A[:1]), features=["other"]))


def test_batches_depth_and_single_samples_are_flagged(three_groups, rng):
    data, found = three_groups.data, three_groups.solution
    columns = {
        "plate": list(map(str, 1 * (found.clusters == 0))),
        "age": list(map(str, rng.random(40))),
    }
    data = replace(
        data,
        names=replace(data.names, sample_columns=columns),
        totals=found.H[1] / found.H.sum(axis=0),
    )
    sheets = Sheets(batch=["plate"])
    table = associations.of_components(data, found, sheets)
    assert table.query("column == 'age'").r2.max() < 0.2
    tests = table[table["of"] == "component"]
    flagged = flags.following(tests, ["plate", DEPTH], sheets)
    assert {(each.owner, each.cause) for each in flagged} == {("C1", "batch"), ("C2", "depth")}
    assert not flags.following(tests, [], sheets) and not flags.lopsided(found, data.samples)
    lopsided = replace(found, H=found.H + 1e7 * (np.arange(40) == 4))
    assert [each.name for each in flags.lopsided(lopsided, data.samples)] == ["column5"] * 3


def test_a_reference_is_matched_by_name(three_groups, tmp_path):
    data, model = three_groups.data, three_groups.solution.model
    theirs = pd.DataFrame(model.W[:, ::-1], pd.Index(model.features, name="Type"), ["x", "y", "z"])
    theirs.loc["unmeasured"] = [0, 0, 1]
    theirs[::-1].to_csv(tmp_path / "reference.txt", sep="\t")
    tables, *_ = naming.match(data, model, Answering(reference=tmp_path / "reference.txt"))
    best = tables["reference_matches"].groupby("component").head(1)
    assert list(best.reference) == ["z", "y", "x"] and best.cosine.min() > 0.9999
    np.testing.assert_allclose(best.weight_not_in_data, [0.5, 0, 0], atol=1e-9)
    assert np.corrcoef(tables["reference_H"].y, three_groups.solution.H[1])[0, 1] > 0.99
