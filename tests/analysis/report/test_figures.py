"""Each kind of data gets its own figure of the components."""

import numpy as np
import pytest
from helpers import analysed, shared
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness

from sparsenmf import InputError
from sparsenmf.analysis.report.tsne import tsne

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_spectra_are_curves():
    answer = analysed(shared("cases/spectra.csv"), ranks="2:4")
    assert answer.W.shape == (350, 3) and not answer.summary["cautions"]
    for axes, name in zip(answer.plot("components").axes, answer.W, strict=True):
        np.testing.assert_allclose(
            axes.lines[0].get_xydata().T, [answer.W.index.astype(float), answer.W[name]]
        )


def test_a_stack_of_images_gives_basis_images(tmp_path, rng):
    parts = np.zeros((2, 4, 6))
    parts[0, :2] = parts[1, :, 4:] = 1
    np.save(tmp_path / "images.npy", np.tensordot(rng.random((30, 2)), parts, 1))
    answer = analysed(tmp_path / "images.npy", ranks=[2])
    assert answer.summary["kind"] == "images" and answer.plot("components").axes[0].images
    with pytest.raises(InputError, match="has 25 pixels"):
        analysed(tmp_path / "images.npy", ranks=[2], image_shape=[5, 5])


def test_the_map_keeps_neighbours_as_well_as_scikit_learns():
    points = load_digits().data[:400] / 16
    start = PCA(2).fit_transform(points)
    theirs = TSNE(init="pca", random_state=0).fit_transform(points)
    assert trustworthiness(points, tsne(points, start)) > trustworthiness(points, theirs) - 0.005
    assert np.isfinite(tsne(points[:2].repeat(100, axis=0), start[:2].repeat(100, axis=0))).all()
