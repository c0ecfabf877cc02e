"""What is flagged as a possible artefact, and that the flag goes wherever its owner does."""

import json

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import analysed

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
GENES = [f"MT-G{n}" for n in range(12)] + [f"RPL{n}" for n in range(12)]
GENES += [f"RPS6KA{n}" for n in range(12)] + [f"GENE{n}" for n in range(24)]
DONORS = np.tile(["a", "b", "c", "d"], 100)


@pytest.fixture(scope="module")
def cells():
    """Four types. Each raises twelve genes, and the last is from one donor."""
    types = np.repeat([0, 1, 2, 2], 100)
    types[200:][DONORS[200:] == "a"] = 3
    means = np.full((len(GENES), 400), 0.5)
    for each in range(4):
        means[12 * each : 12 * each + 12, types == each] = 20
    counts = np.random.default_rng(0).poisson(means)
    return pd.DataFrame(counts, GENES).add_prefix("cell")


@pytest.fixture(scope="module")
def answer(cells):
    sheet = pd.DataFrame({"patient": DONORS}, cells.columns)
    return analysed(cells, preset="single-cell", sample_sheet=sheet, donor="patient")


def verdict(answer):
    return " ".join(answer.summary["headline"][-1][part] for part in ("claim", "reason"))


def test_each_cause_flags_its_own_group_and_program(answer):
    leading = answer.tables["leading_features"].groupby("component")["name"].first().to_dict()
    leading |= answer.tables["group_markers"].groupby("group")["name"].first().to_dict()
    expected = {
        "MT-G": "is led by mitochondrial genes",
        "RPL": "is led by ribosomal genes",
        "GENE": "comes from one donor (patient: a)",
        "RPS6KA": None,  # kinases, and no part of the ribosome
    }
    assert len(leading) == 8
    for owner, gene in leading.items():
        assert answer.summary["flags"].get(owner) == expected[gene.rstrip("0123456789")]
    assert "from one donor" in verdict(answer) and "dying cells" in verdict(answer)


def test_a_program_that_one_batch_keeps_after_adjusting_is_flagged(cells):
    sheet = pd.DataFrame({"plate": np.where(DONORS == "a", "p", "q")}, cells.columns)
    found = analysed(cells, preset="single-cell", sample_sheet=sheet, adjust=["plate"])
    uneven = set(found.tables["components_by_batch"].query("~recurs").component)
    flagged = {
        owner for owner, text in found.summary["flags"].items() if "one batch (plate" in text
    }
    assert uneven and uneven == {owner for owner in flagged if owner.startswith("C")}


def test_the_verdict_claims_only_what_was_checked(cells):
    unnamed = cells.set_axis([f"id{n}" for n in range(len(cells))])
    said = verdict(analysed(unnamed, preset="single-cell"))
    assert said.startswith("We checked for artefacts of single cells and depth, and found none.")
    assert "Donors were not checked" in said and "No symbol is that of a mitochondrial" in said


def test_the_flag_goes_with_its_owner(answer, tmp_path):
    answer.save(tmp_path)
    html = BeautifulSoup((tmp_path / "report.html").read_text(), "html.parser")
    lookup = json.loads(html.select_one("#lookup-data").string)
    flags = answer.summary["flags"]
    assert lookup["flags"] == flags
    titles = [axes.get_title() for axes in answer.plot("components").axes]
    for shown in (
        lookup["components"],
        titles,
        [each.strip() for each in repr(answer).split("\n")[-4:]],
    ):
        assert [each[:2] for each in shown if "⚠" in each] == sorted(o for o in flags if "C" in o)
    for cell in html.select("#group-table [data-name^=Main] .whole"):
        assert ("⚠" in cell.get_text()) == (cell.get_text()[:2] in flags)
