import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from blank_figures.sitecustomize import DRAW

from sparsenmf import analyze
from sparsenmf.analysis.components.choice import overfit_for, usual_rank
from sparsenmf.analysis.findings import markers
from sparsenmf.analysis.model.solution import FitInMemory, solve
from sparsenmf.analysis.prepare.keeping import annotations_of
from sparsenmf.analysis.prepare.stage import Preparing
from sparsenmf.analysis.read.sample_sheet import annotations
from sparsenmf.analysis.settings.config import checked_settings
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.survey.store import Store
from sparsenmf.data.planted import example
from sparsenmf.experiments.tables import factor_tables
from sparsenmf.solvers.parallel import same_bits_as_a_job

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
FEW_FITS = {"repeats": 5}
BLANK_FIGURES = ROOT / "tests/blank_figures"


def real_figures():
    """In this block, and in its jobs, figures are drawn. Elsewhere their files are blank."""
    return patch.dict(os.environ, {DRAW: "1"})


def shared(path):
    found = ROOT.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"../shared/{path} is absent")
    return found


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"{names[0]} is absent"
    )


def planted(features=120, samples=40, k=3, seed=0):
    matrix = example(seed, features, samples, k)
    return matrix.values, matrix.sample_columns["label"]


def analysed(data, **keys):
    return analyze(data, **FEW_FITS | {"threads": 1, "progress": False} | keys)


def stored(data, **keys):
    """The stages of `analyze` as far as the store of fits, for a matrix that needs no shards."""
    settings = checked_settings(FEW_FITS | keys)
    with tempfile.TemporaryDirectory() as folder, same_bits_as_a_job():
        prepared = Preparing.from_plain(settings.preparing).prepared(data, StudyFolders(folder))
    return Store(prepared.annotated(annotations(prepared.names, settings.sheets))), settings


def solved(data, **keys):
    """The stages of `analyze` as far as the components. The groups would take most of the time."""
    settings = checked_settings(FEW_FITS | keys)
    fitting, answering = settings.fitting, settings.answering
    with tempfile.TemporaryDirectory() as folder, same_bits_as_a_job():
        folders = StudyFolders(folder)
        data = Preparing.from_plain(settings.preparing).prepared(data, folders)
        if shards := Shards.if_stored(data, folders):
            shards.write_prepared()
        data = data.annotated(annotations_of(data, folders, settings.sheets))
        overfit = overfit_for(data, fitting, settings.survey.min_gain, threads=1)
        k = answering.k or usual_rank(overfit, settings.survey)
        in_memory = FitInMemory.from_overfit(data, overfit, k, fitting, answering)
        solution = solve(in_memory, shards, fitting, answering)
    factors = factor_tables(solution.model.W, solution.H, data.features, data.samples)
    return SimpleNamespace(k=k, data=data, solution=solution, **factors)


def markers_of(found):
    """The table of markers, for what `solved` returns."""
    effects, _ = markers.effects(found.data, found.solution.shares, found.solution.clusters)
    return markers.marker_table(found.data, found.solution.model, effects, 50)


def sparse_random(rng, m=37, n=23, density=0.6):
    return rng.random((m, n)) * (rng.random((m, n)) < density)


def best_cosines(truth, found):
    unit = [X / np.linalg.norm(X, axis=0) for X in (truth, found)]
    return (unit[0].T @ unit[1]).max(axis=1)


def table(path, **options):
    return pd.read_csv(path, sep="\t", **options)


def environment(**changes):
    found = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | changes
    search = filter(None, [found.get("PYTHONPATH"), str(BLANK_FIGURES)])
    return found | {"PYTHONPATH": os.pathsep.join(search)}


def execute(*command, ok=True, **options):
    """Run a command, and return its output and errors together."""
    options = {"env": environment(), "timeout": 1500} | options
    done = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert (done.returncode == 0) == ok, done.stdout[-4000:]
    return done.stdout
