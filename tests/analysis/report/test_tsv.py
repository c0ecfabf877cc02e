import numpy as np
import pandas as pd
import pytest

from sparsenmf.experiments.report.tsv import read_tsv, tsv_text, write_tsv


@pytest.mark.oldest
def test_names_stay_text_and_only_a_blank_number_is_missing(tmp_path):
    names = ["", "nan", "None", "NA", "007"]
    write_tsv(tmp_path / "t.tsv", pd.DataFrame({"name": names, "flags": "", "share": np.nan}))
    found = read_tsv(tmp_path / "t.tsv")
    assert list(found["name"]) == names and list(found["flags"]) == [""] * 5
    assert found.share.dtype == float and found.share.isna().all()


@pytest.mark.oldest
def test_the_text_is_that_of_pandas(rng):
    numbers = np.r_[rng.lognormal(0, 20, 5), np.nan, np.inf, -0.0]
    table = pd.DataFrame({"x": numbers, "y": np.float32(0.1), "n": 10**12, "is": True})
    for each in (
        table,
        table.iloc[:, :3],
        table[:0],
        pd.concat([table] * 1300),
        table.assign(name='a "b"\t').rename_axis("id"),
    ):
        expected = each.to_csv(sep="\t", index=bool(each.index.name), float_format="%.10g")
        assert tsv_text(each) == expected
