"""The features that mark each component."""

import json

import numpy as np
import pytest
from helpers import analysed, markers_of, shared, solved, table
from scipy import stats

from benchmarks.real import real_sets
from sparsenmf.data.planted import example

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_effects_are_regressions_and_reach_the_enrichment_files(tmp_path):
    matrix = example(0, 80, 40)
    answer = analysed(matrix, ranks=[3], markers=5)
    shares = answer.H.div(answer.H.sum(axis=1), axis=0)
    expected = np.linalg.lstsq(shares, stats.zscore(matrix.values.T, ddof=1))[0].T
    np.testing.assert_allclose(answer.tables["effects"][list(shares)], expected, atol=1e-4)
    answer.save(tmp_path)
    ranked = table(tmp_path / "enrichment/C2.rnk", header=None)
    assert list(ranked[0][:5]) == [matrix.features[p] for p in np.argsort(-expected[:, 1])[:5]]
    sets = table(tmp_path / "enrichment/components.gmt", header=None, index_col=0)
    assert list(sets.loc["C2"][1:]) == list(ranked[0][:5])
    assert table(tmp_path / "consensus.tsv", index_col=0).shape == (40, 40)
    assert json.loads((tmp_path / "summary.json").read_text())["kind"] == "genes"


def test_cell_types_are_led_by_their_known_genes():
    shared("real/kang_ifnb")
    matrix, truth = real_sets()["kang_ifnb"].read()
    found = solved(matrix, **real_sets()["kang_ifnb"].keys, ranks=[8], restarts=3)
    shares = found.H.div(found.H.sum(axis=1), axis=0).groupby(truth.label).mean()
    leaders = markers_of(found).query("effect_rank <= 10").groupby("component").name.agg(set)
    assert {"FCGR3A", "MS4A7"} <= leaders[shares.loc["CD16 Mono"].idxmax()]
    assert {"NKG7", "GNLY"} <= leaders[shares.loc["NK"].idxmax()]
