import pytest

from sparsenmf.experiments.report.grid_tables import latex_text, markdown_text
from sparsenmf.papers.verdicts import judge_cases, judge_number


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [
        ("2.50", "exact"),
        ("2.5", "exact"),
        ("2.60", "within_spread"),
        ("2.61", "differs"),
        ("2.500", "within_spread"),
    ],
)
def test_numbers(printed, verdict):
    assert judge_number("", "", printed, 2.503, (2.4, 2.6)).verdict == verdict


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [([1, 1], "holds"), ([1, 0], "holds_in_part"), ([0], "differs"), ([], "not_comparable")],
)
def test_claims(checks, verdict):
    assert judge_cases("", "", dict(zip("ab", checks, strict=False))).verdict == verdict


def test_text_stays_text_in_tables():
    assert latex_text(r"<b> a_b% \x") == r"\textless{}b\textgreater{} a\_b\% \textbackslash{}x"
    assert markdown_text("<b>|a_b") == r"\<b\>\|a\_b"
