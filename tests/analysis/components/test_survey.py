"""The survey that a user may ask for, and that its shortcuts change nothing that matters."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import best_cosines, planted
from sklearn.decomposition import NMF

from benchmarks import cases
from sparsenmf import analyze
from sparsenmf.analysis.components.rough import RACE, RoughFitter
from sparsenmf.experiments.design import Fitting
from sparsenmf.solvers.matrix import Matrix

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
VALUES = cases.groups(4, counts=True, noise=0.5, seed=0).values
ROUGH = Fitting("hals", tol=1e-5)


def runs_by_rank(**keys):
    answer = analyze(VALUES, method="hals", progress=False, **keys)
    return answer, answer.tables["rank_survey"].set_index("k")[["restarts", "resamples"]]


def test_by_default_no_rank_is_surveyed(caplog):
    with caplog.at_level(logging.INFO, "sparsenmf"):
        answer, runs = runs_by_rank()
    assert (answer.k, answer.summary["rank_evidence"]) == (4, "clear")
    assert not runs.to_numpy().any() and caplog.text.count("fitted ") == 1 + 10  # the ladders
    assert list(answer.tables["clusters_by_rank"]) == ["sample", "k4"]
    assert answer.tables["consensus"].shape == (120, 120)


@pytest.mark.parametrize("keys", [{"restarts": 3}, {"resamples": 6}, {"ranks": "2:8"}], ids=str)
def test_a_survey_measures_every_rank_and_changes_no_component(keys):
    usual, _ = runs_by_rank()
    surveyed, _ = runs_by_rank(**keys)
    pd.testing.assert_frame_equal(surveyed.W, usual.W, check_exact=True)
    survey = surveyed.tables["rank_survey"].set_index("k")
    assert list(survey.index) == list(range(2, 9)) and survey.notna().all(axis=None)
    for errors in (survey.held_out_error, survey.svd_error):
        assert errors[4] < 0.7 * errors[3] and errors[4] < 1.01 * errors.min()
    assert surveyed.at(k=10).tables["rank_survey"].set_index("k").cophenetic[10] > 0


def test_one_restart_has_no_consensus():
    assert runs_by_rank(ranks="2:4", restarts=1)[0].tables["rank_survey"].cophenetic.isna().all()


def test_the_runs_that_a_user_asks_for_are_all_made(caplog):
    with caplog.at_level(logging.INFO, "sparsenmf"):
        _, runs = runs_by_rank(ranks="2:6", restarts=4, resamples=12)
    assert runs.to_numpy().tolist() == [[4, 12]] * 5
    ladders = 1 + 12
    assert caplog.text.count("fitted ") == 5 * (4 + 12) + 12 + ladders


def test_threads_change_no_bit():
    one, _ = runs_by_rank(threads=1)
    three, _ = runs_by_rank(threads=3)
    for name, table in one.tables.items():
        pd.testing.assert_frame_equal(table, three.tables[name], check_exact=True)


def test_a_log_gets_a_line_for_each_stage_and_no_bar(capsys):
    analyze(VALUES, method="hals", ranks="3:4")
    said = capsys.readouterr().err
    lines = said.splitlines()
    assert lines.index("Trying up to k = 30") < lines.index("Finding the groups")
    assert len(lines) == len(set(lines)) and "\r" not in said


@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
def test_a_fit_through_the_sketch_is_scikit_learns(scale):
    fit, run = RoughFitter(lambda: Matrix.from_values(VALUES * scale)).fit(ROUGH, 4, RACE, 0)
    peer = NMF(4, init="nndsvda", tol=1e-6, max_iter=20_000, random_state=0)
    W = peer.fit_transform(VALUES)
    error = np.linalg.norm(VALUES - fit.W @ fit.H / scale)
    assert run.converged and error == pytest.approx(peer.reconstruction_err_, rel=1e-3)
    assert best_cosines(W, fit.W).min() > 0.99


def test_a_matrix_without_noise_is_fitted_beyond_single_precision(rng):
    A = np.kron(np.eye(3), np.outer(rng.random(30), rng.random(10)))
    fit, _ = RoughFitter(lambda: Matrix.from_values(A)).fit(replace(ROUGH, tol=1e-9), 3, RACE, 0)
    assert np.linalg.norm(A - fit.W @ fit.H) < 1e-7 * np.linalg.norm(A)


def test_a_sparse_method_keeps_its_penalty_after_the_sketch():
    A = Matrix.from_values(planted()[0])
    plain, sparser = (
        RoughFitter(lambda: A).fit(fitting, 3, RACE, 0)[0]
        for fitting in (ROUGH, Fitting("snmf_r", {"beta": 1.0}, tol=1e-5))
    )
    assert (sparser.H == 0).mean() > (plain.H == 0).mean() + 0.1
