"""Topics, their coherence and their typical documents."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, shared

from sparsenmf import InputError, read_matrix
from sparsenmf.analysis.findings import components

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_a_table_of_texts_and_json_lines_give_the_same_topics(tmp_path):
    path = shared("cases/texts.csv")
    with pytest.raises(InputError, match="text_column"):
        read_matrix(path)
    texts = pd.read_csv(path)
    texts.to_json(tmp_path / "texts.jsonl", orient="records", lines=True)
    answer, again = (
        analysed(each, preset="text", text_column="text", ranks="2:4")
        for each in (path, tmp_path / "texts.jsonl")
    )
    assert (answer.k, answer.summary["lead"]) == (3, "components")
    assert answer.summary["group_agreement"]["ari"] == 1
    np.testing.assert_array_equal(answer.H, again.H)
    assert {"year", "label"} <= set(answer.tables["shares_by_column"].column)
    assert (answer.tables["components"].coherence > 0.2).all()
    assert answer.tables["rank_survey"].coherence.notna().all()
    assert all(texts.text.str.startswith(e[:30]).any() for e in answer.tables["typical"].excerpt)


def test_npmi_is_one_together_zero_by_chance_and_minus_one_apart():
    present = np.array([[1, 1, 0, 0], [2, 5, 0, 0], [1, 0, 1, 0], [0, 0, 1, 1]])
    found = [components.npmi(present, np.array([0, other])) for other in (1, 2, 3)]
    np.testing.assert_allclose(found, [1, 0, -1], atol=1e-12)


def test_the_text_preset_drops_stop_words_and_groups_by_the_kl_loss():
    matrix = read_matrix(shared("data/bbcsport/bbcsport.mtx"))
    matrix.features[:2] = ["the", "and"]
    answer = analysed(matrix, preset="text", ranks=[5], groups=5)
    assert "the" not in answer.W.index and answer._result.grouping.atlas.method == "kl"
    assert answer.summary["group_agreement"]["ari"] > 0.8
