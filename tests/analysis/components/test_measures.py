"""The two measures of the rule, against their definitions written out on the samples."""

import numpy as np
import pytest
from scipy import sparse

from benchmarks import cases
from sparsenmf.analysis.components.choice import held_out_errors
from sparsenmf.analysis.components.overfit import agreement, nearest_larger
from sparsenmf.analysis.components.rough import held_out


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_the_held_out_error_is_owen_and_perrys(form):
    A = cases.groups(4, counts=True, noise=0.2, seed=0).values
    rows, columns = held_out(len(A), 0, 2, axis=0), held_out(A.shape[1], 0, 2, axis=1)
    U, S, Vt = np.linalg.svd(A[~rows][:, ~columns], full_matrices=False)
    expected = []
    for k in range(1, 5):
        inverse = Vt[:k].T / S[:k] @ U[:, :k].T
        predicted = A[rows][:, ~columns] @ inverse @ A[~rows][:, columns]
        expected.append(((A[rows][:, columns] - predicted) ** 2).sum())
    found = held_out_errors(form(A), 4, are_counts=False, seed=0, threads=1)[2]
    np.testing.assert_allclose(found, np.divide(expected, expected[0]), rtol=1e-4)


def contrast(own, nearest):
    return own - np.polyval(np.polyfit(own + nearest, own, 1), own + nearest)


def test_the_agreement_is_that_of_the_samples_shares(rng):
    shares = rng.dirichlet([3, 1.5, 0.8, 0.4, 0.2], 200).T
    of_parts = shares + rng.normal(0, 0.05, (1, 2, 5, 200))
    is_unseen = (np.arange(200) % 2 == np.arange(2)[:, None])[None]
    sets = np.array([[1.0, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 1]])
    ours = sets @ shares
    theirs = sets @ np.where(is_unseen[0, 0], of_parts[0, 0], of_parts[0, 1])
    expected = []
    for q in range(4):
        in_share = in_contrast = np.corrcoef(ours[q], theirs[q])[0, 1]
        if larger := [p for p in range(4) if ours[p].var() > ours[q].var()]:
            near = max(larger, key=np.corrcoef(ours)[q].__getitem__)
            contrasts = contrast(ours[q], ours[near]), contrast(theirs[q], theirs[near])
            in_contrast = np.corrcoef(*contrasts)[0, 1]
        expected.append((in_share + in_contrast) / 2)
    shuffled = of_parts[:, :, ::-1]  # the parts number their components in their own way
    np.testing.assert_allclose(agreement(ours, shuffled, is_unseen), expected)


def test_of_two_near_copies_the_lesser_does_not_agree(rng):
    is_member = np.arange(400) < 100

    def divided():
        part = rng.beta(8, 4, 400)
        return np.array([~is_member, is_member * part, is_member * (1 - part)])

    is_unseen = (np.arange(400) % 2 == np.arange(2)[:, None])[None]
    shares, of_parts = divided(), np.array([[divided(), divided()]])
    found = agreement(shares, of_parts, is_unseen)
    assert found[0] > 0.99 and found[2] < 0.6 and nearest_larger(shares)[2] == 1
    merged = np.array([shares[0], shares[1] + shares[2]])
    assert agreement(merged, of_parts, is_unseen).min() > 0.99
