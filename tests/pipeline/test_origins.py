"""Results belong to their input, wherever the workflow and the files lie."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from helpers import ROOT, execute
from workflow_helpers import (
    ANSWER,
    PREPARED,
    configure,
    pending,
    snakemake,
)

from sparsenmf.analysis.read.sources import stamp
from sparsenmf.analysis.report.files import name_for

pytestmark = pytest.mark.workflow


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.mark.long
def test_without_snakemakes_records_no_old_answer_stays(finished):
    before = summary(finished / ANSWER)
    shutil.rmtree(finished / ".snakemake")
    configure(finished, preset="bulk")
    assert "prepare" in pending(finished)
    snakemake(finished, "--cores=2")
    after = summary(finished / ANSWER)
    assert "log2" in after["H"] and after["settings_sha256"] != before["settings_sha256"]
    assert not pending(finished)


def test_names_and_stamps(tmp_path):
    assert name_for(tmp_path / "肝.csv") != name_for(tmp_path / "肺.csv")
    for name in ("x.mtx.gz", "x.terms"):
        (tmp_path / name).write_text("a")
    before = stamp(tmp_path / "x.mtx.gz")
    (tmp_path / "x.terms").write_text("b")
    assert stamp(tmp_path / "x.mtx.gz") != before


def test_an_interpreter_whose_path_has_a_space(tmp_path, fresh, reference):
    home = tmp_path / "My Projects" / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    ours = sysconfig.get_path("purelib")
    [theirs] = home.glob("lib/*/site-packages")
    (theirs / "ours.pth").write_text(f"import site; site.addsitedir({ours!r})")
    arguments = [PREPARED, "--cores=2", "--snakefile", ROOT / "Snakefile", "--configfile=mine.yaml"]
    execute(home / "bin/python", "-m", "snakemake", *arguments, cwd=fresh)
    assert (fresh / PREPARED).read_bytes() == (reference / PREPARED).read_bytes()
    copy = shutil.copytree(fresh, tmp_path / "copy")
    assert "Nothing to be done" in execute(
        home / "bin/python", "-m", "snakemake", *arguments, cwd=copy
    )


def test_a_truncated_kernel_cache_is_compiled_again(tmp_path):
    code = "import sparsenmf; print(sparsenmf.factorize([[1, 2], [3, 5]], 1, 'mu').W.shape)"
    options = {"env": os.environ | {"SPARSENMF_CACHE": str(tmp_path)}}
    execute(sys.executable, "-c", code, **options)
    files = list(tmp_path.rglob("*.nb[ic]"))
    assert files
    for file in files[::2]:
        file.write_bytes(file.read_bytes()[:40])
    assert execute(sys.executable, "-c", code, **options) == "(2, 1)\n"
