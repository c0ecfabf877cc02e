"""What cluster jobs hold, against what they ask for: `python -m benchmarks.job_memory [CASE ...]`.

A case is `papers`, `example`, the name of a real set, or a number of generated cells. Each starts
with no compiled kernels, and each job has all the threads that it asks for.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml

from benchmarks import watched_job
from benchmarks.real import SHARED
from benchmarks.study import write_study
from sparsenmf.data.keys import Plain
from sparsenmf.experiments.report.tsv import write_tsv
from sparsenmf.pipeline.config import workflow_root

ROOT = workflow_root()
REAL: dict[str, Plain] = {
    "golub": {"preset": "microarray", "front": True, "compare": True},
    "kang_ifnb": {"preset": "single-cell"},
    "classic3": {"preset": "text", "front": True},
    "newsgroups20": {"preset": "text"},
    "pcawg_breast": {"preset": "signatures"},
}


def config_of(case: str, folder: Path) -> Plain:
    if case in ("papers", "example"):
        return {"sources": {"folders": [str(SHARED / "data")]}}
    entry: Plain
    if case.isdecimal():
        write_study(folder / "study", int(case))
        entry = {"matrix": "study/donor*", "preset": "single-cell", "adjust": ["file"]}
    else:
        [matrix] = (SHARED / "real" / case).glob("matrix.*")
        entry = REAL[case] | {"matrix": str(matrix), "cohorts": {"again": {"matrix": str(matrix)}}}
    return {"papers": [], "datasets": {case: entry}}


def measure(case: str, folder: Path) -> pd.DataFrame:
    """Return each rule's job that came nearest to its request."""
    (folder / "mine.yaml").write_text(yaml.safe_dump(config_of(case, folder)))
    submit = shlex.join([sys.executable, watched_job.__file__]) + " {rule} {resources.mem_mb}"
    command = [sys.executable, "-m", "snakemake", "example" if case == "example" else "all"]
    command += [f"--snakefile={ROOT / 'Snakefile'}", "--configfile=mine.yaml", "--quiet=all"]
    command += ["--executor=cluster-generic", f"--cluster-generic-submit-cmd={submit}"]
    command += ["--jobs=1", "--local-cores=1", "--seconds-between-status-checks=1"]
    environment = os.environ | {"SPARSENMF_CACHE": str(folder / "kernels")}
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    jobs = pd.read_csv(folder / "memory.tsv", sep="\t", names=["rule", "asked_mib", "held_mib"])
    jobs = jobs.assign(case=case, share=(jobs.held_mib / jobs.asked_mib).round(2))
    return jobs.sort_values("share", ascending=False).drop_duplicates("rule")


def main(cases: list[str]) -> None:
    tables = []
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            tables.append(measure(case, Path(folder)))
        print(tables[-1].to_string(index=False), flush=True)
    write_tsv("results/benchmarks/job_memory.tsv", pd.concat(tables))


if __name__ == "__main__":
    main(sys.argv[1:] or ["papers", "example", *REAL, "100000", "1000000"])
