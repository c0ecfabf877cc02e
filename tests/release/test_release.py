"""What was written against a release, or stored by one, still works.

Version 0.1 (7246471) made the files in stored/, and version 0.2 (2b55ce4) those in version_2/, from
generated counts. In each out.zip, the pictures and logs are emptied and Snakemake's records are
left out. The models in version_2/models saw two of the three plates in the counts.csv beside them.
Version 0.3 (a4119ca) made those in version_3/, whose models saw the same two plates. Its mine.yaml
is a config that it ran.
"""

import io
import json
import pickle
import re
import shutil
from pathlib import Path

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml
from helpers import ROOT, table
from workflow_helpers import command_line, snakemake

import sparsenmf
from sparsenmf.analysis.model.projection import project
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.analysis.settings.config import checked_datasets
from sparsenmf.cli.main import main
from sparsenmf.data.labelled import unnamed
from sparsenmf.pipeline.config import load
from sparsenmf.solvers.parallel import usable_cores

STORED = ROOT / "tests/release/stored"
ANSWER = "out/results/datasets/counts"
NEW_COLUMNS = ["cosine", "confidence", "unexplained"]  # of the table that `project` writes
FLAGS_OF_2 = [
    "--set=batch=[plate]",
    "--set=compare={methods: [hals], runs: 2, consensus: {ranks: [2], runs: 2, methods: [hals]}}",
]
EVERY_KEY = """
matrix: counts.csv
preset: null
orientation: features_in_rows
separator: ","
decimal: "."
encoding: utf-8
header: true
row_names: true
annotations: []
worksheet: null
layer: null
labels: sheet.csv
sample_sheet: sheet.csv
label_column: class
batch: [plate]
reference: reference.csv
duplicates: sum
missing: zero
multiply: 2
clip: [0, 1000]
negatives: clip
variation: {fold: 1, difference: 1}
min_df: 2
library_size: true
log: false
tfidf: null
top_features: 30
top_by: overdispersion
unit_variance: true
method: snmf_r
options: {beta: 0.1}
nonzero: 0.6
stop: tolerance
tol: 1e-6
max_iter: 500
dtype: float32
seed: 3
ranks: [2, 3]
k: 4
restarts: 2
resamples: 5
resampling: counts
runs_per_job: 20
survey_samples: 15
cluster_scaling: sum
markers: 4
front: true
front_points: [2]
"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


def test_the_python_names():
    matrix = sparsenmf.read_matrix(STORED / "counts.csv", orientation="features_in_rows")
    A = matrix.values
    assert A.shape == (len(matrix.features), len(matrix.samples)) == (40, 18)
    loop = {"stop": "tolerance", "max_iter": 500, "tol": 1e-6, "init": "random", "dtype": "float64"}
    fit = sparsenmf.factorize(A=A, k=3, method="snmf_r", seed=1, threads=1, beta=0.1, **loop)
    assert (fit.W @ fit.H).shape == A.shape and fit.converged and fit.n_iter > 1
    pooled = sparsenmf.consensus(A=A, k=3, method="hals", runs=3, seed=1, threads=2, **loop)
    assert (pooled.W @ pooled.H).shape == A.shape and pooled.cophenetic > 0.9
    assert (pooled.labels.shape, pooled.stability.shape) == ((18,), (3,))
    annealing = {"iterations": 200, "solutions": 5, "mutation_rate": 0.05, "move": "guided"}
    for method, options in (("budget", {"points": 5, "starts": 1}), ("psa", annealing)):
        point = sparsenmf.pareto_front(A=A, k=3, method=method, seed=1, **options)[-1]
        assert point.distance == pytest.approx(np.linalg.norm(A - point.W @ point.H))
        assert point.nonzero == (point.H > 0).mean()
    model = sparsenmf.SparseNMF(
        n_components=3,
        method="snmf_r",
        beta=0.1,
        options={},
        tol=1e-6,
        max_iter=500,
        random_state=1,
    ).fit(A.T)
    error = np.linalg.norm(A.T - model.inverse_transform(model.transform(A.T)))
    assert error == pytest.approx(model.reconstruction_err_) and model.n_iter_ > 1
    assert len(model.components_) == len(model.get_feature_names_out()) == 3
    with pytest.raises(ValueError, match="negative"):
        sparsenmf.factorize(-A, 3)


def test_a_pickled_estimator():
    X = sparsenmf.read_matrix(STORED / "counts.csv").values.T
    model = sparsenmf.SparseNMF(3, beta=0.3).fit(X)
    state = {k: v for k, v in vars(model).items() if k not in ("_scorer", "n_components_")}
    old = sparsenmf.SparseNMF.__new__(sparsenmf.SparseNMF)
    old.__setstate__(state | {"_beta": 0.3})
    np.testing.assert_array_equal(old.transform(X), model.transform(X))


@pytest.fixture
def launched(folder, monkeypatch):
    """Runs a command as far as the workflow, and returns the config, folder, cores and profile."""

    def stop(config, _targets, *options, **_):
        raise SystemExit((config, *options[:3]))

    def run(command):
        with pytest.raises(SystemExit) as stopped:
            main(command.split())
        return stopped.value.code

    monkeypatch.chdir(folder)
    monkeypatch.setattr("sparsenmf.cli.main.launch", stop)
    return run


def test_each_flag_of_run_reaches_the_workflow(launched, folder):
    config, *options = launched(
        "run counts.csv --preset text --labels sheet.csv --ranks 2:3 --k 2 --front --name n "
        "--set markers=4 --out o --cores 1 --profile slurm"
    )
    files = {"matrix": str(folder / "counts.csv"), "labels": str(folder / "sheet.csv")}
    keys = {"preset": "text", "ranks": "2:3", "k": 2, "front": True, "markers": 4}
    assert config == {"papers": [], "datasets": {"n": files | keys}}
    assert options == [Path("o"), 1, "slurm"]


def test_each_flag_of_reproduce_reaches_the_workflow(launched, folder):
    config, *options = launched(
        "reproduce --data d --set seed=7 --out o --cores all --profile generic"
    )
    assert config["sources"]["folders"][0] == str(folder / "d") and config["seed"] == 7
    assert options == [Path("o"), usable_cores(), "generic"]


def test_the_flags_of_project_take_effect(of_version_2):
    pd.read_csv("counts.csv", index_col=0).T.to_csv("turned.csv")
    flags = ["--out", "again.tsv", "--set", "orientation=samples_in_rows"]
    assert main(["project", f"{ANSWER}/model.npz", "turned.csv", *flags]) == 0
    again = table("again.tsv").drop(columns=NEW_COLUMNS)
    pd.testing.assert_frame_equal(again, table("scores.tsv"), rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("scores", sorted(STORED.glob("models/*.tsv")), ids=lambda path: path.stem)
def test_a_stored_model_gives_the_same_scores(scores, capsys):
    assert main(["project", str(scores.with_suffix(".npz")), str(STORED / "counts.csv")]) == 0
    expected = table(scores)
    found = table(io.StringIO(capsys.readouterr().out))
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(
    "scores", sorted(STORED.glob("version_2/models/*.tsv")), ids=lambda path: path.stem
)
def test_a_model_of_format_2_gives_the_same_scores_and_groups(scores, capsys):
    files = [str(scores.with_suffix(".npz")), str(scores.with_name("counts.csv"))]
    assert main(["project", *files, "--set", f"sample_sheet={scores.with_name('sheet.csv')}"]) == 0
    found = table(io.StringIO(capsys.readouterr().out))
    assert list(found)[-3:] == NEW_COLUMNS and found.cosine.between(0.5, 1).all()
    pd.testing.assert_frame_equal(found.iloc[:, :-3], table(scores), rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("name", ["adjusted", "budget", "text"])
def test_a_model_of_format_3_gives_the_same_table_also_when_saved_again(name, tmp_path, capsys):
    stored = STORED / f"version_3/models/{name}.npz"
    Model.load(stored).save(tmp_path / "again.npz")
    counts = STORED / "version_2/models/counts.csv"
    flags = [f"--set=sample_sheet={counts.with_name('sheet.csv')}", "--set=recentre=false"]
    for model in (stored, tmp_path / "again.npz"):
        assert main(["project", str(model), str(counts), *flags]) == 0
        found = table(io.StringIO(capsys.readouterr().out))
        pd.testing.assert_frame_equal(
            found, table(stored.with_suffix(".tsv")), rtol=1e-7, atol=1e-7
        )


def test_a_model_with_the_fewest_fields():
    model = Model.load(STORED / "models/minimal.npz")
    H = np.array([[30.0, 0], [5, 70]])
    np.testing.assert_allclose(project(model, unnamed(model.W @ H)).H, H, atol=1e-9)


@pytest.fixture
def of_version_2(folder, monkeypatch):
    shutil.unpack_archive(folder / "version_2/out.zip", folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_the_estimator_that_version_2_pickled(of_version_2):
    model = pickle.loads((of_version_2 / "estimator.pickle").read_bytes())
    X = sparsenmf.read_matrix("counts.csv").values.T
    np.testing.assert_allclose(model.transform(X), np.loadtxt("estimator.tsv"), rtol=1e-9)


def test_the_model_among_version_2s_results_gives_the_same_scores(of_version_2):
    assert main(["project", f"{ANSWER}/model.npz", "counts.csv", "--out", "again.tsv"]) == 0
    again = table("again.tsv").drop(columns=NEW_COLUMNS)
    pd.testing.assert_frame_equal(again, table("scores.tsv"), rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("model", [f"{ANSWER}/model.npz", STORED / "models/minimal.npz"])
def test_an_earlier_model_gives_a_page_but_cannot_recentre(of_version_2, model):
    data = "counts.csv" if isinstance(model, str) else unnamed(Model.load(model).W @ np.eye(2))
    scored = sparsenmf.project(model, data)
    scored.save("cohort")
    assert scored.fit.unexplained.isna().all()
    assert "earlier version" in (of_version_2 / "cohort/report.html").read_text()
    with pytest.raises(sparsenmf.InputError, match="fitted again"):
        sparsenmf.project(model, data, recentre=True)


def test_version_2s_assignment_can_be_made_again_in_its_folder(of_version_2):
    before = {name: table(f"assigned/{name}.tsv") for name in ("H", "low", "high", "fit")}
    command = ["assign", "counts.csv", "--reference=reference.csv", "--out=assigned"]
    assert main([*command, "--set=loss=frobenius"]) == 0  # the changelog's step for whole numbers
    for name, expected in before.items():
        assert list(table(f"assigned/{name}.tsv"))[: expected.shape[1]] == list(expected)
    H = before["H"].iloc[:, 1:].to_numpy()
    again = table("assigned/H.tsv").iloc[:, 1:].to_numpy()
    np.testing.assert_array_equal(again > 0, H > 0)
    # The reference is three of the samples. Their residuals are rounding alone, which differs by
    # processor and enters the noise: version 0.2's own exposures differ by 0.6% between BLASes.
    np.testing.assert_allclose(again, H, rtol=0.02)


def test_version_2s_config_loads_with_its_commented_examples():
    text = re.sub("^  # ", "  ", (STORED / "version_2/config.yaml").read_text(), flags=re.M)
    assert list(checked_datasets(load(yaml.safe_load(text)))) == ["leukaemia", "atlas", "articles"]


def test_version_3s_config_opens_without_the_keys_of_its_search():
    mine = yaml.safe_load((STORED / "version_3/mine.yaml").read_text())
    whole = yaml.safe_load((STORED / "version_3/config.yaml").read_text()) | mine
    assert whole["version"] == 1 and "version" not in mine
    for config in (mine, whole):
        entry = config["datasets"]["counts"]
        kept = {key: value for key, value in entry.items() if not key.startswith("first_")}
        assert (
            len(kept) == len(entry) - 2 and checked_datasets(load(config))["counts"].entry == kept
        )


@pytest.mark.workflow
def test_the_stored_config_with_every_key(folder):
    config = yaml.safe_load((folder / "config.yaml").read_text())
    assert config["kim_park"]["runs_per_job"] and load(config)["kim_park"]["restarts"] == 50
    config |= {"papers": [], "datasets": {"all": yaml.safe_load(EVERY_KEY)}}
    (folder / "mine.yaml").write_text(yaml.safe_dump(config))
    snakemake(folder, "--cores=2")
    H = table(folder / "results/datasets/all/H.tsv", index_col=0)
    assert H.shape == (18, 4) and 0.5 < (H > 0).to_numpy().mean() <= 0.6
    assert table(folder / "results/datasets/all/front/2/H.tsv", index_col=0).shape == (15, 4)


@pytest.mark.workflow
@pytest.mark.parametrize(
    ("archive", "further"),
    [
        pytest.param("out.zip", [], marks=pytest.mark.long),
        pytest.param("version_2/out.zip", FLAGS_OF_2, marks=pytest.mark.long),
        ("version_3/out.zip", []),
    ],
)
def test_a_rerun_in_the_stored_folder_writes_every_file_and_column(folder, archive, further):
    shutil.unpack_archive(folder / archive, folder)
    old = shutil.copytree(folder / ANSWER, folder / "old")
    flags = (
        "--preset bulk --labels sheet.csv --ranks 2:3 --k 2 --front --set reference=reference.csv"
    )
    command_line(folder, "run", "counts.csv", *flags.split(), *further, "--out", "out")
    assert_has_every_file_and_column(folder / ANSWER, old)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("archive", "further"), [("out.zip", []), ("version_2/out.zip", FLAGS_OF_2)]
)
def test_saving_over_the_earlier_results_does_so_too(folder, archive, further, monkeypatch):
    shutil.unpack_archive(folder / archive, folder)
    old = shutil.copytree(folder / ANSWER, folder / "old")
    monkeypatch.chdir(folder)
    keys = {
        "labels": "sheet.csv",
        "ranks": "2:3",
        "k": 2,
        "front": True,
        "reference": "reference.csv",
    }
    keys |= {key: yaml.safe_load(text) for _, key, text in (flag.split("=") for flag in further)}
    sparsenmf.analyze("counts.csv", preset="bulk", progress=False, **keys).save(ANSWER)
    assert_has_every_file_and_column(folder / ANSWER, old)


def assert_has_every_file_and_column(new, old):
    for path in (path.relative_to(old) for path in old.rglob("*.*")):
        if (old / path).read_bytes() == b"\n":  # a table of an analysis that was not asked for
            assert not (new / path).exists(), path
            continue
        assert (new / path).stat().st_size > 1, path
        # Their columns are the samples, in their clusters' order.
        if path.name in ("consensus.tsv", "heatmap.tsv"):
            assert set(table(new / path)) == set(table(old / path))
        elif path.suffix == ".tsv":
            columns = list(table(old / path))
            assert list(table(new / path))[: len(columns)] == columns, path
    before, after = (json.loads((each / "summary.json").read_bytes()) for each in (old, new))
    assert set(before) - set(after) <= {"continuum", "surveyed_k"} and after["version"] == 2
    assert set(before["agreement"]) <= set(after["agreement"])
    before, after = (anndata.read_h5ad(each / "result.h5ad") for each in (old, new))
    for part in ("obs", "obsm", "varm", "uns"):
        assert set(getattr(before, part)) <= set(getattr(after, part))
    before, after = (openpyxl.load_workbook(each / "tables.xlsx") for each in (old, new))
    assert set(before.sheetnames) <= set(after.sheetnames)
