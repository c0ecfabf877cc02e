"""One run at a time, also after a kill and on file systems without flock."""

import errno
import signal
import subprocess
import sys
import time
from contextlib import suppress

import anndata
import h5py
import numpy as np
import pandas as pd
import psutil
import pytest
from helpers import BIN, ROOT, environment, execute, program, shared, table
from workflow_helpers import ANSWER, TINY_FLAGS, command_line, tables, wait_for_job

from sparsenmf import InputError, read_matrix
from sparsenmf.pipeline import launch

RUN = ["run", "tiny.csv", "--labels=labels.csv", *TINY_FLAGS, "--out=out"]
HOLD = """
import pathlib, sys
from sparsenmf.pipeline.launch import only_run
with only_run(pathlib.Path("out"), pathlib.Path("out/.sparsenmf")):
    print("held", flush=True)
    sys.stdin.read()
"""
on_each_errno = pytest.mark.parametrize("code", ["ENOSYS", "ENOLCK"])


def start(folder):
    # A command in the background ignores SIGINT.
    ignoring = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", BIN / "sparsenmf"]
    return psutil.Popen([*ignoring, *RUN], cwd=folder, stderr=subprocess.DEVNULL)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_for_the_end(processes):
    deadline = time.monotonic() + 120
    while any(map(is_alive, processes)):
        assert time.monotonic() < deadline, "the run outlived its command"
        time.sleep(0.05)


@pytest.mark.workflow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=["KILL", "TERM"])
def test_the_jobs_end_with_the_command(fresh, how):
    run = start(fresh)
    wait_for_job(run, 1).suspend()  # so that it cannot end by itself
    processes = run.children(recursive=True)
    run.send_signal(how)
    run.wait()
    wait_for_the_end(processes)
    assert not (fresh / "out" / ANSWER / "summary.json").exists()


@pytest.mark.workflow
def test_no_run_starts_until_a_killed_one_has_ended(fresh, reference, monkeypatch):
    monkeypatch.setattr(launch, "_SECONDS_TO_END", 0.5)
    run = start(fresh)
    wait_for_job(run, 2)
    assert "Another run" in command_line(fresh, *RUN, ok=False)
    [snakemake] = run.children()
    snakemake.suspend()
    run.kill()
    run.wait()
    try:
        out = fresh / "out"
        with (
            pytest.raises(InputError, match="Another run"),
            launch.only_run(out, out / ".sparsenmf"),
        ):
            pass
    finally:
        snakemake.resume()
    command_line(fresh, *RUN)
    assert not is_alive(snakemake) and tables(fresh / "out") == tables(reference)
    assert not (fresh / "out/results/displaced").exists()


@pytest.fixture
def without_flock(tmp_path):
    """Gives the environment of a process in which flock fails for the test's own files."""
    library = tmp_path / "no_flock.so"
    execute(program("gcc"), "-shared", "-fPIC", ROOT / "tests/deployment/no_flock.c", "-o", library)

    def failing_with(code):
        number = str(getattr(errno, code))
        env = environment(LD_PRELOAD=str(library), NO_FLOCK_IN=str(tmp_path), NO_FLOCK_ERRNO=number)
        probe = "import fcntl; fcntl.flock(open('probe', 'w'), fcntl.LOCK_EX)"
        said = execute(sys.executable, "-c", probe, cwd=tmp_path, env=env, ok=False)
        assert f"[Errno {number}]" in said
        return env

    return failing_with


@on_each_errno
@pytest.mark.oldest
def test_without_flock_a_second_run_is_refused_and_a_killed_one_is_not_awaited(
    tmp_path, without_flock, code
):
    options = {"cwd": tmp_path, "env": without_flock(code)}
    hold = [sys.executable, "-c", HOLD]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as first:
        assert first.stdout.readline() == b"held\n"
        assert "Another run" in execute(*hold, input="", ok=False, **options)
        first.kill()
    assert execute(*hold, input="", **options) == "held\n"


@on_each_errno
@pytest.mark.oldest
def test_without_flock_a_job_that_was_killed_while_compiling_holds_up_none(
    tmp_path, without_flock, code
):
    env = without_flock(code) | {"SPARSENMF_CACHE": str(tmp_path / "cache")}
    (tmp_path / "doubling.py").write_text(
        "from sparsenmf.solvers.kernels.jit import kernel\n"
        "print(kernel(lambda number: 2 * number)(21))\n"
    )
    execute(sys.executable, tmp_path / "doubling.py", env=env)
    [cache] = (tmp_path / "cache").iterdir()
    (cache / "lock").write_text("1\nanother-node\n")
    assert execute(sys.executable, tmp_path / "doubling.py", env=env, timeout=120) == "42\n"


@pytest.mark.oldest
def test_without_flock_every_kind_of_hdf5_is_read(without_flock):
    files = [shared("formats/tenx/v3.h5"), shared("cases/old06.h5ad")]
    env = without_flock("ENOLCK") | {"NO_FLOCK_IN": "/"}
    code = "import sparsenmf, sys; print(sparsenmf.read_matrix(sys.argv[1]).values.sum())"
    for file in files:
        said = execute(sys.executable, "-c", code, file, env=env)
        assert float(said) == read_matrix(file).values.sum()


@pytest.mark.workflow
def test_without_flock_a_run_reads_and_writes_anndata(fresh, without_flock):
    values = pd.read_csv(fresh / "tiny.csv", index_col=0)
    anndata.AnnData(values.T).write_h5ad(fresh / "tiny.h5ad")
    command_line(fresh, "run", "tiny.h5ad", *TINY_FLAGS, "--out=out", env=without_flock("ENOLCK"))
    answer = fresh / "out" / ANSWER
    W = table(answer / "W.tsv", index_col=0)
    np.testing.assert_allclose(anndata.read_h5ad(answer / "result.h5ad").varm["W"], W)


def test_a_file_that_a_notebook_has_open_is_read(tmp_path):
    anndata.AnnData(np.eye(3)).write_h5ad(tmp_path / "m.h5ad")
    with h5py.File(tmp_path / "m.h5ad"):
        assert read_matrix(tmp_path / "m.h5ad").values.sum() == 3
