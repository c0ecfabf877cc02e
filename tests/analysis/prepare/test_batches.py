"""`adjust`, and the flags of `batch`."""

import numpy as np
import pandas as pd
import pytest
from helpers import FEW_FITS, analysed, markers_of, shared, solved
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import roc_auc_score

from benchmarks.real import real_sets
from sparsenmf import InputError
from sparsenmf.analysis.model.projection import project
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.prepare import batch_correction
from sparsenmf.data.labelled import LabelledMatrix, numbered
from sparsenmf.data.planted import programs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
ADJUSTED = {"ranks": "2:5", "adjust": ["plate"], "resamples": 5, "restarts": 3}


def plates(make_ups, form=np.asarray):
    """Counts, and each sample's kind. A plate is given by its number of samples of each kind."""
    rng = np.random.default_rng(0)
    W = programs(400, 3, rng)
    factors = rng.lognormal(0, 0.7, (400, len(make_ups)))
    kinds = np.concatenate([np.repeat(range(3), sizes) for sizes in make_ups])
    plate = np.repeat(range(len(make_ups)), [sum(sizes) for sizes in make_ups])
    counts = form(1.0 * rng.poisson(3000 * W[:, kinds] * factors[:, plate]))
    columns = {"plate": [f"p{code}" for code in plate]}
    return LabelledMatrix(counts, numbered("g", 400), numbered("s", len(kinds)), {}, columns), kinds


@pytest.mark.parametrize(
    ("preset", "form"), [("single-cell", sparse.csc_array), ("bulk", np.asarray)]
)
def test_batches_of_unlike_make_up_are_adjusted_and_a_new_one_is_projected(preset, form, tmp_path):
    matrix, kinds = plates([(20, 40, 40), (60, 20, 0), (5, 25, 10)], form)
    known = np.array(matrix.sample_columns["plate"]) != "p2"
    answer = analysed(matrix.with_samples(known), preset=preset, **ADJUSTED)
    assert ari(answer.groups, kinds[known]) > 0.95
    assert sparse.issparse(answer._result.data.values) == sparse.issparse(matrix.values)
    answer._result.model.save(tmp_path / "model.npz")
    model = Model.load(tmp_path / "model.npz")
    scored = project(model, matrix)
    np.testing.assert_allclose(scored.H[:, known].T, answer.H, atol=1e-6 * scored.H.max())
    assert ari(scored.groups[0], kinds) > 0.95
    assert any('"p2" is new' in note for note in scored.notes)
    shares = scored.H / scored.H.sum(axis=0)
    new, old = (shares[:, (kinds == 1) & side].mean(axis=1) for side in (~known, known))
    assert np.abs(new - old).max() < 0.1


def in_batches(types, batches, effect, seed, depth=100_000):
    """Deep counts with some biological noise, and a random factor for each gene and batch."""
    rng = np.random.default_rng(seed)
    means = depth * programs(400, max(types) + 1, rng)[:, types]
    means *= rng.lognormal(0, effect, (400, max(batches) + 1))[:, batches]
    counts = 1.0 * rng.poisson(means * rng.lognormal(0, 0.15, means.shape))
    columns = {"plate": [f"p{code}" for code in batches]}
    return LabelledMatrix(counts, numbered("g", 400), numbered("s", len(types)), {}, columns)


@pytest.mark.parametrize("effect", [0, 0.4])
@pytest.mark.parametrize("preset", ["single-cell", "bulk", "logged"])
def test_types_that_only_one_batch_has_stay_apart(preset, effect):
    types = np.repeat([0, 1, 2, 0, 1, 3], 30)
    matrix = in_batches(types, np.repeat([0, 1], 90), effect, seed=1, depth=4000)
    if preset == "logged":
        matrix.values = np.log2(1 + matrix.values) - 3
    assert ari(analysed(matrix, preset=preset, **ADJUSTED).groups, types) == 1


@pytest.mark.parametrize("seed", range(3))
def test_plates_of_like_samples_leave_no_groups(seed):
    matrix = in_batches([0] * 40, np.repeat(range(10), 4), 0.5, seed)
    assert analysed(matrix, preset="bulk", **ADJUSTED).groups.nunique() == 1


def test_classes_that_are_the_batches_are_not_erased_in_silence():
    classes = np.repeat(range(3), [10, 20, 30])
    answer = analysed(in_batches(classes, classes, 0, seed=0), preset="bulk", **ADJUSTED)
    [finding] = (each for each in answer.summary["headline"] if each["about"] == "batches")
    assert "just those batches" in finding["reason"] and finding["evidence"] == "weak"


@pytest.mark.parametrize("seed", range(3))
def test_noise_in_many_batches_gets_no_warning(seed):
    matrix = in_batches([0] * 100, np.repeat(range(10), 10), 0, seed)
    summary = analysed(matrix, preset="bulk", **ADJUSTED).summary
    assert not summary["warnings"]
    assert [each["evidence"] for each in summary["headline"]] == ["none", "clear", "clear"]


def test_a_batch_is_compared_with_a_reference_of_bounded_size(rng, monkeypatch):
    sizes = []
    pairs = batch_correction._pairs
    monkeypatch.setattr(batch_correction, "_MOST_PROFILES", 8)
    monkeypatch.setattr(
        batch_correction, "_pairs", lambda *all: sizes.append(len(all[1].sizes)) or pairs(*all)
    )
    values = 1.0 * rng.poisson(20, (30, 400))
    scale = batch_correction.LogScale.measured(values, log=True)
    batch_correction.batch_factors(values, np.arange(400) // 10, scale, np.ones(30, bool), 1)
    assert len(sizes) == 39 and max(sizes) == 8


def test_batch_alone_flags_and_suggests_adjust():
    matrix, _ = plates([(20, 20, 20), (20, 20, 20)])
    answer = analysed(matrix, preset="bulk", batch=["plate"], ranks="2:6")
    assert answer.tables["group_profiles"]["flags"].str.contains("one batch").all()
    assert any("`adjust: [plate]`" in warning for warning in answer.summary["warnings"])
    assert not answer.tables["components_by_batch"].recurs.all()
    adjusted = analysed(matrix, preset="bulk", **ADJUSTED)
    assert not adjusted.summary["warnings"] and adjusted.tables["components_by_batch"].recurs.all()
    assert list(adjusted.tables["groups_by_batch"].samples) == [20] * 6


@pytest.mark.parametrize("key", ["adjust", "batch"])
def test_a_batch_that_is_a_group_is_said_to_be(key):
    matrix, _ = plates([(40, 0, 0), (0, 40, 0)])
    answer = analysed(matrix, preset="single-cell", ranks="2:4", **{key: ["plate"]})
    assert any("cannot be told" in warning for warning in answer.summary["warnings"])


@pytest.mark.parametrize(
    ("plate", "message"), [("", "has no value"), ("own", "has 1 of the samples")]
)
def test_batches_that_cannot_be_adjusted_are_refused(plate, message):
    matrix, _ = plates([(5, 5, 5), (5, 5, 5)])
    matrix.sample_columns["plate"][0] = plate
    with pytest.raises(InputError, match=message):
        analysed(matrix, **ADJUSTED)


@pytest.mark.parametrize(("batch", "absent"), [(0, 0), (1, 1), (0, 2)])
def test_real_cell_lines_survive_a_missing_one_and_unequal_shares(rng, batch, absent):
    shared("real/lines3_protocols")
    matrix, truth = real_sets()["lines3_protocols"].read()
    line = pd.factorize(truth.label, sort=True)[0]
    shares = np.ones((2, 3))
    shares[batch] = np.roll([0, 1, 0.35], absent)
    shares[1 - batch] = np.roll([1, 0.4, 1], absent)
    kept = rng.random(len(line)) < shares[pd.factorize(truth.batch, sort=True)[0], line]
    answer = real_sets()["lines3_protocols"].analyze(
        matrix.with_samples(kept), ranks=[3], **FEW_FITS
    )
    assert ari(answer.groups, line[kept]) >= 0.9


def test_unadjusted_the_interferon_components_together_tell_the_stimulated_cells():
    """The response can fall into several components, so it is their sum that is held to 0.95."""
    shared("real/kang_ifnb")
    matrix, truth = real_sets()["kang_ifnb"].read()
    found = solved(matrix, preset="single-cell", ranks=[8])
    markers = markers_of(found).query("rank <= 10")
    responding = markers.component[markers.name == "ISG15"]
    share = found.H[responding].sum(axis=1) / found.H.sum(axis=1)
    assert roc_auc_score(truth.condition == "STIM", share) >= 0.95
