"""A page's sentences agree with its tables. These read the pages of real data, as text."""

import base64
import json
import re
from types import SimpleNamespace

import numpy as np
import pytest
from bs4 import BeautifulSoup
from helpers import analysed, shared, table

from sparsenmf.data.labelled import natural_order

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.xdist_group("agreement"),
]


def keys_of(name):
    if name == "golub":
        return {
            "preset": "microarray",
            "labels": shared("real/golub/samples.tsv"),
            "sample_sheet": shared("cases/survival_golub.tsv"),
            "survival": {"time": "OS_MONTHS", "event": "OS_STATUS"},
            "compare": {"methods": {"dur": {}, "snmf_r": {}}, "runs": 2, "consensus": None},
            "ranks": "2:6",
        }
    if name == "kang_ifnb":
        keys = {"adjust": ["condition"], "label_column": "label"}
        return keys | {"preset": "single-cell"}
    return {"preset": "text", "label_column": "label"}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    made = {}

    def page_of(name):
        if name not in made:
            folder = tmp_path_factory.mktemp(name)
            matrix = next(shared(f"real/{name}").glob("matrix.*"))
            analysed(matrix, **keys_of(name)).save(folder)
            html = BeautifulSoup((folder / "report.html").read_text(), "html.parser")
            made[name] = SimpleNamespace(
                name=name,
                folder=folder,
                html=html,
                text=lambda selector: " ".join(html.select_one(selector).get_text().split()),
                table=lambda stem: table(folder / f"{stem}.tsv", keep_default_na=stem == "levels"),
                summary=json.loads((folder / "summary.json").read_text()),
                lookup=json.loads(html.select_one("#lookup-data").string),
            )
        return made[name]

    return page_of


@pytest.fixture(params=["golub", "kang_ifnb", "classic3"])
def page(request, pages):
    return pages(request.param)


def named(pattern, text, everyone):
    """The groups or components in the first part of a sentence, such as "G1 to G3 and G7"."""
    found = re.search(pattern, text)
    if not found:
        return set()
    if found[1].strip() in ("Every group", "No group"):
        return set(everyone)
    spans = re.findall(r"([GC])(\d+)(?: to [GC](\d+))?", found[1])
    return {
        f"{mark}{n}" for mark, low, high in spans for n in range(int(low), int(high or low) + 1)
    }


def counted(subject, text, everyone):
    """The number in a clause such as "…, of which 5 are solid"."""
    word = re.search(rf"{subject}, (?:of which )?(\w+)", text)[1]
    return int({"all": everyone, "both": everyone, "none": 0}.get(word, word))


def column(page, selector, place):
    rows = page.html.select(f"{selector} tr")[1:]
    return [" ".join(row.select("td")[place].get_text().split()) for row in rows]


def test_the_headline_names_the_groups_that_the_table_does(page):
    lead = page.text(".lead")
    groups = page.table("group_profiles")
    assert f"We found {len(groups)} groups of " in lead and "support" not in lead
    if groups.solid.any():
        assert counted(r"groups of \w+", lead, len(groups)) == groups.solid.sum()
    solid = named(r"([^.]+) (?:is|are) solid:", lead, groups.group)
    lost = named(r"([^.]+?) (?:do not |does not )?always comes? back", lead, groups.group)
    rare = named(r"([^.]+) (?:is a rare type|are rare types)", lead, groups.group)
    assert solid == set(groups.group[groups.solid])
    assert lost == set(groups.group[groups.recovery < 0.9])
    assert rare == set(groups.group[groups.rare])
    verdicts = column(page, "#group-table", -1)
    assert [each.startswith("Solid") for each in verdicts] == list(groups.solid)
    assert ["A rare type" in each for each in verdicts] == list(groups.rare)


def test_the_headline_names_the_components_that_the_table_does(page):
    lead = page.text(".lead")
    components = page.table("components")
    is_stable = components.stability >= 0.7
    assert named(r"Treat ([^.]+) with caution", lead, []) == set(components.component[~is_stable])
    assert counted(r"found \d+ (?:programs|topics)", lead, len(components)) == is_stable.sum()
    cells = page.html.select("#component-table [data-name^='Comes back']")
    assert [cell.get_text().startswith("Yes") for cell in cells] == list(is_stable)


def test_the_groups_that_we_took_are_the_best_of_those_drawn(page):
    candidates = page.table("levels").set_index("groups").candidate_silhouette.dropna()
    taken = int(re.search(r"(?:Of those, the|That gave) (\d+) groups", page.text("#levels"))[1])
    assert taken == candidates.idxmax()
    levels = page.table("levels")
    [best] = levels[levels.best_separated].itertuples()
    stated = re.search(r"Rare types then .*? makes (\d+)", page.text("#levels"))
    assert best.groups == (int(stated[1]) if stated else taken)
    # Each rare type adds one group at most, and nothing else adds any.
    assert taken <= best.groups <= taken + page.table("group_profiles").rare.sum()
    assert best.recommended == (best.supported or not levels.supported.any())


def test_the_page_counts_the_clusters_that_are_not_the_largest_share(page):
    largest = page.table("H").set_index("sample").idxmax(axis=1).to_numpy()
    clusters = page.table("clusters").cluster
    said = re.search(r"For ([\d,]+) of the [\d,]+ \w+, that is not", page.text("#clusters"))
    count = int(said[1].replace(",", "")) if said else 0
    assert count == ((clusters != largest) & (clusters != "")).sum()


def test_the_shares_add_up_and_are_rounded_once(page):
    H = page.table("H").set_index("sample").to_numpy()
    shown = np.frombuffer(base64.b64decode(page.lookup["shares"]), np.uint8).reshape(H.shape)
    used = H.any(axis=1)
    assert (shown[used].sum(axis=1) == 100).all()
    assert abs(shown[used] - 100 * H[used] / H[used].sum(axis=1, keepdims=True)).max() < 1
    assert sum(int(each[:-1]) for each in column(page, "#component-table", 1)) == 100


def test_a_components_row_lists_what_its_figure_draws(page):
    drawn = page.table("leading_features").groupby("component", sort=False)["name"].agg(list)
    cells = page.html.select("#component-table [data-name^=Leading]")
    listed = [[link.get_text() for link in cell.select("a")] for cell in cells]
    assert listed == [names[:8] for names in drawn]


def test_few_features_are_markers_and_a_groups_row_lists_only_those(page):
    features = page.table("features")
    assert 0 < (features.marker_of[features.kept] != "").mean() < 0.4
    marked = features.groupby("name").marker_of.agg(lambda cells: " ".join(cells).split())
    cells = page.html.select("#group-table [data-name='Best markers']")
    for group, cell in zip(column(page, "#group-table", 0), cells, strict=True):
        assert all(group in marked[link.get_text()] for link in cell.select("a"))


def test_a_groups_row_has_its_commonest_label(page):
    labelled = page.table("groups").merge(page.table("clusters")[["sample", "label"]])
    for group, said in zip(*(column(page, "#group-table", at) for at in (0, 2)), strict=True):
        shares = labelled.label[labelled.group == group].value_counts(normalize=True)
        label, share = said.rsplit(" ", 1)
        assert shares[label] == shares.max() and share == f"({shares.max():.0%})"


def test_the_groups_are_in_the_order_of_their_numbers(page):
    for names in (column(page, "#group-table", 0), list(page.table("group_confusion"))[1:]):
        assert names == sorted(names, key=natural_order) and names[:2] == ["G1", "G2"]


def test_the_page_has_its_own_nouns_and_its_folders_name(page):
    assert page.text("h1") == page.name
    own, foreign = {
        "golub": ("programs", "component|feature"),
        "kang_ifnb": ("groups of cells", "sample|component|feature"),
        "classic3": ("topics", "sample|component|feature"),
    }[page.name]
    first_screen = page.text(".lead")
    assert own in first_screen
    assert not re.search(rf"\b({foreign}|held-out|cluster|rank |Rand)", first_screen)
    assert not page.html.select("details#rank[open], details#clusters[open]")
    assert "artefact" in first_screen


def test_the_methods_are_in_order_and_cite_what_ran(pages):
    golub = pages("golub")
    methods = golub.text("#methods-text")
    counts = [golub.summary[key] for key in ("features_read", "features", "fitted_features")]
    steps = [
        f"We started from {counts[0]:,} genes",
        "kept the genes whose",
        f"That left {counts[1]:,} genes",
        f"chose the {counts[2]:,} genes",
        "factorization",
        "To find groups",
        "by PCA",
        "log-rank",
        "We compared ",
    ]
    assert counts == sorted(set(counts), reverse=True)
    assert sorted(steps, key=methods.index) == steps
    assert "Kim and Park, manuscript. Sparse" in golub.text("#works")
    cells = pages("kang_ifnb")
    assert "t-SNE" in cells.text("#methods-text") and "t-SNE" in cells.text("#works")
    assert not re.search("Kim and Park|Cox", cells.text("#methods-text") + cells.text("#works"))


def test_the_first_screen_says_what_was_adjusted_and_what_was_not_checked(pages):
    assert 'We adjusted for the batches of "condition".' in pages("kang_ifnb").text(".lead")
    assert "Batches were not checked" in pages("golub").text(".lead")


def test_ribosomal_genes_crowd_no_markers_out(pages):
    drawn = pages("kang_ifnb").table("dot_plot")["name"]
    assert {"NKG7", "CD79A"} <= set(drawn) and not drawn.str.match(r"RP[LS]\d").any()
