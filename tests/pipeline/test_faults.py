import logging
import random
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from helpers import environment, execute, program
from workflow_helpers import (
    ANSWER,
    PREPARED,
    TINY_FLAGS,
    command,
    command_line,
    configure,
    edited_workflow,
    snakemake,
    tables,
    wait_for_job,
)

from sparsenmf.data.atomic_files import write_text
from sparsenmf.pipeline.events import Recorder
from sparsenmf.pipeline.output_folder import Results

pytestmark = pytest.mark.workflow


def start(folder, *targets):
    arguments = list(map(str, command(folder, *targets, "--cores=2")))
    return psutil.Popen(
        arguments, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def stopped(job):
    """So that it cannot end between the look and the kill."""
    with suppress(psutil.NoSuchProcess):
        job.suspend()
        time.sleep(0.05)
        return job.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("victim", [pytest.param("job", marks=pytest.mark.long), "workflow"])
@pytest.mark.parametrize(
    "trial", [0, *(pytest.param(trial, marks=pytest.mark.long) for trial in range(1, 10))]
)
def test_after_sigkill_the_same_command_gives_the_same_results(fresh, reference, victim, trial):
    """One kill shows that a run recovers at all. `make test-long` tries ten moments of it."""
    chance, run = random.Random(f"{victim} {trial}"), start(fresh)
    job = wait_for_job(run, chance.randint(1, 4))
    time.sleep(chance.uniform(0, 0.6))
    if victim == "job":
        while not stopped(job):
            job = wait_for_job(run, 1)
        victims = [*job.children(recursive=True), job]
    else:
        run.suspend()
        victims = [*run.children(recursive=True), run]
    for process in victims:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert run.wait() != 0, "the kill did not land"
    if victim == "workflow":
        assert "--unlock" in snakemake(fresh, "--cores=2", ok=False)
        snakemake(fresh, "--unlock")
    snakemake(fresh, "--cores=2")
    assert tables(fresh) == tables(reference)


def test_a_second_snakemake_is_turned_away(fresh, reference):
    run = start(fresh, PREPARED)
    wait_for_job(run, 1)
    run.suspend()
    try:
        assert "cannot be locked" in snakemake(fresh, "--cores=1", ok=False)
    finally:
        run.resume()
    assert run.wait() == 0
    assert (fresh / PREPARED).read_bytes() == (reference / PREPARED).read_bytes()


def test_failed_jobs_say_why_and_keep_the_earlier_answer_until_it_is_remade(finished, reference):
    """A damaged intermediate file fails first, then a user's reference, and then a cut table."""
    damaged = finished / "results/work/datasets/tiny/annotations.npz"
    damaged.write_bytes(damaged.read_bytes()[:-200])
    said = snakemake(finished, "--cores=1", ok=False)
    assert f"{damaged.name}: this is damaged" in said and "delete it" in said
    assert tables(finished, "results/previous/datasets/tiny") == tables(reference)
    damaged.unlink()

    (finished / "other.csv").write_text("g,a\nunknown,1\n")
    configure(finished, reference="other.csv")
    said = snakemake(finished, "--cores=1", ok=False)
    assert "none of its features" in said and "kept in results/previous" in said
    assert tables(finished, "results/previous/datasets/tiny") == tables(reference)

    configure(finished)
    write_text(finished / "results/previous/datasets/tiny/enrichment/C9.rnk", "outdated")
    snakemake(finished, "--cores=1")
    assert tables(finished) == tables(reference) and not (finished / "results/previous").exists()

    groups = finished / ANSWER / "groups.tsv"
    groups.write_text("".join(groups.read_text().splitlines(keepends=True)[:-3]))
    said = snakemake(finished, "--cores=1", ok=False)
    assert "groups.tsv: it has" in said and "cut short" in said


@pytest.mark.long
def test_a_fault_of_ours_is_called_ours(fresh, tmp_path):
    edited = edited_workflow(
        tmp_path,
        "src/sparsenmf/analysis/components/rough.py",
        "H * ~columns",
        "H * ~columns + [1, 2]",
    )
    said = command_line(fresh, "run", "tiny.csv", *TINY_FLAGS, env=edited["env"], ok=False)
    assert "broadcast" in said and "a fault in sparsenmf" in said and "runs failed" not in said


@pytest.mark.long
def test_a_failing_disk_harms_nothing(fresh):
    """On a small file system of the test's own, which no other process sees."""
    private = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"]).returncode:
        pytest.skip("this system allows no private mounts")
    run = "sparsenmf run tiny.csv --out out " + " ".join(f"'{flag}'" for flag in TINY_FLAGS)
    script = f"""set -e; mkdir out; mount -t tmpfs -o size=50m none out
        {run}; sha256sum tiny.csv out/{ANSWER}/*.tsv > before
        mount -o remount,ro out
        if {run} --name second 2> read-only; then exit 1; fi
        mount -o remount,rw,size=$(($(du -sk out | cut -f1) + 150))k out
        if {run} --name second 2> full; then exit 1; fi
        sha256sum --check --quiet before
        mount -o remount,size=50m out
        {run} --name second; cmp out/{ANSWER}/W.tsv out/results/datasets/second/W.tsv"""
    execute(*private, "bash", "-c", script, cwd=fresh)
    for fault, message in (("read-only", "Read-only file system"), ("full", "No space left")):
        said = (fresh / fault).read_text()
        assert message in said and "run the same command again" in said and "Traceback" not in said


@pytest.mark.parametrize(("status", "limit"), [("OUT_OF_MEMORY", "memory"), ("TIMEOUT", "time")])
def test_a_job_that_slurm_killed_says_why(tmp_path, monkeypatch, capsys, status, limit):
    monkeypatch.chdir(tmp_path)
    facts = {"event": "job_error", "jobid": 1, "rule_name": "fit", "log": ["fit.log"]}
    recorder = Recorder(Results())
    recorder.emit(logging.makeLogRecord(facts | {"rule_msg": f"SLURM status is: '{status}'."}))
    recorder.conclude(has_succeeded=False)
    assert f"killed at its limit of {limit}" in capsys.readouterr().err
