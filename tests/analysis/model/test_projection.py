"""New samples, scored with a saved model."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, shared

import sparsenmf
from sparsenmf import InputError, read_matrix
from sparsenmf.analysis.model.projection import project
from sparsenmf.analysis.settings.dataset import PRESETS
from sparsenmf.data.planted import example

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
QUICK = {"ranks": [3], "restarts": 2, "resamples": 5}


@pytest.mark.parametrize("preset", [None, *PRESETS])
def test_a_samples_score_is_its_own(preset):
    matrix = example(0, 200, 30)
    matrix.values *= {"microarray": 20, "logged": 0.1}.get(preset, 1)
    model = analysed(matrix, preset=preset, **QUICK)._result.model
    matrix.values[:40, 0] = matrix.values[50:60, 1] = np.nan
    for missing in ("impute", "drop"):
        model = model.with_steps(missing=missing)
        together = project(model, matrix)
        for place in range(3):
            alone = project(model, matrix.with_samples(np.array([place])))
            np.testing.assert_allclose(
                alone.H, together.H[:, [place]], atol=1e-5 * together.H.max()
            )
            assert alone.groups[0, 0] == together.groups[0, place]


def test_a_word_that_is_not_used_counts_as_zero(tmp_path, rng):
    for number in range(30):
        words = [f"topic{'abc'[number % 3]}{letter}" for letter in "abcdefghijklmnop"]
        for folder in ("all", f"one{number}"):
            (tmp_path / folder).mkdir(exist_ok=True)
        text = " ".join([*rng.choice(words, 6), "common", "topicaa"])
        for folder in ("all", f"one{number}"):
            (tmp_path / folder / f"{number}.txt").write_text(text)
    answer = analysed(tmp_path / "all", method="hals", **QUICK)
    for number in range(5):
        alone = project(answer._result.model, read_matrix(tmp_path / f"one{number}")).H[:, 0]
        np.testing.assert_allclose(alone, answer.H.loc[f"{number}.txt"], atol=1e-6)


@pytest.fixture(scope="module")
def bulk(tmp_path_factory):
    path = tmp_path_factory.mktemp("bulk") / "model.npz"
    answer = analysed(shared("cases/base.csv"), preset="bulk", **QUICK)
    answer._result.model.save(path)
    return answer, path


def test_a_panel_is_not_scaled_to_the_whole_library(bulk):
    answer, model = bulk
    scored = sparsenmf.project(model, shared("cases/panel.csv"))
    assert scored.H.sum().sum() == pytest.approx(answer.H.sum().sum(), rel=0.1)


def test_new_data_on_another_scale(bulk):
    with pytest.raises(InputError, match="another scale"):
        sparsenmf.project(bulk[1], shared("cases/logged.csv"))
    assert len(sparsenmf.project(bulk[1], shared("cases/logged.csv"), expect=None).H) == 24


def test_new_data_in_other_units(bulk, tmp_path):
    (pd.read_csv(shared("cases/base.csv"), index_col=0) / 0.37).to_csv(tmp_path / "tpm.csv")
    with pytest.raises(InputError, match="not whole numbers"):
        sparsenmf.project(bulk[1], tmp_path / "tpm.csv")


def test_a_model_without_means_says_so(bulk):
    model = bulk[0]._result.model
    older = deepcopy(model).with_steps(missing="impute")
    del older.preparation.statistics["means"]
    matrix = read_matrix(shared("cases/base.csv"))
    matrix.values[0, 0] = np.nan
    with pytest.raises(InputError, match="without its features' means"):
        project(older, matrix)


def test_a_model_remembers_how_its_data_was_read(tmp_path):
    path = shared("cases/transposed.csv")
    answer = analysed(path, orientation="samples_in_rows", **QUICK)
    answer._result.model.save(tmp_path / "model.npz")
    scored = sparsenmf.project(tmp_path / "model.npz", path)
    np.testing.assert_allclose(scored.H, answer.H, atol=1e-6)
    assert "orientation: samples_in_rows" in scored.notes[0]
