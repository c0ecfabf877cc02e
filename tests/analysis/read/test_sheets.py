"""All that is known of the samples is joined to the right ones, or the run stops."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed

from sparsenmf import InputError, example, project
from sparsenmf.analysis.read.sample_sheet import annotations
from sparsenmf.analysis.settings.config import checked_settings
from sparsenmf.analysis.steps.cleaning import unique_ids
from sparsenmf.data.labelled import LabelledMatrix

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
BARCODES = [f"TCGA-ZZ-{number:04}-01A-11R" for number in range(6)]
CLASSES = list("ABCABC")
SURVIVAL = {"time": ["days_to_death", "days_to_follow_up"], "event": "status"}


def joined(samples, own=None, **keys):
    names = list(map(str, samples))
    data = LabelledMatrix(np.ones((1, len(names))), ["g"], names, {}, own or {}, source="m.h5ad")
    found = annotations(data, checked_settings(keys).sheets)
    return found["sample_columns"], str(found["notes"])


@pytest.mark.parametrize("samples", [range(1, 7), range(6), [9, 2, 4, 30, 1, 5], BARCODES])
@pytest.mark.parametrize("classes", [CLASSES, [2, 1, 3, 3, 1, 2]])
def test_values_without_names_go_by_position(tmp_path, samples, classes):
    series = pd.Series(classes, name="label")
    series.to_csv(tmp_path / "numbered.csv")
    frame = series.to_frame().assign(batch=[1, 1, 1, 2, 2, 2])
    for labels in (classes, np.array(classes), series, frame, tmp_path / "numbered.csv"):
        columns, notes = joined(samples, labels=labels)
        assert columns["label"] == list(map(str, classes)) and "by position" in notes


def test_shuffled_numbers_are_names_only_where_that_is_said():
    samples = [3, 1, 0, 2, 5, 4]
    assert joined(samples, labels=CLASSES)[0]["label"] == CLASSES
    with pytest.raises(InputError, match="those numbers in another order"):
        joined(samples, labels=pd.Series(CLASSES))
    named = pd.Series(CLASSES).rename_axis("sample")
    assert joined(samples, labels=named)[0]["label"] == list("ABACCB")


def test_too_few_values_or_other_names_do_not_go_by_position():
    with pytest.raises(InputError, match="5 labels for 6 samples"):
        joined(range(6), labels=CLASSES[:5])
    with pytest.raises(InputError, match="none of its names"):
        joined(BARCODES, sample_sheet=pd.DataFrame({"id": list("uvwxyz"), "arm": CLASSES}))


def test_two_sources_fill_each_others_gaps_in_one_spelling():
    own = {"batch": ["1.0", "1.0", "2.0", "", "2.0", "1.0"]}
    sheet = pd.DataFrame({"batch": ["1", "2", "2", None]}, index=list("acde"))
    assert joined("abcdef", own, sample_sheet=sheet)[0] == {"batch": list("112221")}


def test_two_sources_that_disagree_stop_the_run():
    sheet = pd.DataFrame({"batch": list("111222")}, index=list("abcdef"))
    labels = sheet.assign(batch=CLASSES, label=CLASSES)
    with pytest.raises(InputError, match=r'"batch" is in both `sample_sheet` and `labels`.*"a"'):
        joined("abcdef", sample_sheet=sheet, labels=labels)
    with pytest.raises(InputError, match=r"in both m\.h5ad and `sample_sheet`"):
        joined("abcdef", {"batch": CLASSES}, sample_sheet=sheet)


def test_a_bare_list_is_not_the_matrixs_own_labels():
    columns, _ = joined("abcdef", {"label": list("xxxyyy")}, labels=CLASSES)
    assert columns == {"label": CLASSES, "label (own)": list("xxxyyy")}


@pytest.fixture
def patients():
    return pd.DataFrame(
        {
            "project": "TCGA",
            "case": [name[:12] for name in BARCODES],
            "status": ["Dead", "Alive"] * 3,
            "days_to_death": ["5", "'--", "7", "'--", "9", "'--"],
            "days_to_follow_up": ["'--", "6", "'--", "8", "'--", "10"],
        }
    )


@pytest.mark.parametrize("spelt", [str, lambda name: name.replace("-", "."), lambda n: n[:12]])
def test_a_patients_rows_match_a_barcode(tmp_path, patients, spelt):
    rows = pd.concat([patients.assign(drug="x"), patients.assign(drug="y", days_to_death="'--")])
    rows[::-1].to_csv(tmp_path / "gdc.tsv", sep="\t", index=False)
    keys = {"sample_sheet": tmp_path / "gdc.tsv", "survival": SURVIVAL}
    columns, notes = joined(map(spelt, BARCODES), **keys)
    assert columns["days_to_death"] == list(patients.days_to_death) and "drug" not in columns
    assert 'We left out "drug"' in notes and "3 events and 3 censored" in notes
    assert ("start of the other" in notes) == (len(spelt(BARCODES[0])) > 12)
    with pytest.raises(InputError, match='two rows that disagree in "drug"'):
        joined(map(spelt, BARCODES), batch=["drug"], **keys)


def test_a_start_ends_at_a_separator_and_may_be_on_either_side():
    sheet = pd.DataFrame({"arm": list("xy")}, index=["P1", "P2"])
    assert joined(["P10_a", "P1_a", "P2.b"], sample_sheet=sheet)[0]["arm"] == ["", "x", "y"]
    assert joined(["P1", "P2_b"], sample_sheet=sheet)[0]["arm"] == ["x", ""]
    sheet.index += "-01"
    assert joined(["P2", "P1", "P"], sample_sheet=sheet)[0]["arm"] == ["y", "x", ""]


def test_a_patient_with_two_barcodes_does_not_count_twice(patients):
    samples = [*BARCODES, BARCODES[0].replace("01A", "11A")]
    keys = {"sample_sheet": patients, "survival": SURVIVAL}
    with pytest.raises(InputError, match=r'7 samples are of 6 patients.*`donor: "case"`'):
        joined(samples, **keys)
    assert "3 events and 3 censored" in joined(samples, donor="case", **keys)[1]


def test_the_refusal_of_repeats_names_both_sides():
    with pytest.raises(InputError, match=r'"g", features 1 and 2.*"s", samples 1 and 3'):
        unique_ids(LabelledMatrix(np.ones((2, 3)), ["g", "g"], ["s", "t", "s"]), None)


def test_another_studys_batch_does_not_get_its_namesakes_factors(rng):
    def study(batches):
        matrix = example(3, 200, 60, 3)
        matrix.values = rng.poisson(50 * matrix.values * np.repeat(batches, 30, axis=0).T)
        matrix.sample_columns["batch"] = ["1"] * 30 + ["2"] * 30
        return matrix

    ours, theirs = rng.lognormal(0, 0.7, (2, 200))
    plain = np.ones(200)
    answer = analysed(study([plain, ours]), preset="bulk", adjust=["batch"], k=3)
    assert "do not suit" not in str(project(answer, study([plain, ours])).notes)
    other = study([plain, theirs])
    found = project(answer, other)
    other.sample_columns["batch"][30:] = ["new"] * 30
    pd.testing.assert_frame_equal(found.H, project(answer, other).H)
    assert not found.fit.unexplained.any() and '"2" do not suit' in str(found.notes)
