"""`analyze` as a notebook calls it."""

import copy
import doctest
import sys

import anndata
import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from helpers import analysed, execute, shared
from scipy import sparse

import sparsenmf
from sparsenmf import InputError, analyze
from sparsenmf.analysis.components.rough import Fold
from sparsenmf.analysis.survey import store
from sparsenmf.data.planted import example

QUICK = {"ranks": [2, 3], "restarts": 3, "resamples": 5, "progress": False}


@pytest.fixture
def frame():
    matrix = example(0, features=60, samples=24)
    return pd.DataFrame(matrix.values, matrix.features, matrix.samples)


@pytest.fixture
def adata(frame):
    obs = pd.DataFrame({"kind": example(0, 60, 24).sample_columns["label"]}, frame.columns)
    return anndata.AnnData(sparse.csr_matrix(frame.T.to_numpy()), obs, frame[[]])


def test_every_kind_of_data_gives_one_answer_with_its_names(frame, adata, tmp_path):
    frame.to_csv(tmp_path / "m.csv")
    answer = analyze(tmp_path / "m.csv", **QUICK)
    assert isinstance(answer, sparsenmf.Answer)
    expected = answer.H
    assert list(expected.index) == list(frame.columns)
    for data in (frame, adata, sparsenmf.read_matrix(tmp_path / "m.csv"), frame.assign(about="x")):
        pd.testing.assert_frame_equal(analyze(data, **QUICK).H, expected, atol=1e-3)
    turned = analyze(frame.T, orientation="samples_in_rows", **QUICK)
    pd.testing.assert_frame_equal(turned.H, expected)
    np.testing.assert_array_equal(analyze(frame.to_numpy(), **QUICK).H, expected)


@pytest.mark.parametrize("steps", [{"negatives": "clip"}, {"negatives": "split"}, {"clip": [1, 9]}])
def test_the_data_is_left_alone(frame, steps):
    frame.iloc[0, :2] = [np.nan, -1]
    values = frame.to_numpy()
    columns = sparse.csc_array(values)
    named = example(0, 60, 24)
    named.values = values
    kept = values.copy()
    for data in (frame, values, columns, named, anndata.AnnData(columns.T)):
        analyze(data, missing="impute", **steps, **QUICK)
    for after in (frame, values, columns.toarray()):
        np.testing.assert_array_equal(after, kept)
    assert named.notes == example(0, 60, 24).notes


def test_pandas_objects_stand_for_files(frame, adata):
    kinds = adata.obs.kind
    for labels in (kinds, kinds[::-1], list(kinds), adata.obs.reset_index()):
        answer = analyze(frame, labels=labels, **QUICK)
        assert list(answer.tables["clusters"].label) == list(kinds)
    answer = analyze(frame, sample_sheet=adata.obs, batch=["kind"], reference=answer.W, **QUICK)
    assert "batch column kind" in answer.tables["components"]["flags"][0]
    assert answer.tables["reference_matches"].cosine.max() == pytest.approx(1)


def test_another_rank_comes_from_the_fits_already_made(frame, monkeypatch):
    answer = analyze(frame, **QUICK)
    expected = analyze(frame, k=2, **QUICK)
    beyond = answer.at(k=5)
    assert beyond.k == 5 and beyond.summary["reason"] == answer.summary["reason"]
    monkeypatch.setattr(store.Store, "_runner", None)
    pd.testing.assert_frame_equal(answer.at(k=2).W, expected.W)
    assert answer.k == 3


def test_annotate_matches_by_name(adata):
    answer = analyze(adata, min_df=24, **QUICK)
    other = adata[::-1].copy()
    answer.annotate(other)
    np.testing.assert_array_equal(other.obsm["H"], answer.H[::-1])
    assert list(other.obs.nmf_cluster) == list(answer.tables["clusters"].cluster[::-1])
    assert np.isfinite(other.varm["W"][:, 0]).sum() == len(answer.W) < adata.n_vars
    with pytest.raises(InputError, match="obs_names"):
        answer.annotate(anndata.AnnData(np.ones((2, 2))))


def test_it_shows_itself_and_leaves_matplotlib_alone(frame, tmp_path, capsys):
    before = copy.deepcopy(dict.copy(mpl.rcParams))
    answer = analyze(frame, **QUICK | {"progress": True})
    assert "Trying k = 3" in capsys.readouterr().err
    assert "We found 3 " in repr(answer)
    assert answer.tables["leading_features"].name[0] in repr(answer)
    assert answer.plot()._repr_png_().startswith(b"\x89PNG")
    answer.save(tmp_path / "a")
    assert dict.copy(mpl.rcParams) == before
    with pytest.raises(InputError, match="holds no answer"):
        answer.save(tmp_path)


def test_importing_it_leaves_matplotlib_alone():
    check = (
        "import matplotlib as m; a = dict.copy(m.rcParams); import sparsenmf; sparsenmf.analyze; "
        "print(dict.copy(m.rcParams) == a)"
    )
    assert execute(sys.executable, "-c", check).endswith("True\n")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rank": 3}, "mean `ranks`"),
        ({"preset": "singlecell"}, "single-cell"),
        ({"threads": 0}, "threads"),
        ({"labels": "absent.csv"}, "no such file"),
        ({"labels": pd.Series({"nobody": "a"})}, "none of its names"),
        ({"method": "pgd", "options": {"s_h": 2}}, "s_h must be"),
    ],
)
def test_a_mistake_is_an_input_error(frame, keys, message):
    with pytest.raises(InputError, match=message):
        analyze(frame, **QUICK | keys)


def test_a_fault_of_ours_is_not_called_a_failed_run(frame, monkeypatch):
    monkeypatch.setattr(Fold, "fit", lambda *_: np.ones(2) + np.ones(3))
    with pytest.raises(ValueError, match="broadcast") as caught:
        analysed(frame, ranks=[2])
    assert not isinstance(caught.value, InputError)


@pytest.mark.parametrize("name", ["factorize", "consensus", "pareto_front"])
def test_the_array_functions_take_a_read_matrix_and_advise_on_anndata(name, adata):
    function = getattr(sparsenmf, name)
    matrix = example(0, 30, 12)
    assert repr(function(matrix, 2)) == repr(function(matrix.values, 2))
    with pytest.raises(InputError, match=r"sparsenmf\.analyze\(adata"):
        function(adata, 2)


@pytest.mark.parametrize("name", ["analyze", "assign", "factorize", "consensus", "SparseNMF"])
def test_the_docstrings_examples(name):
    public = getattr(sparsenmf, name)
    [test] = doctest.DocTestFinder(recurse=False).find(public)
    failed, tried = doctest.DocTestRunner().run(test)
    assert tried and not failed


def test_the_leukaemias_separate():
    gct, cls = (shared(f"formats/genepattern/all_aml_train.{suffix}") for suffix in ("gct", "cls"))
    summary = analyze(gct, labels=cls, preset="microarray", ranks="2:4", progress=False).summary
    assert summary["groups"] <= 3 and summary["group_agreement"]["purity"] >= 0.94
