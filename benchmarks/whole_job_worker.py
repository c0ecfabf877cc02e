"""A warm process that times `analyze` or `save`. It reads and writes a line of JSON a job."""

import gc
import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import sparsenmf

PROCESS = Path("/proc/self")

warnings.simplefilter("ignore")
for line in sys.stdin:
    job = json.loads(line)
    matrix = sparsenmf.read_matrix(job["path"])
    if job.get("are_ratios"):
        matrix.values = np.log2(matrix.values.clip(matrix.values[matrix.values > 0].min()))
    matrix.sample_columns = job["columns"]
    gc.collect()
    (PROCESS / "clear_refs").write_text("5")  # the peak starts anew
    started = time.perf_counter()
    answer = sparsenmf.analyze(matrix, progress=False, **job["keys"])
    found = {"seconds": time.perf_counter() - started}
    if job.get("save"):
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            answer.save(folder)
            found = {"seconds": time.perf_counter() - started}
    found["peak_mb"] = int((PROCESS / "status").read_text().split("VmHWM:")[1].split()[0]) / 1000
    found |= {"k": answer.k, "groups": answer.groups.tolist()}
    if job["keys"].get("preset") == "signatures":
        found["W"] = answer.W.to_dict()
    print(json.dumps(found), flush=True)
    del answer
