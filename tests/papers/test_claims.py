"""Every claim of the scorecard can fail: each is fed evidence for it, and evidence against it."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

from sparsenmf.papers import foley, kim_park
from sparsenmf.papers.kim_park import published_table
from sparsenmf.papers.verdicts import judged
from sparsenmf.pipeline.config import read_yaml

PUBLISHED = read_yaml(ROOT / "workflow/published/kim_park.yaml")
RANKS = {"bbcsport": 5, "bbcsport_subset": 3}


def printed_table(name):
    table = published_table(PUBLISHED, name)
    spread = dict.fromkeys(("low", "high", "min", "max"), table.ours)
    return table.assign(**spread)


def front(method):
    nonzero = np.linspace(0.02, 0.8, 40)
    points = pd.DataFrame({"method": method, "seed": 0, "seconds": 1, "nonzero": nonzero})
    points["explained"] = np.linspace(0.2, 0.995, 40)
    points["one_topic"] = np.where(nonzero < 0.4, 0.95, 0.1)
    return points.assign(purity=0.95, unassigned=0.0, knee=False)


@pytest.fixture
def tables():
    """Evidence on which every claim holds."""
    found = {name: printed_table(name) for name in ("table1", "table2", "table3")}
    found["table1"].loc[found["table1"].eval("method == 'dur' and measure == 'purity'"), "ours"] = (
        0.5
    )
    found["table1"].loc[
        found["table1"].eval("method == 'dur' and measure == 'entropy'"), "ours"
    ] = 1
    found["table2"] = found["table1"].copy()
    found["figure1"] = pd.DataFrame({"k": [2, 3, 4, 5], "cophenetic": [0.9, 0.9, 0.95, 0.9]})
    found["figure2"] = found["figure1"].assign(cophenetic=[1, 1, 1, 0.99], low=0.98)
    found["sweeps"] = pd.DataFrame(
        {
            "dataset": ["allaml_scaled", "allaml_scaled", "allaml", "allaml", "allaml"],
            "method": ["pgd", "pgd", "pgd", "cnmf", "cnmf"],
            "option": "any",
            "value": [0.1, 0.2, 0.4, 1, 100],
            "error": [1, 2, 1, 1, 1],
        }
    ).assign(purity=0.8, entropy=0.3, zeros_H=16.0)
    found["faces"] = pd.DataFrame({"method": ["mu", "snmf_l"], "value": 1, "cover": [0.8, 0.1]})
    nmf = pd.DataFrame({"method": "mu", "seed": 0, "nonzero": [0.75, 0.8], "explained": 1.0})
    for name in RANKS:
        found[name] = pd.concat([front("psa"), front("psa_blind"), nmf], ignore_index=True)
    return found


def verdicts(tables):
    rows = judged(kim_park.CLAIMS, kim_park.Evidence.from_tables(tables, PUBLISHED))
    rows += foley.claims(foley.Evidence({name: tables[name] for name in RANKS}, RANKS))
    return {row.item.removeprefix("claim: "): row for row in rows if row.kind == "claim"}


def change(tables, names, rows, column, value):
    for name in names:
        tables[name].loc[tables[name].eval(rows), column] = value


GRIDS, POINTS = ["table1", "table2"], list(RANKS)
# The tables, their rows, a column and the value that it gets.
AGAINST = {
    "snmf_l controls sparsity": (GRIDS, "measure == 'zeros_W'", "ours", 1),
    "snmf_r controls sparsity": (GRIDS, "measure == 'zeros_H'", "ours", 1),
    "sparsity costs error": (["sweeps"], "value == 0.2", "error", 0),
    "snmf_r clusters better than dur": (
        GRIDS,
        "method == 'dur' and measure == 'purity'",
        "ours",
        1,
    ),
    "snmf_r sparser and closer than pgd": (["table3"], "ours > 0", "ours", 1),
    "snmf_r clusters better than pgd": (["sweeps"], "method == 'pgd'", "purity", 1),
    "snmf_r needs fewer iterations than pgd": (["table3"], "ours == 662", "ours", 91 * 1.7),
    "cnmf cannot control sparsity": (["sweeps"], "value == 100", "zeros_H", 50),
    "dur finds four clusters": (["figure1"], "k == 5", "cophenetic", 0.96),
    "snmf_r finds four clusters": (["figure2"], "k == 4", "cophenetic", 0.99),
    "snmf_r's consensus is perfect": (["figure2"], "k < 5", "cophenetic", 0.999),
    "snmf_r's consensus drops at five": (["figure2"], "k == 5", "cophenetic", 1),
    "snmf_r's consensus is finer than dur's": (["figure1"], "k > 0", "cophenetic", 0.99),
    "snmf_l gives parts of faces": (["faces"], "method == 'snmf_l'", "cover", 0.5),
    "a front emerges": (POINTS, "method == 'psa' and nonzero < 0.7", "method", "other"),
    "psa comes close to nmf": (POINTS, "method == 'psa'", "explained", 0.98),
    "nmf is slightly closer": (POINTS, "method == 'mu'", "explained", 0.99),
    "nmf lacks the range": (POINTS, "method == 'mu' and nonzero < 0.8", "nonzero", 0.3),
    "the best fit is not sparse": (POINTS, "nonzero > 0.7", "one_topic", 0.6),
    "clusters show along the front": (POINTS, "method == 'psa'", "purity", 0.85),
    "sparseness gives one cluster a document": (POINTS, "nonzero < 0.4", "one_topic", 0.85),
}


def test_every_tested_claim_is_listed_here(tables):
    tested = {name for name, row in verdicts(tables).items() if row.verdict != "not_comparable"}
    assert tested == set(AGAINST)


@pytest.mark.parametrize("claim", AGAINST)
def test_evidence_against_a_claim_makes_it_differ(tables, claim):
    assert verdicts(tables)[claim].verdict == "holds"
    change(tables, *AGAINST[claim])
    assert verdicts(tables)[claim].verdict == "differs"


def test_a_claim_that_needs_our_moves_is_marked(tables):
    assert not any(row.caveat for row in verdicts(tables).values())
    change(tables, POINTS, "method == 'psa_blind'", "purity", 0.4)
    marked = [name for name, row in verdicts(tables).items() if "guided" in row.caveat]
    assert marked == ["clusters show along the front"]


def test_a_maximum_that_others_share_holds_and_says_so(tables):
    found = verdicts(tables)
    assert "cannot tell 4 from 2 or 3" in found["snmf_r finds four clusters"].note
    assert found["dur finds four clusters"].note == ""


def test_claims_are_also_put_to_the_papers_own_numbers(tables):
    found = verdicts(tables)
    against_dur = found["snmf_r clusters better than dur"]
    assert (against_dur.ours, against_dur.in_paper) == ("8 of 8 cases", "5 of 8 cases")
    assert "CNS at β = 1 (purity 0.865 against 0.947" in against_dur.note
    assert found["snmf_r needs fewer iterations than pgd"].in_paper == "7.3 times fewer"
