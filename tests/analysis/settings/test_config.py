import re

import pytest
import yaml
from helpers import ROOT

from sparsenmf import InputError
from sparsenmf.analysis.settings.config import DATASETS_SCHEMA, checked_datasets
from sparsenmf.pipeline.config import config_schema, load, read_yaml, typed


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
        (dataset(compare={"methods": {"mine": {"function": "fit"}}}), "FILE.py:NAME or MODULE"),
        (dataset(compare={"methods": {"hals": {"function": "a.py:f"}}}), "another name"),
        (dataset(compare={"fronts": {"psa": {"function": "a.py:f"}}}), "another name"),
        (dataset(compare={"methods": {"../up": {"function": "a.py:f"}}}), "will name files"),
        (dataset(compare={"methods": {"mine": {"function": "a.py:f", "w": []}}}), "empty list"),
        (dataset(options={"function": "a.py:f"}), "options.function"),
        ({"kim_park": {"methods": {"mine": {"weight": 1}}}}, "kim_park.methods.*Unknown method"),
        ({"kim_park": {"methods": {"snmf_r": {"beta": 2}}}}, "change `alphas` or `betas`"),
        ({"version": 3}, "versions 1 and 2"),
        ({"version": 2, "datasets": {"a": {"matrix": "m", "first_restarts": 2}}}, "Delete it"),
        ({"version": 2, "foley": {"runs_per_job": 5}}, "Delete it"),
        *((dataset(name), "also a folder") for name in ("../up", "a/b", "..", "a b", "a\n", "{x}")),
    ],
)
def test_mistakes_are_explained(changes, message):
    with pytest.raises(ValueError, match=f"(?s){message}"):
        checked_datasets(load(changes))


def test_a_users_key_beats_the_preset():
    config = load(
        dataset(2024, preset="text", min_df=None, tol="1e-5", ranks="2:4", k=7) | {"papers": False}
    )
    settings = checked_datasets(config)["2024"]
    assert (settings.steps.tfidf, settings.steps.min_df, settings.fitting.tol) == (
        "log",
        None,
        1e-5,
    )
    assert (settings.survey.ranks, settings.answering.k, config["papers"]) == ("2:4", 7, [])


def test_the_commented_example_is_valid():
    lines = (ROOT / "config.yaml").read_text().splitlines()
    config = yaml.safe_load("\n".join(re.sub("^  # ", "  ", line) for line in lines))
    datasets = checked_datasets(load(config))
    compared = {name: bool(each.comparing.comparison) for name, each in datasets.items()}
    assert compared == {"leukaemia": True, "atlas": False, "articles": True}


def test_a_repeated_key_is_refused_and_a_merged_one_is_not(tmp_path):
    (path := tmp_path / "c.yaml").write_text("a: &a {k: 1}\nb:\n  <<: *a\n  k: 2\n")
    assert read_yaml(path)["b"] == {"k": 2}
    path.write_text("datasets:\n  c:\n    k: 2\n    preset: bulk\n    'k': 3\n")
    with pytest.raises(InputError, match=r"c.yaml, lines 3 and 5: the key `datasets.c.k` is"):
        read_yaml(path)


def test_values_that_snakemake_passes_as_text_get_the_schemas_types():
    keys = {
        "matrix": "2024",
        "k": 2,
        "ranks": "2:5",
        "label_column": "7",
        "labels": None,
        "adjust": ["1", "no"],
        "log": True,
        "clip": [0, 1.5],
        "options": {"beta": 0.1, "eta": "max"},
        "compare": {"methods": {"snmf_r": {"beta": [0.1, 1]}}, "consensus": None},
    }
    config = {"datasets": {"c": keys}, "sources": {"online": False}}
    as_text = yaml.load(yaml.safe_dump(config), yaml.BaseLoader)
    schema = config_schema(ROOT)
    schema["properties"]["datasets"] = DATASETS_SCHEMA
    assert as_text != config and typed(as_text, schema) == config
