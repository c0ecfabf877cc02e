"""The shares of known parts in mixed samples."""

import numpy as np
import pandas as pd
import pytest
from helpers import shared, solved
from scipy import optimize

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def share_error(answer, truth):
    shares = answer.H.div(answer.H.sum(axis=1), axis=0).to_numpy()
    errors = ((shares[:, :, None] - truth[:, None, :]) ** 2).mean(axis=0)
    return np.sqrt(errors[optimize.linear_sum_assignment(errors)].mean())


def test_real_mixtures():
    path = shared("real/gse19830_mixtures/matrix.tsv.gz")
    truth = pd.read_csv(path.with_name("samples.tsv"), sep="\t", index_col=0).filter(like="true_")
    answer = solved(path, preset="mixtures", ranks="2:5")
    assert answer.k == 3 and share_error(answer, truth.loc[answer.H.index].to_numpy()) <= 0.05


@pytest.mark.parametrize("k", [2, 4])
def test_planted_mixtures(rng, k):
    truth = np.vstack([np.eye(k), np.eye(k), rng.dirichlet(np.ones(k), 40)])
    W = rng.lognormal(0, 1.5, (600, k))
    values = (W / W.sum(axis=0)) @ truth.T * rng.lognormal(0, 0.3, len(truth))
    answer = solved(
        1e5 * values * rng.lognormal(0, 0.1, values.shape), preset="mixtures", ranks="2:6"
    )
    assert answer.k == k and share_error(answer, truth) <= 0.05
