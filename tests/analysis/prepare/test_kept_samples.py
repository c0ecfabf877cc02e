"""`keep_samples` fits a part of the data."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed

from sparsenmf import InputError, example

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
QUICK = {"preset": "bulk", "ranks": [3], "restarts": 2}


@pytest.mark.parametrize("sizes", [{}, {"shards_from": 20}, {"shards_from": 80}])
def test_the_answer_is_that_of_the_part_alone(sizes):
    matrix = example(0, 80, 100)
    places = np.arange(100)
    columns = {"stage": 1.0 * (places % 3), "tumour": places >= 25, "plate": places % 2}
    sheet = pd.DataFrame(columns, matrix.samples)
    labels = matrix.sample_columns.pop("label")  # matched by position
    kept = ((sheet.stage > 0) & sheet.tumour).to_numpy()
    keys = QUICK | sizes | {"survey_samples": 30, "sample_sheet": sheet, "adjust": ["plate"]}
    found = analysed(
        matrix, labels=labels, keep_samples={"stage": [1, 2], "tumour": [True]}, **keys
    )
    alone = analysed(matrix.with_samples(kept), labels=list(np.array(labels)[kept]), **keys)
    assert "We kept 50 of the 100 samples (`keep_samples`)." in found.summary["notes"]
    for name in ("H", "groups", "samples", "group_confusion"):
        pd.testing.assert_frame_equal(found.tables[name], alone.tables[name], atol=1e-6)


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ({"site": ["lung", "livr"]}, "Did you mean 'liver'"),
        ({"sites": ["lung"]}, "column in `keep_samples`"),
        ({"site": "lung"}, r"Write \{COLUMN"),
        ({"site": ["lung"], "side": ["right"]}, "no sample meets all"),
    ],
)
def test_a_choice_that_cannot_be_meant_is_refused(keep, message):
    matrix = example(0, 40, 20)
    matrix.sample_columns |= {"site": ["lung", "liver"] * 10, "side": ["left", "right"] * 10}
    with pytest.raises(InputError, match=message):
        analysed(matrix, keep_samples=keep, **QUICK)
