"""Texts as counts of their terms."""

import pytest

from sparsenmf import read_matrix


@pytest.mark.parametrize(
    ("text", "keys", "terms"),
    [
        ("The p53 and H1N1 of 2024", {}, ["h1n1", "p53"]),
        ("हिन्दी भाषा", {}, ["भाषा", "हिन्दी"]),
        ("the red fox", {"stop_words": ["Red"], "ngrams": 2}, ["fox", "the", "the fox"]),
    ],
)
def test_terms(tmp_path, text, keys, terms):
    (tmp_path / "a.txt").write_text(text)
    assert read_matrix(tmp_path, **keys).features == terms


def test_a_script_without_spaces_is_warned_about(tmp_path):
    (tmp_path / "a.txt").write_text("非负矩阵分解是一种常用的方法")
    assert "without spaces" in read_matrix(tmp_path).warnings[0]
