"""The rule graph is the real flow of data: a job reads its inputs, and makes its outputs."""

import os
import re
import shutil
import sys

import pytest
import yaml
from helpers import ROOT, execute, program, table
from workflow_helpers import (
    ANSWER,
    SMALL_PAPERS,
    TINY,
    assert_same_tables,
    blocks_in,
    configure,
    copied_workflow,
    edited_workflow,
    fits,
    pending,
    snakemake,
    tables,
    write_shadowing_snakefile,
)

from benchmarks.study import write_study
from sparsenmf import analyze, read_matrix

pytestmark = [pytest.mark.workflow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]

# A search over the ranks, in shards, with every kind of input and every optional file.
STUDY = TINY | {
    "matrix": ["cells/donor01.h5ad", "cells/donor02.h5", "cells/donor03"],
    "preset": "single-cell",
    "labels": "arms.csv",
    "label_column": "arm",
    "sample_sheet": "plates.csv",
    "adjust": ["plate"],
    "exclude_features": "unwanted.txt",
    "survival": {"time": "days", "event": "died"},
    "keep_samples": {"arm": ["a", "b"]},
    "donor": "file",
    "gene_sets": ["sets.gmt"],
    "reference": "known.csv",
    "cohorts": {"again": {"matrix": "cells/donor03", "recentre": True, "labels": "types.csv"}},
    "shards_from": 100,
    "survey_samples": 200,
    "ranks": None,
    "front": True,
    "compare": {
        "methods": {"hals": {}, "mine": {"function": "code/my_nmf.py:fit", "iterations": 5}},
        "runs": 2,
        "consensus": {"methods": ["hals"], "ranks": [2], "runs": 2},
    },
}


def write_study_files(folder):
    write_study(folder / "cells", 600, files=3, genes=1000)
    (folder / "arms.csv").write_text("sample,arm\ndonor01,a\ndonor02,b\ndonor03,a\n")
    rows = ["sample,plate,days,died", "donor01,p,5,1", "donor02,q,9,0", "donor03,q,7,1"]
    (folder / "plates.csv").write_text("\n".join(rows))
    shutil.copytree(ROOT / "examples", folder / "code")
    (folder / "unwanted.txt").write_text("*7\n")
    cohort = read_matrix(folder / "cells/donor03")
    (folder / "sets.gmt").write_text("\t".join(["first", "", *cohort.features[:30]]))
    weights = (f"{name},{place % 3},1\n" for place, name in enumerate(cohort.features[:60]))
    (folder / "known.csv").write_text("gene,a,b\n" + "".join(weights))
    types = (f"{name},{'xy'[place % 2]}\n" for place, name in enumerate(cohort.samples))
    (folder / "types.csv").write_text("sample,type\n" + "".join(types))


def write_config(folder, part, **changes):
    study = {"papers": [], "datasets": {"tiny": STUDY | changes}}
    (folder / "mine.yaml").write_text(yaml.safe_dump(SMALL_PAPERS if part == "papers" else study))


def assert_all_was_made(folder, part, monkeypatch):
    if part == "papers":
        assert len(table(folder / "results/scorecard.tsv")) > 100
        assert (folder / "results/report.html").stat().st_size > 1e6
        return
    page = (folder / ANSWER / "report.html").read_text()
    assert all(part in page for part in ("Kaplan–Meier curves", "Tests by donor", "cohorts/again/"))
    assert table(folder / ANSWER / "compare/runs.tsv").error.notna().sum() == 4
    monkeypatch.chdir(folder)
    keys = STUDY | {"compare": False, "progress": False}
    assert_same_tables(folder, analyze(keys.pop("matrix"), **keys))


def test_every_job_of_a_study_runs_in_a_minimal_shadow_folder(tmp_path, monkeypatch):
    write_study_files(tmp_path)
    write_config(tmp_path, "study")
    write_shadowing_snakefile(tmp_path, ROOT)
    said = snakemake(tmp_path, "all", "probe", "--cores=2", "--scheduler=greedy", root=tmp_path)
    assert re.search(r"^read_files +2$", said, re.M) and re.search(r"^shard_pass +8$", said, re.M)
    logs = tmp_path / "logs/datasets/tiny"
    assert "donor01" not in (logs / "prepare.log").read_text().split("We read")[0]
    assert " on shard " not in (logs / "answer.log").read_text()
    assert_all_was_made(tmp_path, "study", monkeypatch)
    assert list(table(tmp_path / ANSWER / "clusters.tsv").label[199:201]) == ["a", "b"]

    assert not pending(tmp_path, "all", root=tmp_path)
    (tmp_path / "sets.gmt").write_text((tmp_path / "sets.gmt").read_text().replace("first", "one"))
    again = pending(tmp_path, "all", root=tmp_path)
    assert "answer" in again and not {"prepare", "survey", "shard_pass"} & set(again)
    write_config(tmp_path, "study", k=3)
    again = pending(tmp_path, "all", root=tmp_path)
    assert "shard_pass" in again and not {"prepare", "survey"} & set(again)
    (tmp_path / "cells/donor03/barcodes.tsv").write_text("edited")
    assert pending(tmp_path, "all", root=tmp_path)["read_files"] == 2


def test_the_papers_need_neither_the_analysis_nor_an_undeclared_file(tmp_path):
    (copy := tmp_path / "copy").mkdir()
    env = copied_workflow(copy)["env"]
    for folder in ("src/sparsenmf/analysis", "scripts/datasets", "workflow/rules/datasets"):
        shutil.rmtree(copy / folder)
    assert "No module" in execute(
        sys.executable, "-c", "import sparsenmf.analysis", env=env, ok=False
    )
    write_config(tmp_path, "papers")
    write_shadowing_snakefile(tmp_path, copy)
    snakemake(tmp_path, "all", "probe", "--cores=2", "--scheduler=greedy", root=tmp_path, env=env)
    assert_all_was_made(tmp_path, "papers", None)


def run_without_a_shared_folder(tmp_path, storage):
    """The user's files and the results are only in the storage. Each job has its own copies."""
    program("rsync")
    snakemake(
        tmp_path,
        "--executor=cluster-generic",
        "--cluster-generic-submit-cmd=sh -c 'NODE=$$ sh \"$0\" >> jobs.log 2>&1 & echo $!'",
        "--jobs=2",
        "--local-cores=2",
        "--seconds-between-status-checks=1",
        "--default-storage-provider=fs",
        f"--default-storage-prefix={storage}",
        f"--remote-job-local-storage-prefix={tmp_path}/nodes/$NODE",
        *("--shared-fs-usage", "persistence", "software-deployment", "sources", "source-cache"),
    )
    assert not (tmp_path / "results").exists()


def test_a_small_matrix_needs_no_shared_folder(fresh, reference):
    (storage := fresh.parent / "storage").mkdir()
    for name in ("tiny.csv", "labels.csv"):
        shutil.move(fresh / name, storage)
    shutil.move(fresh / "mine.yaml", fresh.parent)
    run_without_a_shared_folder(fresh.parent, storage)
    assert tables(storage) == tables(reference)


@pytest.mark.long
@pytest.mark.parametrize("part", ["study", "papers"])
def test_jobs_that_share_no_input_or_output_folder(tmp_path, part, monkeypatch):
    storage = tmp_path / "storage"
    write_study_files(storage)
    write_config(tmp_path, part, runs_per_job=100)  # so the search has a job for each rank
    run_without_a_shared_folder(tmp_path, storage)
    assert len(list(tmp_path.glob("nodes/*"))) > 10
    assert_all_was_made(storage, part, monkeypatch)


def test_forceall_fits_again_to_the_same_tables(finished, reference):
    [before] = blocks_in(finished).values()
    snakemake(finished, "--cores=2", "--forceall")
    [after] = blocks_in(finished).values()
    assert after > before and fits(finished) == fits(reference)
    assert (finished / "logs/datasets/tiny/survey.log").read_text().count("fitted") == 18
    assert "fitted" not in (finished / "logs/datasets/tiny/answer.log").read_text()
    assert tables(finished) == tables(reference) and not (finished / "results/displaced").exists()


def test_the_summary_lists_every_file_and_deleting_all_output_leaves_none(finished):
    rows = [line.split("\t") for line in snakemake(finished, "--detailed-summary").splitlines()]
    inputs = {row[0]: row[4].split(",") for row in rows if len(row) > 4}
    made = {path for path in (finished / "results").rglob("[!.]*") if path.is_file()}
    assert not {
        path
        for path in (path.relative_to(finished) for path in made)
        if str(path) not in inputs and str(path.parent) not in inputs
    }
    assert inputs["results/work/datasets/tiny/data.npz"] == ["tiny.csv"]
    assert "results/work/datasets/tiny/fits/survey.npz" in inputs[f"{ANSWER}/W.tsv"]
    snakemake(finished, "--delete-all-output", "--cores=1")
    assert not any(path.exists() for path in made) and (finished / "tiny.csv").exists()


def test_a_missing_fit_is_an_error(finished):
    """The answer is made to ask for a rank that the survey lacks."""
    configure(finished, ranks=[3, 4])
    said = snakemake(finished, f"{ANSWER}/W.tsv", "--cores=1", "--allowed-rules=answer", ok=False)
    assert re.search(r"the fit snmf_r-k4-\S+ is in none of this job's input files", said)


def test_what_an_edit_of_the_code_reruns(finished, tmp_path):
    """A copy of the workflow stands for a new installation, whose files all have new dates."""
    reader = "src/sparsenmf/analysis/read/table.py"
    edited = edited_workflow(tmp_path, reader, "\n\ndef ", "\n\n# A remark.\ndef ")
    for path in tmp_path.glob("scripts/*/*.py"):
        os.utime(path)
    assert pending(finished, **edited) == {}
    edited_workflow(
        tmp_path, "src/sparsenmf/analysis/report/wording.py", "\n\ndef ", "\n\nX = 1\ndef "
    )
    assert pending(finished, **edited) == {"answer": 1, "dataset_report": 1}
    edited_workflow(tmp_path, reader, "# A remark.", "X = 1")
    assert "survey" in pending(finished, **edited)


def test_a_new_numpy_refits(finished, tmp_path):
    (tmp_path / "numpy-99.dist-info").mkdir()
    (tmp_path / "numpy-99.dist-info/METADATA").write_text("Name: numpy\nVersion: 99\n")
    assert "survey" in pending(finished, env=os.environ | {"PYTHONPATH": str(tmp_path)})


def test_a_touched_input_reruns_nothing(finished):
    with (finished / "labels.csv").open("a") as file:
        file.write("\n")
    os.utime(finished / "tiny.csv")
    assert set(pending(finished, "--max-checksum-file-size=0")) == {
        "annotate",
        "answer",
        "dataset_report",
    }


def test_a_file_whose_name_snakemake_would_read_as_wildcards(fresh):
    shutil.move(fresh / "tiny.csv", fresh / "{x} <y>.csv")
    configure(fresh, matrix="{x} <y>.csv")
    said = snakemake(fresh, "results/work/datasets/tiny/data.npz", "--cores=1")
    [link] = re.findall(r"input: (\S+)", said)
    assert (fresh / link).samefile(fresh / "{x} <y>.csv")


def test_keys_from_the_command_line_and_repeated_keys(finished):
    def jobs(keys):
        return pending(finished, "--config", f"datasets={{tiny: {{{keys}}}}}")

    assert jobs("restarts: 2, ranks: [3], labels: labels.csv") == {}
    assert jobs("k: 2") == {"fit": 1, "answer": 1, "dataset_report": 1}
    with (finished / "mine.yaml").open("a") as file:
        file.write("datasets:\n  other: {matrix: tiny.csv}\n")
    said = snakemake(finished, "--dry-run", ok=False)
    assert re.search(r"mine.yaml, lines 1 and \d+: the key `datasets` is written twice", said)
