"""Results belong to their input, wherever the workflow and the files lie."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pandas as pd
import pytest
from helpers import ROOT, environment, execute
from workflow_helpers import (
    ANSWER,
    PREPARED,
    TINY_FLAGS,
    command_line,
    configure,
    pending,
    snakemake,
)

from sparsenmf.data.fingerprints import stamp
from sparsenmf.report.files import name_for

pytestmark = pytest.mark.workflow


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_without_snakemakes_records_no_old_answer_stays(finished):
    before = summary(finished / ANSWER)
    shutil.rmtree(finished / ".snakemake")
    configure(finished, preset="bulk", runs_per_job=None)
    assert "prepare" in pending(finished)
    partial = finished / ANSWER / ".W.123.partial.tsv"
    partial.touch()
    snakemake(finished, "--cores=2")
    after = summary(finished / ANSWER)
    assert "log2" in after["H"] and after["settings_sha256"] != before["settings_sha256"]
    assert not partial.exists() and not pending(finished)


def test_another_file_of_the_same_name_is_kept_apart(fresh):
    """With a profile in the environment that would submit to a cluster."""
    other = fresh / "a<b>{c}" / "tiny.csv"
    other.parent.mkdir()
    pd.read_csv(fresh / "tiny.csv").iloc[:50].to_csv(other, index=False)
    env = environment(SNAKEMAKE_PROFILE=str(ROOT / "profiles/generic"))
    run = ["run", *TINY_FLAGS, "--out=out"]
    command_line(fresh, *run, "tiny.csv", "--front", env=env)
    said = command_line(fresh, *run, other, env=env)
    kept = fresh / "out/results/replaced/tiny-1"
    assert "held the results of" in said and "replaced/tiny-1" in said
    assert summary(kept)["features"] == 60 and (kept / "front.tsv").exists()
    assert summary(fresh / "out" / ANSWER)["features"] == 50
    assert not list((fresh / "out" / ANSWER).glob("front*"))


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
