"""The data must suit the preset."""

import pandas as pd
import pytest
from helpers import analysed, shared, stored

from benchmarks.real import real_sets
from sparsenmf import InputError
from sparsenmf.analysis.findings.result import kind_of
from sparsenmf.analysis.read import inputs
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.steps.suitability import check_orientation, check_values

QUICK = {"ranks": [3], "restarts": 2, "resamples": 5}
GENES = [f"g{number}" for number in range(30)]
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize(
    ("name", "preset", "message", "override"),
    [
        ("logged.csv", "bulk", "logged twice", {"expect": None}),
        (
            "logged.csv",
            "microarray",
            "logged twice",
            {"expect": None, "clip": None, "variation": None},
        ),
        ("logged.csv", "single-cell", "`log_base`", {"log_base": 2}),
        ("logged.csv", "mixtures", "parts do not add up", {"expect": None}),
        ("transposed.csv", "bulk", "`orientation", {"orientation": "samples_in_rows"}),
        ("fractions.csv", "signatures", "shares", {"expect": None, "resampling": "subsample"}),
    ],
)
def test_refusals_and_their_keys(name, preset, message, override):
    path = shared(f"cases/{name}")
    with pytest.raises(InputError, match=message):
        analysed(path, preset=preset)
    assert analysed(path, preset=preset, **QUICK | override).H.shape == (24, 3)


@pytest.mark.parametrize("name", ["log.h5ad", "scaled.h5ad"])
def test_the_counts_layer_is_used(name):
    path = shared(f"cases/{name}")
    answer = analysed(path, preset="single-cell", **QUICK)
    assert any('"counts" was read' in note for note in answer.summary["notes"])
    assert answer.H.equals(analysed(path, preset="single-cell", layer="counts", **QUICK).H)


@pytest.mark.parametrize("preset", ["text", "signatures"])
def test_weighted_values_are_no_counts(rng, preset):
    with pytest.raises(InputError, match="not whole numbers"):
        stored(100 * rng.random((30, 12)), preset=preset)


@pytest.mark.parametrize(
    ("ids", "corner", "keys", "kind"),
    [
        (GENES, "gene", {"absent": "zero"}, "genes"),
        (GENES, "gene", {"preset": "single-cell", "tfidf": "log", "log": False}, "genes"),
        (GENES, "term", {"preset": "text", "tfidf": None}, "topics"),
        (range(12, 42), "ID_REF", {}, "genes"),
        (range(1, 31), "", {}, "genes"),
        (range(400, 430), "nm", {}, "spectra"),
        (range(400, 430), "nm", {"preset": "microarray", "variation": None}, "genes"),
        (GENES, "gene", {"kind": "spectra"}, "spectra"),
    ],
)
def test_the_kind_of_data_is_the_declared_one(rng, ids, corner, keys, kind):
    frame = pd.DataFrame(90 * rng.poisson(2, (30, 12)), pd.Index(list(map(str, ids)), name=corner))
    assert kind_of(stored(frame, **keys)[0].data, None) == kind


def test_barcodes_on_the_wrong_axis(rng):
    barcodes = ["".join(rng.choice([*"ACGT"], 16)) + "-1" for _ in range(20)]
    with pytest.raises(InputError, match="named like cells"):
        analysed(pd.DataFrame(rng.poisson(3, (20, 9)), barcodes))


@pytest.mark.long
def test_no_real_set_is_refused_or_warned_about():
    shared("real")
    keys = {name: each.keys for name, each in real_sets().items() if each.values != "ratios"}
    keys["gse19830_mixtures"] = {"preset": "mixtures"}
    for folder in shared("real").glob("[ps][cy][an]*"):
        keys[folder.name] = {"preset": "signatures"}
    assert len(keys) == 61
    for name, entry in keys.items():
        settings = Settings.from_entry(entry)
        matrix = inputs.read(next(shared(f"real/{name}").glob("matrix.*")), settings.reading)
        check_orientation(matrix, settings.reading)
        assert not check_values(matrix, settings.reading, settings.steps), name


def test_a_column_named_like_the_depth():
    files = {"sample_sheet": shared("cases/sheet_libsize.csv")}
    links = analysed(shared("cases/counts.csv"), **QUICK | files).tables["associations"]
    assert links.column.nunique() == 2
