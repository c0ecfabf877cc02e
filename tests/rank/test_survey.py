"""Where the survey spends its fits, and that its shortcuts change nothing that matters."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import best_cosines, planted, stored
from sklearn.decomposition import NMF

from benchmarks import cases
from sparsenmf import analyze
from sparsenmf.fits.rough import RACE, RoughFitter
from sparsenmf.rank.survey import survey_ranks
from sparsenmf.settings.config import checked_settings
from sparsenmf.settings.stages import Fitting
from sparsenmf.solvers.matrix import Matrix
from sparsenmf.solvers.parallel import same_bits_as_a_job

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
VALUES = cases.groups(4, counts=True, noise=0.5, seed=0).values
ROUGH = Fitting("hals", tol=1e-5)


def runs_by_rank(**keys):
    answer = analyze(VALUES, method="hals", progress=False, **keys)
    return answer, answer.tables["rank_survey"].set_index("k")[["restarts", "resamples"]]


def test_only_the_chosen_rank_gets_every_run():
    answer, runs = runs_by_rank()
    assert (answer.k, answer.summary["rank_evidence"]) == (4, "clear")
    assert list(runs.loc[4]) == [10, 20]
    assert runs.drop(4).to_numpy().tolist() == [[3, 5]] * 5  # and nothing above rank 8
    assert answer.at(k=6).tables["rank_survey"].set_index("k").resamples[6] == 20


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
    assert lines.index("Trying k = 3") < lines.index("Finding the groups")
    assert len(lines) == len(set(lines)) and "\r" not in said


@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
def test_a_fit_through_the_sketch_is_scikit_learns(scale):
    fit, run = RoughFitter(lambda: Matrix.of(VALUES * scale)).fit(ROUGH, 4, RACE, 0)
    peer = NMF(4, init="nndsvda", tol=1e-6, max_iter=20_000, random_state=0)
    W = peer.fit_transform(VALUES)
    error = np.linalg.norm(VALUES - fit.W @ fit.H / scale)
    assert run.converged and error == pytest.approx(peer.reconstruction_err_, rel=1e-3)
    assert best_cosines(W, fit.W).min() > 0.99


def test_a_matrix_without_noise_is_fitted_beyond_single_precision(rng):
    A = np.kron(np.eye(3), np.outer(rng.random(30), rng.random(10)))
    fit, _ = RoughFitter(lambda: Matrix.of(A)).fit(replace(ROUGH, tol=1e-9), 3, RACE, 0)
    assert np.linalg.norm(A - fit.W @ fit.H) < 1e-7 * np.linalg.norm(A)


def test_a_sparse_method_keeps_its_penalty_after_the_sketch():
    A = Matrix.of(planted()[0])
    plain, sparser = (
        RoughFitter(lambda: A).fit(fitting, 3, RACE, 0)[0]
        for fitting in (ROUGH, Fitting("snmf_r", {"beta": 1.0}, tol=1e-5))
    )
    assert (sparser.H == 0).mean() > (plain.H == 0).mean() + 0.1


@pytest.mark.parametrize(("k", "least"), [(7, 38), (10, 28)])
def test_a_planted_rank_between_the_coarse_ones_is_mostly_found(k, least):
    """Rounding decides a few of these 40 draws, so the test is of a rate.

    We find 40 and about 35. A search that looks only around its first choice finds 36 and 14.
    """
    settings = checked_settings({"method": "hals"})
    found = []
    for seed in range(40):
        store, _ = stored(cases.groups(k, counts=True, noise=0.5, seed=seed).values)
        with same_bits_as_a_job():
            found.append(survey_ranks(store, settings.fitting, settings.survey).recommendation.k)
    assert found.count(k) >= least, found
