"""Rare kinds of sample in a matrix that is in memory."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, shared
from scipy import sparse

from benchmarks.scale import best_f1
from benchmarks.thinned import thinned
from sparsenmf.data.labelled import LabelledMatrix, numbered
from sparsenmf.data.prepared import prepare
from sparsenmf.runs import islands
from sparsenmf.settings.stages import Steps

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def islands_in(values):
    features, samples = values.shape
    matrix = LabelledMatrix(values, numbered("g", features), numbered("c", samples))
    return islands.with_islands(prepare(matrix, Steps(library_size=True)), seed=0).islands


def counts(rng, sizes):
    """Kinds that each raise their own twenty genes, at uneven depth."""
    means = np.ones((200, len(sizes)))
    for kind in range(len(sizes)):
        means[20 * kind : 20 * kind + 20, kind] = 6
    depths = rng.uniform(0.5, 2, sum(sizes))
    return rng.poisson(np.repeat(means, sizes, axis=1) * depths).astype(float)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_only_the_small_kind_is_an_island_and_empty_samples_are_none(rng, form):
    values = counts(rng, [500, 400, 80, 5, 20])
    values[:, :15] = 0
    assert islands_in(form(values)) == [list(range(985, 1005))]


@pytest.mark.parametrize("seed", range(3))
def test_noise_has_none(seed):
    assert islands_in(counts(np.random.default_rng(seed), [800])) == []


def test_copies_of_a_few_samples_are_not_parted(rng):
    assert islands_in(np.repeat(counts(rng, [1, 1, 1]), 200, axis=1)) == []


def test_samples_that_were_not_searched_join_their_island(rng, monkeypatch):
    monkeypatch.setattr(islands, "_MOST_SEARCHED", 1000)
    assert islands_in(counts(rng, [1000, 960, 40])) == [list(range(1960, 2000))]


def test_real_cells_thinned_to_one_in_a_hundred_get_a_component_and_a_group():
    shared("real/pbmc_zheng_sorted/matrix.h5ad")
    matrix, labels = thinned("pbmc_zheng_sorted", "CD34+")
    is_rare = (labels == "CD34+").to_numpy(int)
    keys = {"preset": "single-cell", "ranks": "3:4"}
    answer = analysed(matrix, **keys)
    assert answer.k == 5 and answer.summary["rare_components"] == ["C5"]
    assert best_f1(is_rare, pd.factorize(answer.groups)[0])[1] > 0.85
    assert answer.at(k=3).k == 3
    assert analysed(matrix, **keys, rare_kinds=False).k == 4
