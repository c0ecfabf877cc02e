"""The Pythons, the lower bounds and the profiles that the README names."""

import os
import re
import shutil
import sys
import tomllib

import pytest
import yaml
from helpers import ROOT, environment, execute, real_figures, table
from packaging.requirements import Requirement
from packaging.version import Version
from workflow_helpers import ANSWER, SMALL_PAPERS, TINY, snakemake, tables, write_inputs

from sparsenmf.experiments.runs import load_runs

EXAMPLE = "results/datasets/example"
shares_a_run = pytest.mark.xdist_group("short run")


def test_ci_runs_the_pythons_that_the_readme_names():
    [(oldest, newest)] = re.findall(
        r"Python (3\.\d+) to (3\.\d+)", (ROOT / "README.md").read_text()
    )
    script = (ROOT / ".ci/run").read_text()
    assert f"\nPYTHON=$(python_at {newest})" in script
    assert f"\nOLDEST_PYTHON=$(python_at {oldest})" in script
    github = yaml.safe_load((ROOT / ".github/workflows/test.yaml").read_text())
    jobs = [tuple(job.values()) for job in github["jobs"]["test"]["strategy"]["matrix"]["include"]]
    minors = range(Version(oldest).minor, Version(newest).minor + 1)
    assert set(jobs) == {(oldest, "test-oldest"), *((f"3.{minor}", "test") for minor in minors)}


def test_the_oldest_environment_has_every_dependency_at_its_lower_bound():
    pins = dict(line.split("==") for line in (ROOT / "tests/deployment/oldest.txt").open())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        [bound] = (each.version for each in needed.specifier if each.operator == ">=")
        assert Version(pins[needed.name]) == Version(bound), needed


@pytest.mark.workflow
@pytest.mark.parametrize(
    "use", ["include: {!r}", "module nmf:\n snakefile: {!r}\nuse rule * from nmf as nmf_*"]
)
def test_every_rule_is_local_or_asks_for_memory_and_time(tmp_path, use):
    (tmp_path / "Snakefile").write_text(f"""
{use.format(str(ROOT / "Snakefile"))}
for each in workflow.rules:
    is_local = each.norun or each.name in workflow._localrules
    print("fits" if is_local or {{"mem_mb", "runtime"}} <= set(each.resources) else "lacks", each)
""")
    said = snakemake(tmp_path, "--list-rules", root=tmp_path)
    assert len(re.findall(r"^fits ", said, re.M)) > 30
    assert re.findall(r"^lacks (\w+)", said, re.M) == []


def write_short_run(folder):
    """Both papers, and a data set that needs the rules that are derived from others."""
    write_inputs(folder)
    rows = "".join(f"x{number},{number + 1},{number % 3 > 0:d}\n" for number in range(18))
    (folder / "follow_up.csv").write_text(f"sample,days,died\n{rows}")
    tiny = TINY | {
        "matrix": "tiny.csv",
        "sample_sheet": "follow_up.csv",
        "survival": {"time": "days", "event": "died"},
        "compare": {"methods": ["hals"], "runs": 2, "consensus": None},
    }
    (folder / "mine.yaml").write_text(yaml.safe_dump(SMALL_PAPERS | {"datasets": {"tiny": tiny}}))


@pytest.fixture(scope="module")
def short_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("short")
    write_short_run(folder)
    with real_figures():  # also by the oldest matplotlib
        snakemake(folder, "all", "example", "--cores=2")
    return folder


@shares_a_run
@pytest.mark.workflow
@pytest.mark.oldest
@pytest.mark.long  # on the newest Python, `make test` has the whole reproduction
def test_a_short_reproduction_and_the_example(short_run):
    assert len(table(short_run / "results/scorecard.tsv")) > 100
    assert "printed results" in (short_run / "results/report.html").read_text()
    assert table(short_run / EXAMPLE / "groups.tsv").group.nunique() == 3
    assert "We found 3 groups" in (short_run / EXAMPLE / "report.html").read_text()
    assert (short_run / ANSWER / "cox.png").exists()


def run_through_the_generic_profile(folder, *targets):
    """The profile's own commands run, with a scheduler that kills the first job."""
    env = environment()
    env["PATH"] = f"{ROOT / 'tests/deployment/sge'}{os.pathsep}{env['PATH']}"
    profile = ["--profile", ROOT / "profiles/generic", "--seconds-between-status-checks=1"]
    return snakemake(folder, *targets, *profile, "--jobs=3", env=env)


@pytest.mark.workflow
def test_the_generic_profile_submits_retries_and_gives_the_same_tables(fresh, reference):
    config = yaml.safe_load((fresh / "mine.yaml").read_text())
    shutil.copy(ROOT / "examples/my_nmf.py", fresh)
    mine = {"mine": {"function": "my_nmf.py:fit", "iterations": [5, "many"]}}
    config["datasets"]["tiny"]["compare"] = {"methods": mine, "consensus": None}
    (fresh / "mine.yaml").write_text(yaml.safe_dump(SMALL_PAPERS | config))
    cell = "results/work/runs/allaml/snmf_r/beta=0.01/k3.npz"
    said = run_through_the_generic_profile(fresh, f"{ANSWER}/compare/runs.tsv", cell)
    assert table(fresh / ANSWER / "compare/runs.tsv").error.notna().sum() == 5
    assert 'File "my_nmf.py"' in said and "tiny: the methods compared" in said
    assert "localrule annotate:" in said and "\nrule runs:" in said
    assert tables(fresh) == tables(reference)
    [runs] = load_runs([fresh / cell])
    assert runs.experiment.fitting.options == {"beta": 0.01} and len(runs.done) == 2

    submitted = (fresh / "submitted").read_text().splitlines()
    asked = [re.search(r"smp (\d) -l h_rss=(\d+)M -l h_rt=(\d+) (.*)", job) for job in submitted]
    assert all(asked) and {job[1] for job in asked} == {"1", "4"}
    first, retry = (job for job in asked if job[4] == asked[0][4])
    assert int(retry[3]) == 2 * int(first[3]) >= 1200
    assert int(retry[2]) == pytest.approx(2 * int(first[2]), abs=1)


@shares_a_run
@pytest.mark.workflow
@pytest.mark.long
def test_the_generic_profile_runs_both_papers_and_every_derived_rule(short_run, tmp_path):
    write_short_run(tmp_path)
    said = run_through_the_generic_profile(tmp_path, "all", "example")
    for rule in ("kim_park_figure2", "dataset_point", "dataset_figure", "compare_table"):
        assert f"localrule {rule}:" in said
    same_tables = ROOT / "tests/deployment/same_tables.py"
    execute(sys.executable, same_tables, tmp_path / "results", short_run / "results")
