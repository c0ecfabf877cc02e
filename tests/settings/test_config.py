import re

import pytest
import yaml
from helpers import ROOT

from sparsenmf.settings.config import load


def dataset(name="mine", **keys):
    return {"datasets": {name: {"matrix": "m.csv", **keys}}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dataset": {}}, "mean `datasets`"),
        ({"kim_park": {"beats": [1]}}, "kim_park.*mean `betas`"),
        (dataset(negative="clip"), "datasets.mine.*mean `negatives`"),
        (dataset(preset="singlecell"), "single-cell"),
        (dataset(method="hal"), "mean 'hals'"),
        (dataset(options={"alpha": 1}), "option for snmf_r"),
        (dataset(ranks=126), "in quotes"),
        (dataset(ranks="6:2"), "upwards"),
        (dataset(preset="signatures", log=True), "needs counts"),
        ({"kim_park": {"ranks": {"golub": 2}}}, "`compare: true`"),
        (dataset(method=["dur", "hals"]), "use `compare`"),
        (dataset(front="psa"), "fronts: {psa"),
        (dataset(compare={"method": {}}), "compare.*mean `methods`"),
        (dataset(compare={"methods": {"snmf": {}}}), "mean 'snmf_"),
        (dataset(compare={"methods": {"dur": {"beta": 1}}}), "option for dur"),
        (dataset(compare={"fronts": {"psa": {"iteration": 1}}}), "mean 'iterations'"),
        (dataset(compare={"fronts": {"snmf_r": {"beta": []}}}), "list of numbers"),
        (dataset(compare={"consensus": {"ranks": "5:2"}}), "upwards"),
        ({"foley": {"comparison": {"sweeps": {"snmf": {"beta": [1]}}}}}, "sweeps.*mean 'snmf_"),
        ({"version": 2}, "version 1"),
        *((dataset(name), "also a folder") for name in ("../up", "a/b", "..", "a b", "a\n", "{x}")),
    ],
)
def test_mistakes_are_explained(changes, message):
    with pytest.raises(ValueError, match=f"(?s){message}"):
        load(changes)


def test_a_users_key_beats_the_preset():
    config = load(
        dataset(2024, preset="text", min_df=None, tol="1e-5", ranks="2:4", k=7) | {"papers": False}
    )
    settings = config["datasets"]["2024"]
    assert (settings.steps.tfidf, settings.steps.min_df, settings.fitting.tol) == (
        "log",
        None,
        1e-5,
    )
    assert (settings.survey.ranks, settings.answering.k, config["papers"]) == ("2:4", 7, [])


def test_the_commented_example_is_valid():
    lines = (ROOT / "config.yaml").read_text().splitlines()
    config = yaml.safe_load("\n".join(re.sub("^  # ", "  ", line) for line in lines))
    datasets = load(config)["datasets"]
    compared = {name: bool(each.comparing.comparison) for name, each in datasets.items()}
    assert compared == {"leukaemia": True, "atlas": False, "articles": True}
