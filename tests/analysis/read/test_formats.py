import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from helpers import shared
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import io, sparse
from xopen import xopen

from sparsenmf import read_matrix
from sparsenmf.analysis.read.genepattern import read_cls
from sparsenmf.analysis.read.sources import PACKED_ENDINGS, holds_samples
from sparsenmf.data.matrices import dense

A = np.array([[1.0, 0, 2], [0, 3.5, 0]])
SAMPLES = {
    "csv": b"g,a,b,c\nx,1,0,2\ny,0,3.5,0\n",
    "gct": b"#1.3\n2\t3\t1\t1\nid\tr\ta\tb\tc\nk\t-666\tu\tv\tw\nx\td\t1\t0\t2\ny\te\t0\t3.5\t0\n",
    "res": b"Description\tAccession\ta\t\tb\t\tc\t\n\n2\n"
    b"d\tx\t1\tP\t0\tA\t2\tP\ne\ty\t0\tA\t3.5\tP\t0\tA\n",
    "mtx": b"%%MatrixMarket matrix coordinate integer general\n%\n2 3 3\n1 1 1\n1 3 2\n2 2 3.5",
    "bare.mtx": b"2 3 3\r\n1 1 1.0\r\n1 3 2e+0\r\n2 2 3.5\r\n",
}


@pytest.mark.parametrize("suffix", SAMPLES)
def test_text_formats(tmp_path, suffix):
    (tmp_path / f"m.{suffix}").write_bytes(SAMPLES[suffix])
    np.testing.assert_array_equal(dense(read_matrix(tmp_path / f"m.{suffix}").values), A)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("m.npy", lambda path: np.save(path, A)),
        ("m.npz", lambda path: np.savez(path, counts=A)),
        ("m.npz", lambda path: sparse.save_npz(path, sparse.csr_array(A))),
        ("m.mtx", lambda path: io.mmwrite(path, A)),
    ],
)
def test_arrays(tmp_path, name, write):
    write(tmp_path / name)
    np.testing.assert_array_equal(dense(read_matrix(tmp_path / name).values), A)


def test_h5ad_has_cells_in_rows_and_layers(tmp_path):
    obs = pd.DataFrame(
        {"type": pd.Categorical(["t", None, "b"])}, pd.Index(["a", "b", "007"], dtype=object)
    )
    anndata.AnnData(-A.T, obs=obs, layers={"counts": sparse.csr_matrix(A.T)}).write_h5ad(
        tmp_path / "m.h5ad"
    )
    matrix = read_matrix(tmp_path / "m.h5ad", layer="counts")
    np.testing.assert_array_equal(matrix.values.toarray(), A)
    assert matrix.samples == ["a", "b", "007"] and matrix.sample_columns["type"] == ["t", "", "b"]
    with pytest.raises(ValueError, match='"counts"'):
        read_matrix(tmp_path / "m.h5ad", layer="count")


def test_old_tenx_hdf5(tmp_path):
    columns = sparse.csc_array(A)
    with h5py.File(tmp_path / "m.h5", "w") as file:
        for key in ("data", "indices", "indptr", "shape"):
            file[f"hg19/{key}"] = getattr(columns, key)
        file["hg19/genes"], file["hg19/barcodes"] = (
            np.array([b"x", b"y"]),
            np.array([b"a", b"b", b"c"]),
        )
    np.testing.assert_array_equal(read_matrix(tmp_path / "m.h5").values.toarray(), A)


def test_a_folder_of_texts(tmp_path):
    for name, text, encoding in (
        ("a/1.txt", "The café, the Café!", "utf-16"),
        ("b/2.txt", "café goal 42", "cp1252"),
    ):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text, encoding)
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    matrix = read_matrix(tmp_path)
    assert (matrix.features, matrix.values.toarray().tolist()) == (
        ["café", "goal"],
        [[2, 1], [0, 1]],
    )
    assert matrix.sample_columns["label"] == ["a", "b"]


@pytest.mark.parametrize("labels", ["1 0 1", "2 1 2", "AML ALL AML"])
def test_cls(tmp_path, labels):
    (tmp_path / "l.cls").write_text(f"3 2 1\n# ALL AML\n{labels}\n")
    assert read_cls(tmp_path / "l.cls", "number") == ["AML", "ALL", "AML"]


@pytest.mark.parametrize(
    ("path", "shape"),
    [
        ("genepattern/all_aml_train.gct", (7129, 38)),
        ("gct/mini_gctoo_for_testing.gct", (6, 6)),
        ("gct/older_version_v1_2.gct", (5, 3)),
        ("gct/test_p100.gct", (96, 96)),
        ("gct/test_parse_gct_int_ids.gct", (3, 2)),
        ("tenx/v1", (343, 12)),
        ("signatures/Samples_SBS.txt", (96, 21)),
    ],
)
def test_real_files(path, shape):
    assert read_matrix(shared(f"formats/{path}")).values.shape == shape


def test_tenx_folder_and_hdf5_agree():
    folder, file = (read_matrix(shared(f"formats/tenx/{name}")) for name in ("v3", "v3.h5"))
    assert folder.values.nnz == 23866 and not (folder.values != file.values).nnz
    assert (folder.features, folder.samples, folder.feature_columns) == (
        file.features,
        file.samples,
        file.feature_columns,
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.mtx", b"99999999999 3 1\n1 1 1\n", "limits"),
        ("m.mtx", b"9999999 9999999 19000000000\n1 1 1\n", "memory"),
        ("m.gct", b"#1.2\n1000000\t10000\n", "memory"),
        ("m.mtx", SAMPLES["mtx"].replace(b"3.5", b"3,5"), "line 6"),
        ("m.mtx", SAMPLES["mtx"].rpartition(b"\n")[0], "[Tt]runcated"),
        ("m.gct", SAMPLES["gct"].rpartition(b"y\t")[0], "cut off"),
    ],
)
def test_false_headers_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_matrix(tmp_path / name)


@pytest.mark.parametrize("suffix", [*SAMPLES, "npy", "npz", "xlsx", "h5", "h5ad"])
@settings(max_examples=300)
@given(
    start=st.integers(0, 90),
    length=st.integers(0, 12),
    noise=st.binary(max_size=12) | st.text('\t\n,;" .-e019#', max_size=8).map(str.encode),
)
def test_any_bytes_give_a_matrix_or_a_value_error(tmp_path_factory, suffix, start, length, noise):
    path, sample = tmp_path_factory.getbasetemp() / f"fuzz.{suffix}", SAMPLES.get(suffix, b"")
    path.write_bytes(sample[:start] + noise + sample[start + length :])
    try:
        matrix = read_matrix(path)
    except ValueError as error:
        assert str(error).startswith(str(path))
    else:
        assert matrix.values.shape == (len(matrix.features), len(matrix.samples))


@pytest.mark.oldest
@pytest.mark.parametrize("ending", PACKED_ENDINGS)
def test_a_tenx_folder_in_any_compression(tmp_path, ending):
    contents = {
        "matrix.mtx": b"%%MatrixMarket matrix coordinate integer general\n2 1 1\n2 1 7\n",
        "features.tsv": b"id1\tA\nid2\tB\n",
        "barcodes.tsv": b"cell\n",
    }
    for name, content in contents.items():
        packing = ending[1:].replace("bgz", "gz")
        with xopen(tmp_path / (name + ending), "wb", format=packing, threads=0) as file:
            file.write(content)
    matrix = read_matrix(tmp_path)
    assert (matrix.features, matrix.samples, matrix.values[1, 0]) == (["id1", "id2"], ["cell"], 7)
    assert holds_samples(tmp_path / f"quant.sf{ending}")
