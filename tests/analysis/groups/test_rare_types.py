"""Small, isolated communities among the positions."""

import numpy as np
import pytest
from helpers import analysed, shared, solved, stored

from benchmarks.quality import rare_f1
from benchmarks.real import real_sets
from sparsenmf import example
from sparsenmf.analysis.groups import positions
from sparsenmf.analysis.groups.partitions import Partitions
from sparsenmf.analysis.settings.design import ladder_fitting

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def clouds(rng, sizes):
    types = np.repeat(range(len(sizes)), sizes)
    return rng.normal(size=(len(types), 20)) + 10 * np.eye(20)[types]


def test_only_a_small_type_of_enough_samples_is_rare(rng):
    [members] = Partitions(clouds(rng, [500, 400, 80, 5, 20]), 0).rare_types()
    assert list(members) == list(range(985, 1005))


@pytest.mark.parametrize("seed", range(3))
def test_noise_has_none(seed):
    assert Partitions(clouds(np.random.default_rng(seed), [800]), 0).rare_types() == []


def test_real_cells_of_a_rare_type_get_a_group():
    shared("real/baron-donors")
    real = real_sets()["baron-donors"]
    matrix, truth = real.read()
    keys = real.keys | {"ranks": [8], "restarts": 1, "resamples": 5}
    answer = analysed(matrix, **keys)
    assert rare_f1(truth.label, answer.groups) > 0.9
    assert answer.tables["group_profiles"].rare.iloc[-1] and answer.k == 8


@pytest.mark.parametrize("name", ["pollen", "deng"])
def test_no_single_cell_wins_a_component(name):
    matrix = shared(f"real/{name}/matrix.h5ad")
    answer = solved(matrix, preset="single-cell", ranks=[12], restarts=2, resamples=5)
    assert (answer.H.max() < answer.H.sum() / 2).all()


@pytest.mark.parametrize(("survey_samples", "is_exact"), [(150, True), (5000, False)])
def test_no_sketch_blurs_the_rare_types_of_a_large_study(monkeypatch, survey_samples, is_exact):
    keys = {"preset": "single-cell", "survey_samples": survey_samples}
    store, _ = stored(example(0, 200, 300), **keys)
    fitting = ladder_fitting(0, survey_samples)
    exact = positions.ladder_run(store.data, fitting, 0).H
    monkeypatch.setattr(positions, "_SKETCHED_FROM", 0)
    assert np.array_equal(positions.ladder_run(store.data, fitting, 0).H, exact) == is_exact
