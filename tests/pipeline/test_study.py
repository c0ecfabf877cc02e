"""A study of several files, in shards, through the workflow."""

import re

import pytest
from workflow_helpers import ANSWER, TINY, assert_same_tables, configure, pending, snakemake

from benchmarks.study import write_study
from sparsenmf import analyze

pytestmark = pytest.mark.workflow

KEYS = {"preset": "single-cell", "adjust": ["file"], "shards_from": 100, "survey_samples": 200}


def made(folder, pattern):
    return {path: path.stat().st_mtime_ns for path in folder.glob(f"results/work/*/*/{pattern}")}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_jobs_share_the_passes_and_give_what_one_process_does(fresh):
    write_study(fresh / "cells", 600, files=3, genes=1000)
    (fresh / "arms.csv").write_text("sample,class\ndonor01,a\ndonor02,b\ndonor03,a\n")
    keys = TINY | KEYS | {"runs_per_job": None}
    configure(fresh, matrix="cells/donor*", labels="arms.csv", **keys)
    jobs = snakemake(fresh, "--cores=2")
    assert re.search(r"^gather +5$", jobs, re.M) and re.search(r"^sweep +14$", jobs, re.M)
    for step in ("prepare", "answer"):  # the jobs left them nothing to do
        assert " of shard " not in (fresh / f"logs/datasets/tiny/{step}.log").read_text()
    answer = analyze(f"{fresh}/cells/donor*", labels=fresh / "arms.csv", progress=False, **keys)
    assert_same_tables(fresh, answer)
    assert not pending(fresh)
    assert list(answer.tables["clusters"].label[199:201]) == ["a", "b"]

    # What a killed job leaves: some of its shards, and no mark.
    before = made(fresh, "tasks/*/*/*")
    lost = next(path for path in before if path.match("scoring-*/2.npz"))
    content = lost.read_bytes()
    lost.unlink()
    (fresh / "results/work/datasets/tiny/steps/score-1of2").unlink()
    (fresh / ANSWER / "summary.json").unlink()
    snakemake(fresh, "--cores=2", "--until=sweep")
    after = made(fresh, "tasks/*/*/*")
    assert [path for path in after if after[path] != before[path]] == [lost]
    assert lost.read_bytes() == content

    (fresh / "cells/donor03/barcodes.tsv").write_text("edited")
    assert pending(fresh)["gather"] == 5
