import json
import re
import shutil
import time
from contextlib import suppress

import pandas as pd
import psutil
import yaml
from helpers import ROOT, environment, execute, planted

from sparsenmf.analysis.plan.plan import Plan
from sparsenmf.data import storage
from sparsenmf.experiments.report.tsv import tsv_text
from sparsenmf.experiments.runs import load_runs
from sparsenmf.pipeline.config import load, read_yaml

ODD_NAMES = ["<b>", "a_b%", "=1+1", "007", "$x^$", "</script><img src=x onerror=alert(1)>"]
TINY = {"ranks": [3], "restarts": 2, "resamples": 5}
TINY_FLAGS = [f"--set={key}={value}" for key, value in TINY.items()]
SOURCES = {"folders": [str(ROOT / "resources"), str(ROOT.parent / "shared/data")]}
BRIEF = {"stopping": {"max_iter": 30}}
SMALL_PAPERS = {
    "sources": SOURCES,
    "kim_park": BRIEF
    | {
        "runs": 2,
        "restarts": 2,
        "alphas": [0.01],
        "betas": [0.01],
        "consensus": {"runs": 3, "ranks": [4]},
        "sweeps": {"pgd_s_h": [0.4], "cnmf_beta": [1]},
    },
    "foley": BRIEF
    | {
        "nmf_runs": 2,
        "psa": {"iterations": 20},
        "comparison": BRIEF
        | {"seeds": 1, "sweeps": dict.fromkeys(["pgd", "gdcls", "snmf_liu", "lnmf"])},
    },
}
ANSWER = "results/datasets/tiny"
PREPARED = "results/work/datasets/tiny/data.npz"


def write_inputs(folder):
    """A small matrix with awkward names, an empty row and an empty sample, and its labels."""
    values, classes = planted(features=60, samples=24)
    values[-1], values[:, -1] = 0, 0
    values[: len(ODD_NAMES), :4] += 300
    features, samples = (
        [*ODD_NAMES, *(f"x{n}" for n in range(size))][:size] for size in values.shape
    )
    pd.DataFrame(values, features, samples).to_csv(folder / "tiny.csv")
    labels = pd.DataFrame({"id": samples, "class": [ODD_NAMES[int(c[-1]) - 1] for c in classes]})
    labels[::-1].to_csv(folder / "labels.csv", index=False)


def configure(folder, **changes):
    entry = {"matrix": "tiny.csv", "labels": "labels.csv"} | TINY | changes
    (folder / "mine.yaml").write_text(yaml.safe_dump({"papers": [], "datasets": {"tiny": entry}}))


def command(folder, *arguments, root=ROOT):
    config = ["--configfile", folder / "mine.yaml"] if (folder / "mine.yaml").exists() else []
    return [
        "snakemake",
        *arguments,
        "--snakefile",
        root / "Snakefile",
        "--directory",
        folder,
        *config,
    ]


def snakemake(folder, *arguments, root=ROOT, **options):
    return execute(*command(folder, *arguments, root=root), **options)


def command_line(folder, *arguments, **options):
    return execute("sparsenmf", *arguments, cwd=folder, **options)


def jobs_of(run):
    with suppress(psutil.Error):
        jobs = [p for p in run.children(recursive=True) if "/scripts/" in "".join(p.cmdline()[1:2])]
        return [job for job in jobs if job.parent() not in jobs]  # not a job's own helpers
    return []


def wait_for_job(run, number):
    """Counting jobs, not seconds, keeps the moments spread over the run on any machine."""
    seen = []
    while run.poll() is None and len(seen) < number:
        seen += [job for job in jobs_of(run) if job not in seen]
        time.sleep(0.02)
    return seen[-1]


def plan_of(folder):
    """The plan of jobs, without Snakemake. It must be used in `folder`."""
    return Plan(load(read_yaml(folder / "mine.yaml")))


def pending(folder, *arguments, **options):
    """How many jobs of each rule a run would start."""
    listing = snakemake(folder, *arguments, "--dry-run", "--cores=1", **options)
    counts = dict(re.findall(r"^(\w+) +(\d+)$", listing, re.M))
    return {rule: int(count) for rule, count in counts.items() if rule not in ("total", "all")}


def blocks_in(folder):
    """When each file of fits was made."""
    paths = [*folder.glob("results/work/*/*/fits/*.npz"), *folder.glob("results/work/**/k*.npz")]
    return {path: path.stat().st_mtime_ns for path in paths}


def fits(folder):
    """All that is stored of each run, but for its time."""
    found = {
        (runs.experiment.identity, run.number): storage.digest(vars(run) | {"seconds": 0})
        for runs in load_runs(blocks_in(folder))
        for run in runs.all
    }
    assert found
    return found


def copied_workflow(folder):
    """Returns the options with which `snakemake` runs the copy."""
    for name in ("Snakefile", "config.yaml", "envs", "profiles", "scripts", "src", "workflow"):
        if not (folder / name).exists():
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(
                ROOT / name, folder / name
            )
    return {"root": folder, "env": environment(PYTHONPATH=str(folder / "src"))}


def edited_workflow(folder, file, old, new):
    options = copied_workflow(folder)
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new))
    return options


def tables(folder, answer=ANSWER):
    found = {path.name: path.read_bytes() for path in (folder / answer).glob("*.tsv")}
    assert len(found) >= 10
    return found | {"summary": (folder / answer / "summary.json").read_bytes()}


def write_shadowing_snakefile(folder, root):
    """A workflow whose jobs see only their declared inputs. `probe` fails if they see mine.yaml."""
    (folder / "Snakefile").write_text(f"""
include: {str(root / "Snakefile")!r}
rule probe:
    output: "probed"
    shell: "test ! -e mine.yaml && touch {{output}}"
for each in workflow.rules:
    each.shadow_depth = "minimal"
""")


def assert_same_tables(folder, answer):
    """The files hold the bytes of an answer in Python, which need not draw its figures for this."""
    files = tables(folder)
    assert json.loads(files["summary"]) == answer.summary
    for name, table in answer.tables.items():
        assert (folder / ANSWER / f"{name}.tsv").read_bytes().decode() == tsv_text(table), name
