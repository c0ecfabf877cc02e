import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsenmf.analysis.report.lookup import label_places
from sparsenmf.analysis.report.names import (
    component_colours,
    group_colours,
    numbered_list,
    percentages,
)
from sparsenmf.analysis.report.wording import group_support
from sparsenmf.analysis.settings.nouns import NOUNS, SLOT, nouns_for
from sparsenmf.experiments.report import palette


@given(st.lists(st.floats(1e-6, 1e6), min_size=1, max_size=32))
def test_percentages_add_up(amounts):
    whole = percentages(amounts)
    assert whole.sum() == 100
    assert abs(whole - 100 * np.array(amounts) / sum(amounts)).max() < 1


def test_a_list_of_groups_is_in_the_order_of_their_numbers():
    assert numbered_list(["G10", "G2"]) == "G2 and G10"
    assert numbered_list([f"G{n}" for n in (11, 1, 2, 3, 4)]) == "G1 to G4 and G11"


def test_a_note_gets_the_readers_nouns_but_their_own_text_stays():
    note = f"{SLOT.counted(3, 'sample')} from my samples lack a {SLOT.feature}: sample 1."
    assert NOUNS["topics"].filled(note) == "3 documents from my samples lack a word: sample 1."


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        (("genes", True, True), "cells genes programs"),
        (("genes", True, False), "samples genes programs"),
        (("genes", False, False), "samples features components"),
        (("signatures", False, False), "tumours mutation types signatures"),
    ],
)
def test_the_nouns_follow_the_kind_of_data(facts, words):
    nouns = nouns_for(*facts)
    assert f"{nouns.samples} {nouns.features} {nouns.components}" == words


def test_the_support_names_every_sort_of_group_and_counts_the_rare_ones():
    profiles = pd.DataFrame(
        [
            ("G1", True, 1.0, "", False),
            ("G2", False, 0.9, "G3", False),
            ("G3", False, 0.6, "G2", True),
            ("G4", False, 0.2, "G1", True),
        ],
        columns=["group", "solid", "recovery", "mixes_with", "rare"],
    )
    said = group_support(profiles, 0.7, NOUNS["cells"])
    assert said.startswith("G1 is solid") and "G2 comes back, but shades" in said
    assert "G3 and G4 do not always come back, and G4 mixes most with G1." in said
    assert said.endswith("G3 and G4 are rare types.")


@pytest.mark.parametrize("spread", [0, 0.05, 0.5])
def test_the_maps_labels_do_not_overlap(rng, spread):
    points = pd.DataFrame(0.5 + spread * rng.uniform(-1, 1, (100, 2)), columns=["x", "y"])
    labels = label_places(points.assign(group=[f"G{n % 60 + 1}" for n in range(100)]))
    assert len(labels) == 60
    for (*_, first), (*_, second) in itertools.combinations(labels, 2):
        assert abs(first[0] - second[0]) > 0.08 or abs(first[1] - second[1]) > 0.05


def test_no_colour_stands_for_two_kinds_of_thing():
    names = [f"G{n + 1}" for n in range(40)]
    makers = group_colours, component_colours, palette.label_colours
    colours = [make(names)[name] for make in makers for name in names]
    assert len(set(colours)) == 120
