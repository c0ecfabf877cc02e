import io
import shutil

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml
from helpers import ROOT, environment, real_figures, table
from workflow_helpers import ANSWER, ODD_NAMES, TINY_FLAGS, command_line, write_inputs

from sparsenmf.cli.main import main
from sparsenmf.pipeline.config import load

pytestmark = pytest.mark.workflow

AS_TEXT = {"index_col": 0, "keep_default_na": False, "converters": {0: str}}
shares_a_run = pytest.mark.xdist_group("command line")


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's a {folder}")
    write_inputs(folder)
    flags = [
        "--labels=labels.csv",
        "--set=front_points=[2]",
        "--set=reference=tiny.csv",
        *TINY_FLAGS,
    ]
    with real_figures():  # the odd names must not upset matplotlib
        said = command_line(folder, "run", "tiny.csv", *flags, "--out", "my out")
    assert "We read 60 features and 24 samples" in said
    return folder / "my out" / ANSWER


@shares_a_run
def test_names_stay_text_and_empty_rows_keep_their_place(answer):
    W, clusters = (table(answer / f"{name}.tsv", **AS_TEXT) for name in ("W", "clusters"))
    assert list(W.index[:6]) == list(clusters.index[:6]) == ODD_NAMES
    assert not W.iloc[-1].any() and clusters.cluster.iloc[-1] == ""
    np.testing.assert_allclose(W.sum(), 1)
    cells = openpyxl.load_workbook(answer / "tables.xlsx")["W"]["A"][1:7]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in ODD_NAMES]
    np.testing.assert_allclose(anndata.read_h5ad(answer / "result.h5ad").varm["W"], W)
    assert table(answer / "front/2/H.tsv", **AS_TEXT).shape == (24, 3)


@shares_a_run
@pytest.mark.layout
def test_names_stay_text_in_the_page(answer, opened):
    page = opened(answer / "report.html")
    assert all(name in page.inner_text("body") for name in ODD_NAMES)
    assert (
        "<b>" in page.text_content("#explorer-memberships")
        and not page.locator("img[src=x]").count()
    )


@shares_a_run
def test_projecting_the_first_samples_gives_their_scores(answer, capsys):
    assert main(["project", str(answer / "model.npz"), str(answer.parents[3] / "tiny.csv")]) == 0
    scores = table(io.StringIO(capsys.readouterr().out), **AS_TEXT)
    np.testing.assert_allclose(
        scores.filter(regex="^C"), table(answer / "H.tsv", **AS_TEXT), atol=1e-6
    )
    assert list(scores.cluster) == list(table(answer / "clusters.tsv", **AS_TEXT).cluster)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run absent.csv", "no such file"),
        ("run tiny.csv --set negative=clip", "mean `negatives`"),
        ("run tiny.csv --name ../up", "also a folder"),
        ("run tiny.csv --out .", "did not make it"),
        ("run negative.csv", 'row "x", column "b", -1'),
        ("project tiny.csv tiny.csv", "not a sparsenmf model"),
        ("project tiny.csv tiny.csv --out labels.csv", "exists"),
        ("reproduce --set kim_park.run=1", "mean `runs`"),
    ],
)
def test_a_mistake_gets_a_message(fresh, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(fresh)
    (fresh / "negative.csv").write_text("g,a,b\nx,1,-1\ny,2,3\n")
    for name, value in environment().items():
        monkeypatch.setenv(name, value)
    assert main(arguments.split()) == 1
    said = capsys.readouterr().err
    assert message in said and "Traceback" not in said


@shares_a_run
def test_another_file_of_the_same_name_is_kept_apart(answer, fresh):
    """With a profile in the environment that would submit to a cluster."""
    shutil.copytree(answer.parents[2], fresh / "out", symlinks=True)
    other = fresh / "a<b>{c}" / "tiny.csv"
    other.parent.mkdir()
    pd.read_csv(fresh / "tiny.csv").iloc[:50].to_csv(other, index=False)
    env = environment(SNAKEMAKE_PROFILE=str(ROOT / "profiles/generic"))
    said = command_line(fresh, "run", other, *TINY_FLAGS, "--out=out", env=env)
    kept = fresh / "out/results/replaced/tiny-1"
    assert "held the results of" in said and "replaced/tiny-1" in said
    assert len(table(kept / "W.tsv")) == 60 and (kept / "front.tsv").exists()
    assert len(table(fresh / "out" / ANSWER / "W.tsv")) == 50
    assert not list((fresh / "out" / ANSWER).glob("front*"))


@pytest.mark.parametrize("setting", ["foley.ranks={bbcsport: 4}", "foley.ranks.bbcsport=4"])
def test_the_papers_ranks_can_be_set(monkeypatch, tmp_path, setting):
    configs = []
    monkeypatch.setattr(
        "sparsenmf.cli.main.launch", lambda config, *_, **__: configs.append(config)
    )
    assert main(["reproduce", "--set", setting, f"--out={tmp_path}"]) == 0
    assert load(configs[0])["foley"]["ranks"] == {"bbcsport": 4, "bbcsport_subset": 3}


@pytest.mark.parametrize("is_elsewhere", [False, pytest.param(True, marks=pytest.mark.long)])
def test_with_snakemakes_records_in_a_database_a_second_run_does_nothing(fresh, is_elsewhere):
    keys = {"cores": 2, "persistence-backend": "db"}
    if is_elsewhere:
        keys["persistence-backend-db-url"] = f"sqlite:///{fresh}/records.db"
    (fresh / "profile").mkdir()
    (fresh / "profile/config.yaml").write_text(yaml.safe_dump(keys))
    for _ in range(2):
        command_line(fresh, "run", "tiny.csv", *TINY_FLAGS, "--out=out", "--profile=profile")
    assert not (fresh / "out/.snakemake/metadata").exists()
    assert "Nothing to be done" in (fresh / "out/.sparsenmf/snakemake.log").read_text()
