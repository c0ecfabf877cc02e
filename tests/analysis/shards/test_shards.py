"""A study in shards, against the same one in memory."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, best_cosines, shared, solved
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

from benchmarks import cases
from benchmarks.scale import best_f1
from sparsenmf import InputError
from sparsenmf.analysis.model.projection import project
from sparsenmf.data.labelled import LabelledMatrix, numbered
from sparsenmf.data.planted import example

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
FEW = {"ranks": [3], "restarts": 2, "resamples": 5, "groups": 3}
SHARDS = {"shards_from": 200, "survey_samples": 200}


for_each_kind = pytest.mark.parametrize(
    "keys",
    [
        {"preset": "single-cell", "top_features": 150},
        {"preset": "bulk", "missing": "impute", "variation": {"fold": 12}},
        {"method": "kl", "missing": "drop"},
        {"method": "snmf_l"},
    ],
    ids=["cells", "bulk", "kl", "snmf_l"],
)


def in_memory_and_in_shards(seed, keys, run=analysed):
    matrix = example(seed, 200, 450)
    if "missing" in keys:
        matrix.values[5, 449] = np.nan
    else:
        matrix.values = sparse.csc_array(matrix.values)
    return matrix, run(matrix, **FEW, **keys), run(matrix, **FEW, **SHARDS, **keys)


@for_each_kind
def test_shards_give_the_components_in_memory(keys):
    """Rounding alone moves one draw's lowest cosine between 0.978 and 0.996."""
    lowest = []
    for seed in range(6):
        _, whole, sharded = in_memory_and_in_shards(seed, keys, solved)
        lowest.append(best_cosines(whole.W.to_numpy(), sharded.W.to_numpy()).min())
    assert np.mean(lowest) > 0.98, lowest


@for_each_kind
def test_shards_give_the_answer_in_memory(keys):
    matrix, whole, sharded = in_memory_and_in_shards(0, keys)
    assert list(sharded.W.index) == list(whole.W.index)
    assert ari(whole.groups, sharded.groups) > 0.98
    assert sharded.summary["explained"] == pytest.approx(whole.summary["explained"], abs=0.03)
    assert sharded.tables["groups"].confidence.mean() > 0.95
    assert sharded.groups.value_counts().sort_index().is_monotonic_decreasing

    model = sharded._result.model
    scored = project(model, matrix)
    np.testing.assert_allclose(scored.H.T, sharded.H, atol=1e-4 * scored.H.max())
    assert ari(scored.groups[0], sharded.groups) == 1


def test_a_real_corpus_in_shards_gives_the_topics_in_memory():
    corpus = shared("real/classic3/matrix.h5ad")
    keys = FEW | {"preset": "text", "min_df": 20}
    whole = analysed(corpus, **keys)
    sharded = analysed(corpus, **keys, shards_from=1000, survey_samples=1000)
    assert list(sharded.W.index) == list(whole.W.index)
    assert best_cosines(whole.W.to_numpy(), sharded.W.to_numpy()).min() > 0.99
    assert ari(whole.groups, sharded.groups) > 0.98


def test_markers_and_other_answers_come_from_all_the_shards(tmp_path):
    matrix = example(0, 60, 450)
    answer = analysed(matrix, **FEW, **SHARDS, threads=2, front=True)
    scaled = pd.DataFrame(matrix.values.T).apply(lambda x: (x - x.mean()) / x.std())
    inside = (answer.groups == "G1").to_numpy()
    expected = scaled[inside].mean() - scaled[~inside].mean()
    np.testing.assert_allclose(answer.tables["effects"].G1, expected, atol=1e-4)
    assert answer.at(groups=2).groups.nunique() == 2 and answer.at(k=2).H.shape == (450, 2)
    answer.save(tmp_path)
    assert (tmp_path / "report.html").exists()


def test_a_bad_value_in_any_shard_is_named():
    matrix = example(0, 60, 450)
    matrix.values[3, 444] = -1
    with pytest.raises(InputError, match='row "feature4", column "sample445"'):
        analysed(matrix, **FEW, **SHARDS)


@pytest.mark.parametrize("shards_from", [2000, 20_000], ids=["in shards", "in memory"])
def test_types_too_rare_for_a_random_survey_get_into_it_across_batches(shards_from):
    W, _ = cases.cell_types(genes=1500, common=3)
    shares = np.array([0.3, 0.3, 0.394, 0, 0.004, 0.002])
    parts = [cases.batch_of_cells(W, shares, 5000, seed) for seed in range(3)]
    types = np.concatenate([each for _, each in parts])
    values = sparse.hstack([each for each, _ in parts], "csc").astype(float)
    matrix = LabelledMatrix(values, numbered("g", 1500), numbered("c", len(types)))
    matrix.sample_columns["donor"] = list(np.repeat(list("abc"), 5000))
    keys = {"preset": "single-cell", "top_features": 300, "adjust": ["donor"], "ranks": "2:3"}
    answer = analysed(matrix, **keys, shards_from=shards_from, survey_samples=1500, resamples=5)
    result = answer._result
    assert np.bincount(types[result.data.surveyed(result.fitting)])[4:].min() >= 20  # not 6 and 3
    # The last type's 30 cells are at the limit of isolation, so it does not always get a group.
    assert best_f1(types, pd.factorize(answer.groups)[0])[shares > 0.002].min() > 0.9
    assert list(answer.tables["group_profiles"].rare[:4]) == [False, False, False, True]
    factors = answer._result.model.adjustment.factors
    low, high = np.quantile(factors, [0.005, 0.995])
    assert low > 0.2 and high < 5  # the true ones' deviation is 25%
