"""A cluster's submit command that runs the job at once, and notes its memory: RULE ASKED SCRIPT.

It imports no numerical library, whose pages the job would then share with it.
"""

import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def held_mib(process: psutil.Process) -> float:
    """Return a process tree's resident memory, with each shared page counted once."""
    total = 0
    with suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 2**20


if __name__ == "__main__":
    rule, asked, script = sys.argv[1:]
    peak = 0.0
    # Or Snakemake would cut the job's threads to this machine's cores.
    text, changes = re.subn(r"--cores '?all'?", "--cores 64", Path(script).read_text())
    assert changes == 1
    with (
        Path("jobs.log").open("a") as log,
        psutil.Popen(["sh", "-c", text], stdout=log, stderr=log) as job,
    ):
        while job.poll() is None:
            peak = max(peak, held_mib(job))
            time.sleep(0.05)
    with Path("memory.tsv").open("a") as file:
        print(rule, asked, round(peak), sep="\t", file=file)
    print(job.pid)
