import numpy as np
from scipy import stats

from sparsenmf.analysis.findings.markers import GroupContrast


def contrast_of(values, groups):
    members = 1.0 * (groups == np.unique(groups)[:, None])
    return GroupContrast.from_sums(
        values @ members.T, members, values.mean(axis=1), values.std(axis=1)
    )


def test_only_a_specific_feature_marks_a_group(rng):
    groups = np.repeat([0, 1, 2], [200, 200, 12])
    values = rng.poisson(1, (300, len(groups))).astype(float)
    values[0] = rng.poisson(np.where(groups == 0, 6, 1))
    values[1] = rng.poisson(np.where(groups == 0, 150, 100))  # abundant everywhere
    values[2] = np.arange(len(groups)) == len(groups) - 1  # of a single sample
    values[3] = rng.poisson(np.where(groups == 2, 3, 0.05))
    contrast = contrast_of(values, groups)
    assert np.argwhere(contrast.is_marker).tolist() == [[0, 0], [3, 2]]
    assert contrast.effect[1, 0] > contrast.effect[0, 0]
    assert contrast.priority[:, 0].argmax() == 0


def test_the_markers_pass_scipys_t_test(rng):
    groups = np.repeat([0, 1], [6, 8])
    values = rng.gamma(2, size=(400, 14)) + np.outer(rng.uniform(0, 9, 400), groups == 0)
    inside, outside = values[:, groups == 0], values[:, groups == 1]
    p = stats.ttest_ind(inside, outside, axis=1, alternative="greater").pvalue
    is_doubled = inside.mean(axis=1) >= 2 * outside.mean(axis=1)
    expected = is_doubled & (stats.false_discovery_control(p) < 0.01)
    assert 0 < expected.sum() < is_doubled.sum()
    assert (contrast_of(values, groups).is_marker[:, 0] == expected).all()
