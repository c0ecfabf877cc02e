"""A data set's report in a browser."""

import shutil

import numpy as np
import pandas as pd
import pytest
from firefox import running_firefox
from helpers import analysed, program, real_figures, table
from PIL import Image
from playwright.sync_api import expect
from workflow_helpers import ODD_NAMES

from sparsenmf.analysis.report.lookup import unit_square
from sparsenmf.data.planted import example

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.xdist_group("pages"),
]
LONG = "a sample with a very long name " * 6
FILTERED = "unwanted"


def saved(answer, factory):
    answer.save(folder := factory.mktemp("report"))
    return folder / "report.html"


def crowded_answer(**further):
    """Long and odd names, 40 labels, a sample without a group, and a rank that was asked for."""
    matrix = example(0, 60, 120)
    matrix.values[:, -1] = 0
    matrix.samples[:2] = [LONG.replace(" ", "_"), ODD_NAMES[-1]]
    matrix.sample_columns["label"] = [f"{LONG[:60]}{place % 40}" for place in range(120)]
    matrix.features[-1] = FILTERED
    keys = {"show": ["label"], "exclude_features": [FILTERED]}
    return analysed(matrix, ranks="2:4", k=4, **keys, **further)


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    answer = crowded_answer()
    with real_figures():
        return answer, saved(answer, tmp_path_factory)


@pytest.fixture(scope="module")
def with_a_front(tmp_path_factory):
    """Its explorer is most of a page's loading time."""
    answer = crowded_answer(front=True)
    with real_figures():
        return answer, saved(answer, tmp_path_factory)


def found(page, query):
    page.fill("#lookup-query", query)
    return page.inner_text("#lookup-found")


@pytest.mark.layout
def test_search_finds_samples(crowded, opened):
    answer, path = crowded
    page = opened(path)
    for query, expected in (
        ("SAMPLE7", f"It is in group {answer.groups['sample7']}, with a confidence"),
        ("sample120", "It is in no group"),
        ("sample", "the first 10 of 119"),
        ("onerror", ODD_NAMES[-1]),
        ("very_long", LONG.replace(" ", "_")),
        ("SBS3", "Nothing here matches “SBS3”."),
    ):
        assert expected in found(page, query)
    assert not page.locator("img[src=x]").count()


def test_search_shows_a_flag_with_its_owner_its_samples_and_its_genes(tmp_path_factory, opened):
    matrix = example(0, 200, 60)
    first = analysed(matrix).tables["group_markers"].query("group == 'G1'").feature[:10]
    matrix.features = [f"MT-{name}" if name in set(first) else name for name in matrix.features]
    answer = analysed(matrix)
    page = opened(saved(answer, tmp_path_factory))
    warning = "G1 may be an artefact: it is led by mitochondrial genes."
    for query in ("G1", answer.groups[answer.groups == "G1"].index[0], f"MT-{first.iloc[0]}"):
        assert warning in found(page, query)
    assert "C1 may be an artefact" in found(page, "C1") and "artefact" not in found(page, "G2")
    assert page.locator("#lookup-legend > *").all_inner_texts() == ["G1 ⚠", "G2", "G3"]


def test_search_says_which_features_are_markers(crowded, opened):
    answer, path = crowded
    page = opened(path)
    features = answer.tables["features"]
    marker = features[features.marker_of != ""].iloc[0]
    other = features[features.kept & (features.marker_of == "")].iloc[0]
    assert f"It is a marker of {marker.marker_of}." in found(page, marker.feature)
    assert f"no marker of any group. Its mean is highest in {other.highest}." in found(
        page, other.feature
    )
    assert "was filtered out" in found(page, FILTERED)


def test_search_finds_a_group_a_component_and_a_label_with_their_samples(crowded, opened):
    answer, path = crowded
    page = opened(path)

    def samples_for(query):
        found(page, query)
        assert page.locator("#lookup-found dt").count() == 1
        return page.locator("#lookup-found .tall a").all_inner_texts()

    assert samples_for("g2") == list(answer.groups.index[answer.groups == "G2"])
    assert samples_for(f"{LONG[:60]}3") == ["sample4", "sample44", "sample84"]
    shares = answer.H.C2 / answer.H.sum(axis=1)
    assert shares[samples_for("C2")[0]] > shares.max() - 0.02
    assert page.input_value("#lookup-colour") == "share of component C2"


@pytest.mark.layout
def test_a_click_on_the_map_shows_one_sample_and_keeps_the_map_in_view(crowded, opened):
    answer, path = crowded
    page = opened(path)
    points = unit_square(answer.tables["map"].set_index("sample"))
    canvas = page.locator("#lookup-map")
    x, y = points.loc["sample11"]  # whose name is a part of ten others
    size = canvas.bounding_box()
    place = {"x": size["width"] * (0.04 + 0.92 * x), "y": size["height"] * (0.96 - 0.92 * y)}
    canvas.click(position=place)
    [shown] = page.locator("#lookup-found dt").all_inner_texts()
    assert np.hypot(*(points.loc[shown] - [x, y])) < 0.01
    expect(canvas).to_be_in_viewport(ratio=0.9)
    page.select_option("#lookup-colour", label="depth")
    assert page.inner_text("#lookup-legend-title") == "Colours: depth"


def test_the_address_keeps_the_search_for_back_and_for_links(crowded, opened):
    page = opened(crowded[1])
    page.click("#group-table a:text-is('G1')")
    link = page.url
    page.locator("#lookup-found .tall a").last.click()
    expect(page.locator("#lookup-found h3")).to_have_text("Samples")
    page.go_back()
    expect(page.locator("#lookup-found dt")).to_have_text("G1")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#lookup-found dt")).to_have_text("G1")
    expect(page.locator("#lookup-query")).to_be_in_viewport()


def is_within_the_width(page, selector):
    edges = page.locator(selector).evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().right)"
    )
    return 0 < min(edges) <= max(edges) <= page.viewport_size["width"]


@pytest.mark.layout
def test_the_markers_and_the_deciding_columns_are_on_the_screen(crowded, opened):
    page = opened(crowded[1])
    page.click("#rank summary")
    for cells in ("#group-table a", "#component-table a", "#rank-table td:nth-child(-n+3)"):
        assert is_within_the_width(page, cells)


@pytest.mark.layout
def test_an_enlarged_figure_keeps_its_close_button(crowded, opened):
    page = opened(crowded[1])
    page.locator("figure img").first.click()
    page.locator("#enlarged").evaluate("dialog => dialog.scrollTo(9999, 9999)")
    expect(page.locator("#enlarged button")).to_be_in_viewport(ratio=1)
    page.click("#enlarged button")
    expect(page.locator("#enlarged")).to_be_hidden()


def test_in_firefox(with_a_front, tmp_path):
    answer, path = with_a_front
    with running_firefox(program("firefox-esr", "firefox"), tmp_path) as firefox:
        for width in (1280, 390):
            firefox.open(f"{path.as_uri()}#q=G2&point=1", width)
            assert firefox.text("#lookup-found dt") == "G2"
            assert firefox.text("#explorer-facts").startswith("Point 1 ")
            firefox.click("#lookup-map")
            assert firefox.text("#lookup-found dt") in answer.H.index
            firefox.back()
            assert firefox.text("#lookup-found dt") == "G2"
            firefox.value("document.querySelector('#lookup-query').select()")
            firefox.type("sample7")
            assert f"in group {answer.groups['sample7']}," in firefox.text("#lookup-found")
            assert 0 < firefox.box("#group-table .words")["right"] <= width
            firefox.click("figure img")
            firefox.value("enlarged.scrollTo(9999, 9999)")
            button = firefox.box("#enlarged button")
            assert 0 <= button["left"] < button["right"] <= width and button["top"] >= 0
            firefox.click("#enlarged button")
            assert not firefox.value("enlarged.open")
            assert firefox.value("document.documentElement.scrollWidth") <= width
        assert not firefox.errors


def test_the_first_screen_is_about_what_is_shown(with_a_front, opened):
    page = opened(with_a_front[1])
    assert page.locator(".lead b").all_inner_texts()[1].startswith("You asked for 4 components, ")
    assert "1 sample is in no group, since all its scores are zero." in page.inner_text("body")
    for link in page.locator("a:not([href^='#'])").evaluate_all(
        "all => all.map(a => a.getAttribute('href'))"
    ):
        assert (with_a_front[1].parent / link).exists()


def test_after_back_the_map_is_coloured_as_its_menu_says(crowded, opened):
    page = opened(crowded[1])
    page.select_option("#lookup-colour", label="label")
    assert page.locator("#lookup-legend > *").count() == 40
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(300)
    is_by_label = page.locator("#lookup-colour option:checked").inner_text() == "label"
    assert is_by_label == (page.locator("#lookup-legend > *").count() == 40)


def test_a4_loses_no_column(with_a_front, opened):
    page = opened(with_a_front[1])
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
    assert page.locator(".lead b").first.inner_text() == "We found no structure."
    assert "nan" not in page.inner_text("body").split()
    assert not page.locator("#groups, #biology, #survival, #cost").count()


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    words = [["goal", "match", "team"], ["bank", "loan", "rate"]]
    texts = [f"{ODD_NAMES[-1]} {' '.join(words[n % 2] * (1 + n % 3))}" for n in range(20)]
    keys = {"text_column": "text", "preset": "text", "ranks": [2], "show": ["text"]}
    answer = analysed(pd.DataFrame({"text": texts}, [f"doc{n + 1}" for n in range(20)]), **keys)
    return saved(answer, tmp_path_factory)


def test_excerpts_stay_text(topics, opened):
    page = opened(topics)
    page.fill("#lookup-query", "doc20")
    assert ODD_NAMES[-1] in page.inner_text("#lookup-found") and ODD_NAMES[-1] in page.inner_text(
        "ol"
    )
    assert not page.locator("img[src=x]").count()


@pytest.mark.layout
def test_a_topics_name_finds_no_document_and_its_words_are_on_the_screen(topics, opened):
    page = opened(topics)
    found(page, "C1")
    assert page.locator("#lookup-found h3").all_inner_texts() == ["Topics"]
    assert is_within_the_width(page, "#component-table a")


def test_a_word_that_was_left_out_is_not_taken_for_a_longer_one(topics, opened):
    page = opened(topics)
    assert found(page, "goa").startswith("Nothing here is called “goa”. If it is a word,")
    assert "Nothing" not in found(page, "goal")


def test_the_maps_labels_are_those_of_its_legend(crowded, opened):
    page = opened(crowded[1])
    page.evaluate("void (CanvasRenderingContext2D.prototype.fillText = (t) => labels.push(t))")
    levels = page.locator("#lookup-colour option", has_text="group").all_inner_texts()
    assert len(levels) > 1
    for level in levels[::-1]:
        page.evaluate("window.labels = []")
        page.select_option("#lookup-colour", label=level)
        assert set(page.evaluate("labels")) == set(
            page.locator("#lookup-legend > *").all_inner_texts()
        )


def test_a_click_on_a_component_recolours_the_map_up_to_its_largest_share(crowded, opened):
    answer, path = crowded
    page = opened(path)
    for _ in range(2):
        page.select_option("#lookup-colour", label="depth")
        assert page.inner_text("#lookup-legend-title") == "Colours: depth"
        page.click("#component-table a:text-is('C4')")
        assert "share of component C4" in page.inner_text("#lookup-legend-title")
    largest = 100 * (answer.H.C4 / answer.H.sum(axis=1)).max()
    assert abs(int(page.locator("#lookup-legend > *").last.inner_text()[:-1]) - largest) <= 1


def downloaded(page, selector):
    with page.expect_download() as started:
        page.locator(selector).first.click()
    return started.value.path()


def test_a_page_that_is_passed_on_alone_offers_only_what_it_holds(crowded, opened, tmp_path):
    answer, path = crowded
    to_files = "a:not([href^='#'])"
    assert opened(path).locator(to_files).count() and opened(path).is_hidden("#alone")
    page = opened(shutil.copy(path, tmp_path / "report.html"))
    expect(page.locator("#alone")).to_be_visible()
    assert not page.locator(to_files).count()
    groups = table(downloaded(page, "[data-table=group-table]"))
    assert (
        groups.set_index("Group").Samples.to_dict()
        == answer.groups.value_counts().drop("").to_dict()
    )
    assert list(table(downloaded(page, "[data-table=component-table]")).Component) == list(answer.W)
    assert (
        downloaded(page, "[data-picture]").read_bytes()
        == path.with_name("dot_plot.png").read_bytes()
    )
    page.select_option("#lookup-colour", label="depth")
    pixels = np.array(Image.open(downloaded(page, "#lookup-download")))[:1000, :, :3].astype(int)
    assert (abs(pixels - [13, 26, 89]).max(axis=2) <= 1).any()  # a shade that no group has


def test_a_downloaded_name_is_no_formula(crowded, opened):
    page = opened(crowded[1])
    with page.expect_download() as started:
        page.evaluate("""download.table("t.tsv", [["=1+1", "-0.5", 'a\\t"b"']])""")
    assert started.value.path().read_text() == '''\'=1+1\t-0.5\t"a\t""b"""\n'''


@pytest.mark.parametrize("opened", [390], indirect=True)
def test_on_a_phone_a_table_that_scrolls_says_so(crowded, opened):
    page = opened(crowded[1])
    page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true")
    expect(page.locator("[data-scrolls*=sideways]").first).to_be_attached()
    page.wait_for_function(
        """[...document.querySelectorAll(".scroll")].every(
            (box) => box.scrollWidth <= box.clientWidth + 1 || box.dataset.scrolls)"""
    )


def test_each_gesture_on_the_slider_is_one_step_for_back(with_a_front, opened):
    page = opened(with_a_front[1])
    slider = page.locator("#explorer-point")
    slider.press("Home")
    steps = page.evaluate("history.length")
    box = slider.bounding_box()
    start = box["x"] + 5, box["y"] + box["height"] / 2
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + 400, start[1])
    assert not page.inner_text("#explorer-facts").startswith("Point 1 ")
    page.mouse.move(*start)
    page.mouse.up()
    for _ in range(3):
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    assert page.evaluate("history.length") == steps + 1 and slider.input_value() == "4"
    link = page.url
    page.go_back()
    expect(slider).to_have_value("1")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#explorer-front")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("plot", ["front", "memberships"])
def test_a_finger_on_a_plot_scrolls_the_page(with_a_front, browser, plot):
    page = browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    page.goto(with_a_front[1].as_uri())
    page.locator(f"#explorer-{plot}").evaluate("plot => plot.scrollIntoView({block: 'center'})")
    box, before = page.locator(f"#explorer-{plot}").bounding_box(), page.evaluate("scrollY")
    touch = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8]):
        finger = {"x": 200, "y": box["y"] + 40 + 20 * step}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    page.wait_for_function(f"scrollY < {before - 50}")
    page.close()
