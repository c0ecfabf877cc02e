import numpy as np
import pytest
from helpers import analysed, planted, shared
from scipy import sparse

from sparsenmf import read_matrix
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.stages import Steps
from sparsenmf.analysis.steps.preparation import Preparation, fitted_part
from sparsenmf.analysis.steps.prepared import prepare
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.data.matrices import dense

COUNTS = np.array([[1.0, 0, 3, 0], [2, 2, 2, 0], [0, 0, 9, 0], [0, 0, 0, 0]])
IDF = np.log(4 / np.array([[2], [3], [1], [1]]))


def unit_columns(X):
    return X / np.maximum(np.linalg.norm(X, axis=0), 1e-300)


@pytest.fixture(params=[np.array, sparse.csc_array])
def prepared(request):
    def apply(values, features="abcd", **steps):
        values = request.param(np.array(values, float))
        matrix = LabelledMatrix(
            values,
            list(features[: values.shape[0]]),
            list("wxyz"[: values.shape[1]]),
            source="m.csv",
        )
        preparation, done = Preparation.learn(Steps(**steps), matrix)
        assert done.matrix.notes and not matrix.notes, "every step is a line in the report"
        fitted = dense(fitted_part(done.matrix.values, done.feature_scale))
        last = preparation.apply(matrix.with_samples(np.array([len(matrix.samples) - 2])))
        alone = dense(fitted_part(last.matrix.values, last.feature_scale))
        np.testing.assert_allclose(alone[:, 0], fitted[:, len(matrix.samples) - 2])
        return fitted, done.matrix.features

    return apply


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ({"clip": [1, 3]}, COUNTS.clip(1, 3) * [1, 1, 1, 0]),
        ({"log": True}, np.log2(1 + COUNTS)),
        ({"min_df": 2}, COUNTS[:2]),
        ({"variation": {"fold": 2, "difference": 4}}, COUNTS[2:3]),
        ({"library_size": True}, COUNTS * 3 / [3, 2, 14, 1]),
        ({"tfidf": "plain"}, unit_columns(COUNTS * IDF)),
        ({"tfidf": "log"}, unit_columns((COUNTS > 0) * (1 + np.log(COUNTS.clip(1))) * IDF)),
        ({"top_features": 2}, COUNTS[[0, 2]]),
        ({"unit_variance": True}, COUNTS[:3] / COUNTS[:3].std(axis=1, ddof=1)[:, None]),
    ],
)
def test_steps(prepared, steps, expected):
    np.testing.assert_allclose(prepared(COUNTS, **steps)[0], expected)


@pytest.mark.parametrize(
    ("value", "policy", "expected", "features"),
    [
        (-3, {"negatives": "clip"}, [[1, 2], [4, 0]], ["a", "b"]),
        (
            -3,
            {"negatives": "split"},
            [[1, 2], [4, 0], [0, 0], [0, 3]],
            ["a (up)", "b (up)", "a (down)", "b (down)"],
        ),
        (np.nan, {"missing": "drop"}, [[1, 2]], ["a"]),
        (np.nan, {"missing": "impute"}, [[1, 2], [4, 4]], ["a", "b"]),
        (np.nan, {"missing": "zero"}, [[1, 2], [4, 0]], ["a", "b"]),
    ],
)
def test_faults_are_refused_until_a_key_handles_them(prepared, value, policy, expected, features):
    [(key, choice)] = policy.items()
    with pytest.raises(ValueError, match=f'(?s)m.csv.*row "b", column "x".*`{key}: {choice}`'):
        prepared([[1, 2], [4, value]])
    values, names = prepared([[1, 2], [4, value]], **policy)
    assert (values.tolist(), names) == (expected, features)


def test_duplicates(prepared):
    values, names = [[1], [2], [4]], ["a", "a.1", "a"]
    with pytest.raises(ValueError, match=r'(?s)"a", features 1 and 3.*`duplicates: sum`'):
        prepared(values, names)
    assert prepared(values, names, duplicates="sum")[0].tolist() == [[5], [2]]
    assert prepared(values, names, duplicates="rename")[1] == ["a", "a.1", "a.2"]


def test_overdispersion_ignores_the_mean_and_the_depth(rng):
    rates = rng.lognormal(0, 1, (600, 1)).clip(0.5, 5) * rng.lognormal(0, 0.4, 500)
    rates[:30] *= rng.gamma(1, size=(30, 500))
    matrix = LabelledMatrix(
        sparse.csc_array(1.0 * rng.poisson(rates)), [*map(str, range(600))], [*map(str, range(500))]
    )
    steps = Steps(top_features=30, top_by="overdispersion")
    scale = Preparation.learn(steps, matrix)[1].feature_scale
    assert scale[:30].sum() >= 27


def test_the_microarray_preset_keeps_the_known_genes():
    matrix = read_matrix(shared("formats/genepattern/all_aml_train.gct"))
    data = prepare(matrix, Settings.from_entry({"preset": "microarray"}).steps)
    assert data.unscaled.shape == (3287, 38)


def test_features_are_chosen_by_name_pattern_or_file(tmp_path):
    names = ["MT-CO1", "MT-ND1", "RPL3", "RPS6", "RPLP0", "A[C>A]A", *(f"g{n}" for n in range(114))]
    ids = [f"id{n}" for n in range(120)]
    matrix = LabelledMatrix(planted()[0], ids, list(map(str, range(40))), {"symbol": names})
    (tmp_path / "keep.txt").write_text("MT-*\nRP*\nA[C>A]A\ng1?\nid119\n")
    keys = {"include_features": tmp_path / "keep.txt"}
    keys["exclude_features"] = ["MT-*", "RP[LS][0-9]*", "absent"]
    answer = analysed(matrix, ranks=[2], **keys)
    assert list(answer.W.index) == ["id4", "id5", *ids[16:26], "id119"]
    assert any('Nothing matches "absent"' in note for note in answer.summary["notes"])
