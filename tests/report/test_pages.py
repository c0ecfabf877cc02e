"""A data set's report in a browser."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed
from workflow_helpers import ODD_NAMES

from sparsenmf.data.planted import example

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.xdist_group("pages"),
]
LONG = "a sample with a very long name " * 6


def saved(answer, factory):
    answer.save(folder := factory.mktemp("report"))
    return folder / "report.html"


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Long and odd names, 40 labels, a sample without a group, and a rank that was asked for."""
    matrix = example(0, 60, 120)
    matrix.values[:, -1] = 0
    matrix.samples[:2] = [LONG.replace(" ", "_"), ODD_NAMES[-1]]
    matrix.sample_columns["label"] = [f"{LONG[:60]}{place % 40}" for place in range(120)]
    answer = analysed(matrix, ranks="2:4", k=4, front=True, show=["label"])
    return answer, saved(answer, tmp_path_factory)


def test_search_finds_samples_and_features(crowded, opened):
    answer, path = crowded
    page = opened(path)
    marker = answer.tables["group_markers"].iloc[0]
    for query, expected in (
        ("SAMPLE7", f"Group {answer.groups['sample7']}, with confidence"),
        ("sample120", "No group"),
        ("sample", "the first 10 of 119"),
        ("onerror", ODD_NAMES[-1]),
        (marker.feature, f"{marker.group} (effect {marker.effect:.2f}, rank 1)"),
        ("very_long", LONG.replace(" ", "_")),
    ):
        page.fill("#lookup-query", query)
        assert expected in page.inner_text("#lookup-found")
    assert not page.locator("img[src=x]").count()


def test_the_first_screen_is_about_what_is_shown(crowded, opened):
    page = opened(crowded[1])
    assert "4 components, as you asked." in page.locator(".lead b").all_inner_texts()
    assert "no group, since all their scores are zero: 1." in page.inner_text("body")
    page.locator("figure img").first.click()
    assert page.locator("#enlarged").is_visible()
    for link in page.locator("a:not([href^='#'])").evaluate_all(
        "all => all.map(a => a.getAttribute('href'))"
    ):
        assert (crowded[1].parent / link).exists()


def test_after_back_the_map_is_coloured_as_its_menu_says(crowded, opened):
    page = opened(crowded[1])
    page.select_option("#lookup-colour", label="label")
    assert page.locator("#lookup-legend > *").count() == 40
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(300)
    is_by_label = page.locator("#lookup-colour option:checked").inner_text() == "label"
    assert is_by_label == (page.locator("#lookup-legend > *").count() == 40)


def test_a4_loses_no_column(crowded, opened):
    page = opened(crowded[1])
    size = page.viewport_size
    page.set_viewport_size({"width": 718, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("window.dispatchEvent(new Event('beforeprint'))")
    edges = page.locator("table").evaluate_all(
        "all => all.map(t => t.getBoundingClientRect().right)"
    )
    assert max(edges) <= 718
    page.emulate_media(media="screen")
    page.set_viewport_size(size)


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    return saved(analysed(np.random.default_rng(0).random((80, 40)), ranks="2:3"), tmp_path_factory)


def test_no_structure(noise, opened):
    page = opened(noise)
    assert page.locator(".lead b").first.inner_text() == "No structure was found."
    assert "nan" not in page.inner_text("body").split()


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    words = [["goal", "match", "team"], ["bank", "loan", "rate"]]
    texts = [f"{ODD_NAMES[-1]} {' '.join(words[n % 2] * (1 + n % 3))}" for n in range(20)]
    keys = {"text_column": "text", "preset": "text", "ranks": [2], "show": ["text"]}
    answer = analysed(pd.DataFrame({"text": texts}), **keys)
    return saved(answer, tmp_path_factory)


def test_excerpts_stay_text(topics, opened):
    page = opened(topics)
    page.fill("#lookup-query", "document20")
    assert ODD_NAMES[-1] in page.inner_text("#lookup-found") and ODD_NAMES[-1] in page.inner_text(
        "ol"
    )
    assert not page.locator("img[src=x]").count()
