"""Texts as counts of their terms."""

import pytest
from helpers import stored

from sparsenmf import InputError, read_matrix


@pytest.mark.parametrize(
    ("text", "keys", "terms"),
    [
        ("The p53 and H1N1 of 2024", {}, ["h1n1", "p53"]),
        ("हिन्दी भाषा", {}, ["भाषा", "हिन्दी"]),
        ("the red fox", {"stop_words": ["Red"], "ngrams": 2}, ["fox", "the", "the fox"]),
        (
            "ves\u00adsel ves\u200bsel ves\u200dsel \u200eves\u2060sel ves\u00ad\nsel",
            {},
            ["vessel"],
        ),
        ("می\u200cخواهم", {}, ["می\u200cخواهم"]),
        ("Don’t go, we'll see Don", {"stop_words": ["don't", "we’ll"]}, ["don", "go", "see"]),
        ("They've said it isn't", {}, ["said"]),
        ("Lee et al. met Al", {"stop_words": ["et al."]}, ["al", "lee", "met"]),
    ],
)
def test_terms(tmp_path, text, keys, terms):
    (tmp_path / "a.txt").write_text(text)
    assert read_matrix(tmp_path, **keys).features == terms


def test_a_script_without_spaces_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("非负矩阵分解是一种常用的方法")
    with pytest.raises(InputError, match="without spaces"):
        stored(tmp_path)
    assert len(stored(tmp_path, expect=None)[0].data.features) == 1


@pytest.mark.parametrize("keys", [{}, {"text_column": "text"}])
def test_a_text_a_line(tmp_path, keys):
    path = tmp_path / "lines.txt"
    path.write_text('Red foxes run very fast\n"Blue" whales, they say, swim far\nOld owls sleep\n')
    with pytest.raises(InputError, match="`layout: lines`"):
        read_matrix(path, **keys)
    matrix = read_matrix(path, layout="lines", **keys)
    assert matrix.values.sum(axis=0).tolist() == [4, 5, 3]


def test_documents_are_not_named_after_people_if_they_have_numbers(tmp_path):
    (tmp_path / "notes.csv").write_text("id,patient_name,text\n1,Ann,red fox\n2,Bob,blue whale\n")
    assert read_matrix(tmp_path / "notes.csv", text_column="text").samples == ["1", "2"]


def test_documents_in_other_formats_are_not_lost_unasked(tmp_path):
    for name in ("a.txt", "a.ann", "b.txt", "b.ann", "c.pdf"):
        (tmp_path / name).write_text("red fox")
    assert read_matrix(tmp_path).samples == ["a.txt", "b.txt"]
    (tmp_path / "d.docx").touch()
    with pytest.raises(InputError, match="2 of its files"):
        read_matrix(tmp_path)


def test_a_markdown_fence_is_no_document(tmp_path):
    (tmp_path / "t.csv").write_text("```csv\nid,text\na,red fox\nb,blue whale\n```\n")
    assert read_matrix(tmp_path / "t.csv", text_column="text").samples == ["a", "b"]
