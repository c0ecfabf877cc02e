"""Texts in folders and lists, links, and files that are not what they were taken for."""

import gzip
import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, execute, program

from sparsenmf import InputError, project, read_matrix
from sparsenmf.analysis.read import inputs, matrix_market

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
TOPICS = {"oncology": "on", "psychiatry": "ps", "virology": "vi"}


@pytest.fixture(scope="module")
def texts():
    rng = np.random.default_rng(0)
    return [
        " ".join(f"{stem}{number}x" for number in rng.integers(0, 25, 30))
        for stem in TOPICS.values()
        for _ in range(20)
    ]


@pytest.fixture
def folder(tmp_path, texts):
    for place, text in enumerate(texts):
        own = tmp_path / "texts" / list(TOPICS)[place // 20]
        own.mkdir(parents=True, exist_ok=True)
        (own / f"{place % 20}.txt").write_text(text)
    return tmp_path / "texts"


def test_a_linked_subfolder_is_read_once_and_a_broken_one_is_refused(folder):
    expected = read_matrix(folder).samples
    (folder / "virology").rename(folder.parent / "elsewhere")
    (folder / "virology").symlink_to(folder.parent / "elsewhere")
    (folder / "an alias").symlink_to(folder / "oncology")
    (folder / "oncology" / "up").symlink_to(folder.parent)
    assert read_matrix(folder).samples == expected
    (folder.parent / "elsewhere").rename(folder.parent / "moved")
    with pytest.raises(InputError, match="virology is a link to nothing"):
        read_matrix(folder)


def test_the_page_names_the_subfolders_only_if_asked(folder, tmp_path):
    (folder / "virology" / "odd.txt").write_text("zebra quagga okapi")
    sheet = pd.DataFrame({"year": [1, 2]}, index=["oncology/0.txt", "oncology/1.txt"])
    keys = {"preset": "text", "min_df": 1, "k": 4, "sample_sheet": sheet, "front": True}
    answer = analysed(folder, **keys)
    answer.save(tmp_path / "hidden")
    page = (tmp_path / "hidden" / "report.html").read_text()
    assert not any(name in page for name in TOPICS) and "folder 3/odd.txt" in page
    assert "virology/odd.txt" in answer.H.index
    analysed(folder, preset="text", labels=["a", "b"] * 30 + ["a"]).save(tmp_path / "relabelled")
    assert "virology" not in (tmp_path / "relabelled" / "report.html").read_text()
    analysed(folder, **keys, label_column="label").save(tmp_path / "shown")
    assert "virology/odd.txt" in (tmp_path / "shown" / "report.html").read_text()


@pytest.mark.parametrize("boilerplate", ["[No abstract available]", "on1x ps1x vi1x on2x"])
def test_a_repeated_text_counts_once(texts, boilerplate):
    once = analysed([*texts, boilerplate], preset="text")
    often = analysed([*texts, *[boilerplate] * 40], preset="text")
    assert often.k == once.k == 3 and "40 documents have exactly" in str(often.summary["notes"])
    np.testing.assert_allclose(np.sort(often.W), np.sort(once.W), atol=1e-9)


def test_a_list_or_series_of_texts_is_read_as_a_tables_column(texts):
    table = pd.DataFrame({"text": texts, "label": np.repeat(list(TOPICS), 20)})
    expected = analysed(table, preset="text", text_column="text")
    for given in (texts, np.array(texts), table.text):
        pd.testing.assert_frame_equal(analysed(given, preset="text").H, expected.H)
    assert list(project(expected, texts[:1]).groups) == [expected.groups.iloc[0]]
    some = table.sample(40, random_state=0)
    answer = analysed(some.text, preset="text", labels=some.label)
    assert list(answer.tables["samples"].label) == list(some.label)
    assert list(answer.H.index) == list(map(str, some.index))
    assert inputs.are_paths(["my data/a b.csv", "my data/c d.csv"])


def test_a_file_of_r_or_python_is_named(tmp_path):
    script = 'x <- diag(3); save(x, file = "m.rda"); saveRDS(x, "m.rds", compress = "xz")'
    execute(program("Rscript"), "-e", script, cwd=tmp_path)
    (tmp_path / "m.parquet").write_bytes(b"PAR1\x15\x04\x15\x00\xff")
    (tmp_path / "m.pkl").write_bytes(gzip.compress(pickle.dumps(np.eye(3))))
    kinds = {"rda": "R file", "rds": "R file", "parquet": "Parquet", "pkl": "pickle"}
    for ending, kind in kinds.items():
        with pytest.raises(InputError, match=f"{kind}.*(CSV|csv)"):
            read_matrix(tmp_path / f"m.{ending}")


def test_the_names_beside_a_matrix_may_have_headers(tmp_path):
    (tmp_path / "matrix.mtx").write_text("2 3 1\n2 1 5\n")
    (tmp_path / "genes.tsv").write_text("gene_id\tsymbol\nE1\tA\nE2\tB\n")
    (tmp_path / "barcodes.tsv").write_text("barcode\nx\ny\nz\n")
    matrix = read_matrix(tmp_path)
    assert (matrix.features, matrix.samples) == (["E1", "E2"], list("xyz"))
    (tmp_path / "genes.tsv").write_text("E0\tZ\nE1\tA\nE2\tB\n")
    with pytest.raises(InputError, match="has 3 names"):
        read_matrix(tmp_path)


@pytest.mark.parametrize("entries", [1, 10**8])
def test_a_tiny_file_that_declares_millions_is_refused_before_any_names(
    tmp_path, monkeypatch, entries
):
    monkeypatch.delattr(matrix_market, "names_beside")
    (tmp_path / "m.mtx").write_text(f"19000000 19000000 {entries}\n1 1 1\n")
    with pytest.raises(InputError, match=r"declares"):
        analysed(tmp_path / "m.mtx")
