import numpy as np
import pandas as pd
import pytest

from sparsenmf.experiments.report.tsv import read_tsv, write_tsv


@pytest.mark.oldest
def test_names_stay_text_and_only_a_blank_number_is_missing(tmp_path):
    names = ["", "nan", "None", "NA", "007"]
    write_tsv(tmp_path / "t.tsv", pd.DataFrame({"name": names, "flags": "", "share": np.nan}))
    found = read_tsv(tmp_path / "t.tsv")
    assert list(found["name"]) == names and list(found["flags"]) == [""] * 5
    assert found.share.dtype == float and found.share.isna().all()
