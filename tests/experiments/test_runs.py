"""A cell's name, and its file."""

from dataclasses import replace

import pytest
from helpers import planted
from hypothesis import given
from hypothesis import strategies as st

from sparsenmf import factorize
from sparsenmf.data import storage
from sparsenmf.experiments.design import Experiment, Fitting, options_in, setting_name
from sparsenmf.experiments.fitting import Runner
from sparsenmf.experiments.runs import Runs, load_runs, save_runs

WEIGHTS = st.floats(min_value=0, allow_infinity=False) | st.just("max")


@given(st.dictionaries(st.sampled_from(["alpha", "beta", "eta", "s_h", "s_w"]), WEIGHTS))
def test_a_settings_name_gives_its_options_back_in_their_order(options):
    name = setting_name(options)
    assert list(options_in(name).items()) == list(options.items())
    assert name and not set(name) & set(",/ ")


def test_a_file_gives_back_its_experiments_and_their_runs_also_those_that_failed(tmp_path):
    A, _ = planted()
    good = Experiment(Fitting("snmf_r", {"beta": 0.1}), 3, 3, "restarts")
    bad = replace(good, fitting=Fitting("pgd", {"s_h": 2.0}))
    runner = Runner(A)
    made = [Runs(each, [runner.run(each, number) for number in range(3)]) for each in (good, bad)]
    save_runs(tmp_path / "k3.npz", made)
    loaded = load_runs([tmp_path / "k3.npz"])
    assert [runs.experiment for runs in loaded] == [good, bad]
    for before, after in zip(made[0].all, loaded[0].all, strict=True):
        assert storage.digest(vars(before)) == storage.digest(vars(after))
    assert loaded[1].failure.startswith("3 of 3 runs failed") and not loaded[1].done
    [first] = loaded[0].first(1).done
    assert pytest.approx(factorize(A, 3, beta=0.1, tol=1e-7, max_iter=2000).W) == first.Wt.T
