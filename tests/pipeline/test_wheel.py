import os
import sys
import sysconfig
import zipfile

import pytest
from helpers import ROOT, execute
from workflow_helpers import TINY_FLAGS, tables

pytestmark = pytest.mark.workflow


def test_the_wheel_runs_outside_the_checkout(fresh, reference, tmp_path):
    execute(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-build-isolation",
        ROOT,
        "-w",
        tmp_path,
    )
    [wheel] = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert "sparsenmf/bundle/profiles/slurm/config.yaml" in names and len(names) == len(set(names))

    # The new environment borrows this one's libraries, but not its link to the checkout.
    execute(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python"]
    execute(*pip, "install", "--no-deps", wheel)
    [site] = tmp_path.glob("env/lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    run = [tmp_path / "env/bin/sparsenmf", "run", "tiny.csv", "--labels=labels.csv", "--out=out"]
    # Another choice of BLAS kernels than the reference's would round differently.
    blas = {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")}
    bare = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
    execute(*run, *TINY_FLAGS, cwd=fresh, env=bare | blas)
    assert str(ROOT / "workflow") not in (fresh / "out/.sparsenmf/snakemake.log").read_text()
    assert tables(fresh / "out") == tables(reference)
