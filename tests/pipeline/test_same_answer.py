import json
import os
import re
import shutil

import pandas as pd
import pytest
import yaml
from helpers import ROOT, execute, table
from workflow_helpers import (
    ANSWER,
    SOURCES,
    TINY,
    assert_same_tables,
    blocks_in,
    command_line,
    configure,
    edited_workflow,
    fits,
    pending,
    plan_of,
    snakemake,
    tables,
)

from sparsenmf import analyze
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.schema import File

pytestmark = pytest.mark.workflow

LAST_STEPS = {"answer": 1, "dataset_report": 1}


def test_two_cores_and_other_shares_give_the_same_fits(fresh, reference):
    configure(fresh, runs_per_job=4)
    assert re.search(r"^fit +6$", snakemake(fresh, "--cores=2", "--until=fit"), re.M)
    assert fits(fresh) == fits(reference)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_command_and_python_write_the_same_files(fresh):
    changes = {"preset": "bulk", "ranks": [2, 3], "front": True, "groups": 2, "adjust": ["class"]}
    keys = TINY | changes
    flags = [f"--set={key}={json.dumps(value).strip(chr(34))}" for key, value in keys.items()]
    command_line(fresh, "run", "tiny.csv", "--labels=labels.csv", *flags, "--out=out")
    answer = analyze(fresh / "tiny.csv", labels=fresh / "labels.csv", threads=3, **keys)
    answer.save(fresh / "saved" / ANSWER)
    assert tables(fresh / "out") == tables(fresh / "saved")
    saved, made = (
        {path.relative_to(folder) for path in (folder / ANSWER).rglob("[!.]*")}
        for folder in (fresh / "saved", fresh / "out")
    )
    assert saved == made


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.long
def test_a_survey_that_is_spread_over_jobs_gives_what_python_does(fresh):
    keys = TINY | {"preset": "text", "ranks": None, "runs_per_job": 25, "exclude_features": ["x1*"]}
    keys["k"] = 16  # above the start, and outside the survey
    configure(fresh, **keys)
    assert "rule fit:" in snakemake(fresh, "--cores=2")
    assert not pending(fresh)
    configure(fresh, **keys | {"k": 9, "labels": None})
    assert pending(fresh) == {"annotate": 1, "fit": 1} | LAST_STEPS
    answer = analyze(fresh / "tiny.csv", labels=fresh / "labels.csv", threads=3, **keys)
    assert_same_tables(fresh, answer)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_key_that_takes_several_files_gets_them_all(fresh, monkeypatch):
    """As a pattern, a list and a sheet of paths, where the key takes those."""
    assert Settings.keys_taking(list[File]) == ["gene_sets"]  # besides the two keys `matrix`
    monkeypatch.chdir(fresh)
    values = pd.read_csv("tiny.csv", index_col=0)
    parts = [f"val/{name}.csv" for name in "abc"]
    (fresh / "val").mkdir()
    for start, path in enumerate(parts):
        values.iloc[:, start::3].to_csv(path)
    (fresh / "paths.csv").write_text("\n".join(["path", *parts]))
    for start in (0, 1):
        genes = [f"x{number}" for number in range(20 * start, 20 * start + 20)]
        (fresh / f"{start}.gmt").write_text("\t".join([f"set{start}", "", *genes]))
    forms = {"pattern": "val/*.csv", "list": parts, "sheet": "paths.csv"}
    keys = TINY | {
        "preset": "bulk",
        "expect": None,
        "gene_sets": ["0.gmt", "1.gmt"],
        "cohorts": {name: {"matrix": matrix} for name, matrix in forms.items()},
    }
    configure(fresh, matrix="val/*.csv", labels=None, **keys)
    snakemake(fresh, "--cores=2")
    answer = analyze("val/*.csv", progress=False, **keys)
    assert_same_tables(fresh, answer)
    assert [len(answer.tables[f"cohorts/{name}/H"]) for name in forms] == [24] * 3
    assert set(answer.tables["gene_sets"]["set"]) == {"set0", "set1"}


@pytest.mark.long
def test_as_a_module(fresh, reference):
    """The host has keys, a default target and handlers of its own, and makes the matrix."""
    (fresh / "tiny.csv").rename(fresh / "raw.csv")
    configure(fresh)
    (fresh / "Snakefile").write_text(f"""
configfile: "mine.yaml"
config["genome"] = "hg38"
config["sources"] = {SOURCES}
rule all:
    input: "{ANSWER}/report.html", "results/work/downloads/allaml.npz"
    output: touch("host.done")
rule count:
    output: "tiny.csv"
    shell: "cp raw.csv tiny.csv"
onsuccess:
    shell("touch host.ended")
module nmf:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: config
use rule * from nmf as nmf_*
""")
    execute("snakemake", "--cores=2", cwd=fresh)
    assert (fresh / "host.done").exists() and (fresh / "host.ended").exists()
    assert tables(fresh) == tables(reference)
    assert "Nothing to be done" in execute("snakemake", "--cores=2", cwd=fresh)

    (fresh / "results/hosts_own.txt").touch()
    (fresh / ANSWER / "enrichment/mine.txt").touch()
    (fresh / "other.gmt").write_text("set\t\tunknown\n")  # the answer's own job fails on it
    configure(fresh, gene_sets="other.gmt")
    execute("snakemake", "--dry-run", cwd=fresh)
    assert not (fresh / "results/previous").exists()
    assert "kept in results/previous" in execute("snakemake", "--cores=2", cwd=fresh, ok=False)
    assert tables(fresh, "results/previous/datasets/tiny") == tables(reference)
    assert not (fresh / "results/previous/hosts_own.txt").exists()
    displaced = [path.name for path in fresh.glob("results/displaced/**/*.*")]
    assert displaced == ["mine.txt"]


@pytest.mark.parametrize(
    ("changes", "jobs"),
    [
        ({}, {}),
        ({"markers": 5}, LAST_STEPS),
        ({"k": 3}, LAST_STEPS),
        ({"k": 4}, {"fit": 1} | LAST_STEPS),
        ({"labels": None}, {"annotate": 1} | LAST_STEPS),
        ({"options": {"beta": 1}}, {"survey": 1} | LAST_STEPS),
    ],
)
def test_a_changed_key_reruns_what_depends_on_it(finished, changes, jobs):
    configure(finished, **changes)
    assert pending(finished) == jobs


def test_more_ranks_keep_the_files_of_a_large_survey(fresh):
    configure(fresh, runs_per_job=100)
    snakemake(fresh, "--cores=2", "--until=fit")
    before = blocks_in(fresh)
    configure(fresh, ranks=[3, 4], runs_per_job=100)
    snakemake(fresh, "--cores=2", "--until=fit")
    assert [path.name for path, _ in blocks_in(fresh).items() - before.items()] == ["k4-1of1.npz"]


def test_small_data_has_one_survey_job_and_large_data_many(fresh, monkeypatch):
    monkeypatch.chdir(fresh)
    assert not plan_of(fresh).first_fits("tiny")
    with (fresh / "tiny.csv").open("ab") as file:
        file.truncate(500_000_000)
    configure(fresh, ranks="2:12", restarts=20, resamples=20)
    assert len(plan_of(fresh).first_fits("tiny")) > 20


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_labels_are_read_to_prepare_only_if_they_may_hold_a_batch(fresh, monkeypatch, encoding):
    monkeypatch.chdir(fresh)
    (fresh / "labels.csv").write_text("id,class,Platte ä\n", encoding)
    for column, is_read in (("plate", False), ("Platte ä", True), ("label", True)):
        configure(fresh, adjust=[column], label_column="class")
        assert ("labels" in plan_of(fresh).read_to_prepare("tiny")) == is_read
        assert plan_of(fresh).preparation("tiny")["sheets"]["label_column"] is None


def test_an_input_swapped_for_an_older_file_is_noticed(finished):
    (finished / "tiny.csv").write_text((finished / "tiny.csv").read_text().replace("x3,", "y3,"))
    os.utime(finished / "tiny.csv", (0, 0))
    assert pending(finished)["prepare"] == 1


NEW_METHOD = """
from dataclasses import dataclass

from sparsenmf.solvers.methods.multiplicative import Mu


@dataclass
class Cut(Mu):
    below: float = 0.0

    def finish(self):
        self.H[self.H < self.below * self.H.max(axis=0)] = 0
"""


@pytest.mark.long
def test_a_new_method_is_one_file_and_one_line(fresh, tmp_path):
    line = '    "cut": Method("cut", "Cut", "Cut", ("below",)),\n'
    edited = edited_workflow(
        tmp_path, "src/sparsenmf/solvers/registry.py", "METHODS = {\n", "METHODS = {\n" + line
    )
    (tmp_path / "src/sparsenmf/solvers/methods/cut.py").write_text(NEW_METHOD)
    shutil.copy(fresh / "tiny.csv", fresh / "again.csv")

    def run(values, *targets):
        compare = {"methods": {"mu": {}, "cut": {"below": values}}, "runs": 2, "consensus": None}
        entry = TINY | {"matrix": "tiny.csv", "labels": "labels.csv"}
        swept = compare | {"fronts": {"cut": {"below": [0.2, 1]}}, "nmf_runs": 2}
        datasets = {
            "tiny": entry | {"compare": swept},
            "again": entry | {"matrix": "again.csv", "compare": compare, "runs_per_job": 20},
        }
        config = yaml.safe_dump({"papers": [], "datasets": datasets}, sort_keys=False)
        (fresh / "mine.yaml").write_text(config)
        snakemake(fresh, *targets, "--cores=2", **edited)

    run([1], f"{ANSWER}/report.html", "results/compare.tsv")
    cells = table(fresh / ANSWER / "compare/table.tsv").set_index(["method", "measure"])
    assert cells.ours["cut", "zeros_H"] > 66 > cells.ours["mu", "zeros_H"]
    assert (
        table(fresh / ANSWER / "compare/fronts.tsv").query("method == 'cut'").nonzero.min() < 0.34
    )
    tally = table(fresh / "results/compare.tsv").set_index("measure")
    assert (tally.ties["purity"], tally.ties_on["purity"]) == (2, "tiny, again")
    assert "The methods compared" in (fresh / ANSWER / "report.html").read_text()


def test_a_run_with_nothing_to_do_still_ends_with_the_findings(finished):
    said = snakemake(finished, "--cores=1")
    claim = json.loads((finished / ANSWER / "summary.json").read_text())["headline"][0]["claim"]
    assert "Nothing to be done" in said and f"The data set tiny:\n{claim}" in said
    assert said.endswith(f"Report: {finished / ANSWER}/report.html\n")
    assert "Report:" not in snakemake(finished, "--cores=1", "--dry-run")
