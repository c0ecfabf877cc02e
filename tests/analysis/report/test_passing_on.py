"""What report.html and model.npz give away, and what the other files keep."""

import time
import zipfile
from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest
from helpers import analysed
from matplotlib.text import Text

from sparsenmf import InputError, example, project
from sparsenmf.analysis.report import exports
from sparsenmf.analysis.report.exports import write_enrichment

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.xdist_group("passing on"),
]


def model_text(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode("latin-1")


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Every value that no key names has the word SECRET in it, and so has the folder."""
    folder = tmp_path_factory.mktemp("SECRET")
    matrix = example(0, 60, 48)
    counts = pd.DataFrame(matrix.values, matrix.features, matrix.samples)
    counts.iloc[:, :24].to_csv(folder / "first.csv")
    counts.iloc[1:, 24:].to_csv(folder / "second.csv")
    planted = matrix.sample_columns["label"]
    sheet = pd.DataFrame({"class": [f"SECRET{name}" for name in planted]}, matrix.samples)
    sheet["diagnosis"] = sheet["class"] + "oma"
    sheet["patient"] = [f"SECRET{place // 2}" for place in range(48)]
    sheet["age"] = ["SECRET", *map(str, range(47))]
    sheet["town"] = ["SECRETville", "secretville"] * 24
    sheet["plate"] = ["plate1", "plate2"] * 24
    sheet["arm"] = [f"arm{name}" for name in planted]
    sheet.loc["SECRET other patient"] = "x"
    sheet.to_csv(folder / "sheet.csv")
    (folder / "drop.txt").write_text("feature7\n")
    answer = analysed(
        [folder / "first.csv", folder / "second.csv"],
        preset="bulk",
        ranks=[3],
        sample_sheet=folder / "sheet.csv",
        exclude_features=folder / "drop.txt",
        batch=["plate"],
        show=["arm"],
        front=True,
    )
    answer.save(out := tmp_path_factory.mktemp("out"))
    return answer, out


def test_a_page_holds_only_the_columns_that_keys_name(clinic):
    _, out = clinic
    page = (out / "report.html").read_text()
    assert "SECRET" not in page and "secretville" not in page
    assert all(word in page for word in ("plate2", "armplanted1", "diagnosis", "sheet.csv"))
    assert "show: [COLUMN]" in page and "SECRET23" in (out / "samples.tsv").read_text()


def test_nor_do_its_figures(clinic):
    answer, _ = clinic
    figures = map(answer.plot, ("groups", "heatmap", "consensus"))
    drawn = " ".join(text.get_text() for figure in figures for text in figure.findobj(Text))
    assert "SECRET" not in drawn and "armplanted1" in drawn


def test_a_model_holds_no_sample_path_or_dropped_feature(clinic):
    text = model_text(clinic[1] / "model.npz")
    assert '"feature8"' in text
    assert not any(word in text for word in ("SECRET", '"sample1', '"feature7"'))


def test_a_column_to_show_must_exist():
    with pytest.raises(InputError, match="Did you mean 'label'"):
        analysed(example(0, 20, 12), show=["lable"])


def test_texts_give_away_only_their_typical_documents_and_the_words_of_w(tmp_path):
    words = [["goal", "match", "team"], ["bank", "loan", "rate"]]
    texts = [f"ref{n}x Smith {' '.join(words[n % 2] * (1 + n % 7))} won't" for n in range(40)]
    pd.DataFrame({"text": texts}).to_csv(path := tmp_path / "notes.csv")
    keys = {"text_column": "text", "preset": "text", "stop_words": ["smith", "won't"]}
    answer = analysed(path, ranks=[2], **keys)
    answer.save(out := tmp_path / "out")
    page = (out / "report.html").read_text()
    shown = {str(n) for n in range(40) if f"ref{n}x" in page}
    assert shown == set(answer.tables["typical"]["sample"]) and len(shown) == 10
    text = model_text(out / "model.npz")
    assert "ref1x" not in text and "smith" not in text
    np.testing.assert_allclose(project(out / "model.npz", path).H, answer.H, rtol=1e-4, atol=1e-8)


def test_an_anndatas_columns_keep_their_types(tmp_path, rng):
    matrix = example(0, 60, 96)
    planted = np.array([int(name[-1]) for name in matrix.sample_columns["label"]])
    obs = pd.DataFrame(index=matrix.samples)
    obs["leiden"] = pd.Categorical((planted + 3 * (np.arange(96) % 4)).astype(str))
    obs["pct_mt"] = np.r_[np.nan, rng.random(95)]
    obs["n_genes"] = np.arange(96)
    obs["doublet"] = np.arange(96) % 5 == 0
    obs["OS_MONTHS"] = rng.random(96)
    answer = analysed(anndata.AnnData(matrix.values.T, obs), preset="bulk", ranks=[3])
    tested = answer.tables["group_associations"].set_index("column")
    assert (tested.kind["leiden"] == "groups").all() and tested.r2["leiden"].min() > 0.9
    assert "OS_MONTHS" not in tested.index and "was not tested" in answer.summary["warnings"][0]
    exports.write_h5ad(tmp_path / "result.h5ad", answer._result, answer.summary)
    written = anndata.read_h5ad(tmp_path / "result.h5ad").obs[obs.columns]
    pd.testing.assert_frame_equal(written, obs, check_categorical=False, check_index_type=False)


def test_the_workbook_has_no_date(tmp_path):
    tables = {"H": pd.DataFrame({"a": [1.0]})}
    exports.write_workbook(tmp_path / "first.xlsx", tables)
    time.sleep(1.1)
    exports.write_workbook(tmp_path / "second.xlsx", tables)
    assert (tmp_path / "first.xlsx").read_bytes() == (tmp_path / "second.xlsx").read_bytes()


def test_an_answer_without_markers_has_empty_gene_sets(clinic, tmp_path):
    result = clinic[0]._result
    none = {name: result.tables[name][:0] for name in ("markers", "group_markers")}
    write_enrichment(tmp_path, replace(result, tables=result.tables | none))
    assert (tmp_path / "groups.gmt").read_text() == (tmp_path / "components.gmt").read_text() == ""
