import pytest
from helpers import planted
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from sparsenmf import SparseNMF


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", ["snmf_r", "hals"])
def test_scikit_learns_checks(method):
    assert len(check_estimator(SparseNMF(method=method))) > 40


def test_a_pipeline_classifies_planted_groups():
    A, classes = planted()
    assert (
        cross_val_score(make_pipeline(SparseNMF(3), LogisticRegression()), A.T, classes, cv=3).min()
        > 0.9
    )


def test_beta_makes_the_scores_sparser():
    zeros = [(SparseNMF(3, beta=beta).fit_transform(planted()[0].T) == 0).mean() for beta in (0, 1)]
    assert zeros[1] > zeros[0] + 0.3
