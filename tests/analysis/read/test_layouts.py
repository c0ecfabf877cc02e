"""Which columns are samples, in a file and in a DataFrame alike."""

import io

import anndata
import numpy as np
import pandas as pd
import pytest

from sparsenmf import InputError, read_matrix
from sparsenmf.analysis.read import inputs
from sparsenmf.analysis.read.sample_sheet import read_sample_sheet
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data.matrices import dense

HTSEQ = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]


@pytest.fixture(params=["file", "frame", "indexed frame"])
def read(request, tmp_path):
    def read_text(text, **keys):
        if request.param == "file":
            (tmp_path / "m.csv").write_text(text)
            return read_matrix(tmp_path / "m.csv", **keys)
        index = 0 if request.param == "indexed frame" else None
        return inputs.read(pd.read_csv(io.StringIO(text), index_col=index), Reading(**keys))

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,Length\nx,1,2,900\ny,3,5,700\n",
        "gene,a,b,Total\nx,1,2,3\ny,3,5,8\nTotal,4,7,11\n",
        "gene,a,b\nx,1,2\ny,3,5\n__no_feature,90,80\n",
        "Geneid,Chr,Start,End,Strand,Length,a,b\nx,1,10,20,+,11,1,2\ny,2,30,40,-,11,3,5\n",
        "Geneid,Chr,Start,End,Strand,Length,a,b\n"
        "x,1;1;1,10;30;50,20;40;60,+;+;+,33,1,2\ny,2;2;2,11;31;51,21;41;61,-;-;-,33,3,5\n",
        "gene,seqnames,start,end,width,strand,a,b\nx,1,10,20,11,1,1,2\ny,2,30,40,11,-1,3,5\n",
    ],
)
def test_what_is_no_sample_or_feature_is_set_aside(read, text):
    matrix = read(text)
    assert (matrix.features, matrix.samples) == (["x", "y"], ["a", "b"])
    assert matrix.values.tolist() == [[1, 2], [3, 5]]


@pytest.mark.parametrize(
    ("header", "apart", "samples"),
    [
        ("Naive,GC,Start,Middle,End", [], ["Naive", "GC", "Start", "Middle", "End"]),
        ("Chr,Start,End,Naive,GC", ["Chr", "Start", "End"], ["Naive", "GC"]),
    ],
)
def test_a_name_that_a_sample_could_have_is_asked_about(read, header, apart, samples):
    text = f"gene,{header}\nx,1,2,3,4,5\ny,9,7,8,6,5\n"
    with pytest.raises(InputError, match="could be samples") as refusal:
        read(text)
    assert f"`annotations: {apart}` to fit".replace("'", '"') in str(refusal.value)
    assert read(text, annotations=apart).samples == samples


def test_a_word_among_a_samples_numbers_is_placed(read):
    with pytest.raises(InputError, match='column "b": "nd" is not a number'):
        read("gene,a,b\nx,1,2\ny,3,nd\nz,4,5\n")


def test_a_sparse_frames_totals():
    frame = pd.DataFrame({"a": [1, 0], "b": [2, 5], "Total": [3, 5]}, ["x", "y"])
    matrix = inputs.read(frame.astype(pd.SparseDtype(float, 0)), Reading())
    assert dense(matrix.values).tolist() == [[1, 2], [0, 5]]


def test_a_frame_with_numbered_rows_keeps_every_sample():
    frame = pd.DataFrame({"ctrl": [1, 2], "drug": [3, 4], "type": pd.Categorical([7, 8])})
    assert inputs.read(frame, Reading()).samples == ["ctrl", "drug"]


@pytest.mark.parametrize("last", ["", ",Symbol"])
def test_a_first_column_of_repeated_numbers_is_asked_about(tmp_path, last):
    rows = [f"{name},{n},5" + f",G{n}" * bool(last) for n, name in enumerate([71, 71, 30, 95])]
    (tmp_path / "m.csv").write_text("\n".join([f"Locus,S1,S2{last}", *rows]))
    with pytest.raises(InputError, match="`row_names: true`"):
        read_matrix(tmp_path / "m.csv")
    (tmp_path / "m.csv").write_text("\n".join([f"S0,S1,S2{last}", *rows]))
    assert read_matrix(tmp_path / "m.csv").samples == ["S0", "S1", "S2"]


@pytest.mark.parametrize("text", ["V1,V2\n71,5\n30,5\n95,6\n", "X,X1\n71,5\n71,5\n95,6\n"])
def test_ids_under_a_heading_much_like_the_next_are_asked_about(tmp_path, text):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(InputError, match="`row_names: true`"):
        read_matrix(tmp_path / "m.csv")


def test_a_frames_sample_without_a_name_is_not_dropped():
    frame = pd.DataFrame({"a": [1, 2], "": [3, 4]}, ["x", "y"])
    assert inputs.read(frame, Reading()).values.tolist() == [[1, 3], [2, 4]]


@pytest.mark.parametrize("symbol", ["", "\tTP53"])
def test_htseqs_counts_of_several_samples(tmp_path, symbol):
    text = f"g1{symbol}\t5\t6\t1\ng2{symbol}\t7\t8\t2\n"
    text += "".join(f"__{row}{symbol[:1]}\t9\t9\t9\n" for row in HTSEQ)
    (tmp_path / "m.txt").write_text(text)
    assert read_matrix(tmp_path / "m.txt").values.tolist() == [[5, 6, 1], [7, 8, 2]]


def test_geos_two_channels_and_a_repeated_key(tmp_path):
    lines = [
        "!Sample_characteristics_ch1\ttissue: gut\ttissue: lung",
        "!Sample_characteristics_ch1\tdrug: a\tdrug: b",
        "!Sample_characteristics_ch1\tdrug: c\t",
        "!Sample_characteristics_ch2\ttissue: pool\ttissue: pool",
        "ID_REF\tGSM1\tGSM2\np1\t1\t2\np2\t3\t4",
    ]
    (tmp_path / "m.txt").write_text("\n".join(lines))
    assert read_matrix(tmp_path / "m.txt").sample_columns == {
        "tissue": ["gut", "lung"],
        "drug": ["a; c", "b"],
        "tissue_ch2": ["pool", "pool"],
    }


@pytest.mark.parametrize("has_raw", [True, False])
@pytest.mark.parametrize("keys", [{"expect": "counts"}, {"layer": "raw"}])
def test_a_layer_named_raw_has_its_own_genes(tmp_path, has_raw, keys):
    counts = np.array([[1.0, 20, 300], [2, 30, 400]])
    adata = anndata.AnnData(np.log1p(counts), var=pd.DataFrame(index=["a", "b", "c"]))
    adata.layers["raw"] = counts
    if has_raw:
        adata.raw = adata[:, ::-1].copy()
    adata.write_h5ad(tmp_path / "m.h5ad")
    for data in (adata, tmp_path / "m.h5ad"):
        matrix = inputs.read(data, Reading(**keys))
        assert dict(zip(matrix.features, matrix.values[:, 0], strict=True))["c"] == 300


def test_a_sheet_says_each_kind_of_thing_once(tmp_path):
    header = ",".join(f"c{number}" for number in range(17))
    (tmp_path / "s.csv").write_text(f"sample,{header}\na{',NA' * 17}\nb{',x' * 17}\n")
    read_sample_sheet(tmp_path / "s.csv", ["a", "b"], notes := [])
    assert len(notes) == 1 and "and 12 more, NA counts as missing" in notes[0]


@pytest.mark.parametrize("names", [("e\u0301\u200b", "b"), ("é.tsv", "b.htseq.counts.gz")])
def test_a_sheet_may_spell_a_sample_as_it_looks_or_as_its_file(tmp_path, names):
    (tmp_path / "s.csv").write_text("sample,arm\n{},x\n{},y\n".format(*names))
    assert read_sample_sheet(tmp_path / "s.csv", ["é", "b"], []) == {"arm": ["x", "y"]}
