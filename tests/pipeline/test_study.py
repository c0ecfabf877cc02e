"""A study of several files, in shards, through the workflow."""

import re

import numpy as np
import pytest
from helpers import table
from workflow_helpers import ANSWER, TINY, assert_same_tables, configure, pending, snakemake

from benchmarks.study import write_study
from sparsenmf import analyze

pytestmark = pytest.mark.workflow

KEYS = {"preset": "single-cell", "adjust": ["file"], "shards_from": 100, "survey_samples": 200}


@pytest.mark.long  # test_rule_graph.py runs a study too, whose files are a list
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_jobs_share_the_passes_and_give_what_one_process_does(fresh):
    write_study(fresh / "cells", 600, files=3, genes=1000)
    (fresh / "arms.csv").write_text("sample,class\ndonor01,a\ndonor02,b\ndonor03,a\n")
    keys = TINY | KEYS
    configure(fresh, matrix="cells/donor*", labels="arms.csv", **keys)
    jobs = snakemake(fresh, "--cores=2")
    assert re.search(r"^read_files +2$", jobs, re.M) and re.search(r"^shard_pass +14$", jobs, re.M)
    assert (
        "donor01" not in (fresh / "logs/datasets/tiny/prepare.log").read_text().split("We read")[0]
    )
    assert " on shard " not in (fresh / "logs/datasets/tiny/answer.log").read_text()
    answer = analyze(f"{fresh}/cells/donor*", labels=fresh / "arms.csv", progress=False, **keys)
    assert_same_tables(fresh, answer)
    assert not pending(fresh)
    assert list(answer.tables["clusters"].label[199:201]) == ["a", "b"]

    (fresh / "arms.csv").write_text("sample,class\ndonor01,b\ndonor02,b\ndonor03,a\n")
    assert set(pending(fresh)) == {"annotate", "answer", "dataset_report"}
    configure(fresh, matrix="cells/donor*", labels="arms.csv", **keys, k=3)
    assert set(pending(fresh)) == {"annotate", "shard_pass", "answer", "dataset_report"}
    (fresh / "cells/donor03/barcodes.tsv").write_text("edited")
    assert pending(fresh)["read_files"] == 2


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_small_files_with_many_samples_are_sharded_without_further_jobs(fresh):
    """The plan goes by the files' size, and only reading them shows the number of samples."""
    values = np.random.default_rng(0).poisson(np.tile(np.eye(3) * 9 + 1, (3, 7000)))
    np.save(fresh / "wide.npy", values)
    keys = TINY | {"method": "hals", "survey_samples": 100}
    configure(fresh, matrix="wide.npy", labels=None, **keys)
    assert "shard_pass" not in snakemake(fresh, f"{ANSWER}/W.tsv", "--cores=2")
    assert len(list(fresh.glob("results/work/datasets/tiny/shards/prepared/*.h5"))) > 1
    assert len(table(fresh / ANSWER / "H.tsv")) == 21_000
