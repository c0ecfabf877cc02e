"""Files are written by other processes only where that is safe."""

import multiprocessing
import os
import subprocess
import sys
import threading
from functools import partial

import pytest

from sparsenmf.analysis.report.forked import write_all

SAVING = """
import os, sys, sparsenmf
forks = []
os.register_at_fork(before=lambda: forks.append(1))
sparsenmf.analyze(sparsenmf.example(0, 40, 30), threads=int(sys.argv[2])).save(sys.argv[1])
print(len(forks))
"""


def write_own_id(path):
    write_all([lambda: path.write_text(str(os.getpid()))], cores=2)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_two_processes_save_the_files_that_one_does(tmp_path):
    for threads, forks in (("1", "0"), ("2", "2")):
        command = [sys.executable, "-c", SAVING, tmp_path / threads, threads]
        assert subprocess.check_output(command, text=True).strip() == forks
    for path in (tmp_path / "1").rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "2" / path.relative_to(tmp_path / "1")).read_bytes()


def test_nothing_is_forked_beside_a_thread_of_the_callers(tmp_path):
    thread = threading.Thread(target=partial(write_own_id, tmp_path / "id"))
    thread.start()
    thread.join()
    assert (tmp_path / "id").read_text() == str(os.getpid())


def test_a_worker_of_a_pool_writes_by_itself(tmp_path):
    worker = multiprocessing.get_context("fork").Process(
        target=write_own_id, args=[tmp_path / "id"], daemon=True
    )
    worker.start()
    worker.join()
    assert (tmp_path / "id").read_text() == str(worker.pid)


def test_analyze_loads_no_figures():
    code = "import sys, sparsenmf as s; s.analyze(s.example()); print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
