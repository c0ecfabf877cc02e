"""Files as users keep them: each is read rightly, or refused with the key that decides."""

import bz2
import gzip
import lzma
import subprocess
import sys

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import shared
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, sparse

from sparsenmf import InputError, read_matrix
from sparsenmf.analysis.read import matrix_market
from sparsenmf.analysis.read.sample_sheet import read_sample_sheet, sheet_columns
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.data import limits
from sparsenmf.data.labelled import as_text
from sparsenmf.data.matrices import dense

S = [f"S{number}" for number in range(25)]


def case(name, **keys):
    return read_matrix(shared(f"cases/{name}"), **keys)


def written(tmp_path, text, name="m.tsv"):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "keys", "shape", "feature", "sample", "note"),
    [
        ("side_note.xlsx", {}, (4, 3), "Actb", "ctrl1", "check this"),
        ("htseq.tsv", {}, (100, 4), "ENSG00000000000", "S1", "__no_feature"),
        ("mz.csv", {}, (3, 3), "101.05", "s1", ""),
        ("spectra.csv", {}, (350, 30), "400.5", "spot0", ""),
        ("total_first.csv", {}, (3, 3), "A", "s1", '"Total" is the sum'),
        ("label_col.csv", {"orientation": "samples_in_rows"}, (2, 3), "g1", "a", '"label"'),
        ("two_column_channels.csv", {}, (96, 4), "A[C>A]A", "A::1", "Trinucleotide"),
        ("three_column_reference.txt", {}, (96, 4), "A[C>A]A", "Signature 1", "Somatic"),
        ("kb", {}, (6, 4), "ENSG00000000000", "AAAC0-1", "genes.names"),
        ("corpus.mm", {}, (60, 240), "row1", "column1", ""),
        ("uint.mtx", {}, (2, 3), "row1", "column1", ""),
        ("semi_desc.csv", {}, (3, 2), "A", "s1", "desc"),
        ("tcga2.tsv", {}, (3, 2), "?|100", "TCGA-1", "further headers: 2"),
    ],
)
def test_shapes_and_names(name, keys, shape, feature, sample, note):
    matrix = case(name, **keys)
    assert (matrix.values.shape, matrix.features[0], matrix.samples[0]) == (shape, feature, sample)
    assert note in " ".join(matrix.notes)


def test_values():
    assert case("comma_text.xlsx", decimal=",").values.tolist() == [[1.5, 2.25], [3.125, 4]]
    assert dense(case("onepct.mtx").values).tolist() == [[1, 2, 0], [2, 0, 5], [0, 5, 0]]
    assert case("tidy.csv", layout="matrix").samples == ["count"]


@pytest.mark.parametrize(
    "name", ["geo_suffix", "cr2", "geo_suffix/GSM1_matrix_A.mtx.gz", "old06.h5ad"]
)
def test_cells_are_named(name):
    matrix = case(name)
    assert matrix.values.shape == (6, 4)
    assert not matrix.features[0].startswith("row") and not matrix.samples[0].startswith("col")


def test_seurats_raw_layer():
    raw = anndata.read_h5ad(shared("cases/seurat_raw.h5ad")).raw
    matrix = case("seurat_raw.h5ad", layer="raw")
    assert matrix.features[0] == "GENE0" and not (matrix.values != raw.X.T).nnz


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("quote_rows.tsv", "line 12: a quotation mark"),
        ("floatidx.mtx", "line 3 has a row or column number"),
        ("tidy.csv", "long table"),
        ("comma_text.xlsx", "`decimal"),
        ("texts.csv", '`text_column: "text"`'),
    ],
)
def test_refusals(name, message):
    with pytest.raises(InputError, match=message):
        case(name)


def test_a_series_matrix(tmp_path):
    text = (
        '!Series_title\t"A, B"\n\n!Sample_title\t"x"\t"y"\n'
        '!Sample_characteristics_ch1\t"sex: f"\t"tissue: gut"\n'
        '!Sample_characteristics_ch1\t"tissue: lung"\t""\n!series_matrix_table_begin\n'
        '"ID_REF"\t"GSM1"\t"GSM2"\n"1007"\t1.5\t2\n"1053"\tnull\t4\n!series_matrix_table_end\n'
    )
    matrix = read_matrix(written(tmp_path, text))
    assert (matrix.features, matrix.samples) == (["1007", "1053"], ["GSM1", "GSM2"])
    expected = {"title": ["x", "y"], "sex": ["f", ""], "tissue": ["lung", "gut"]}
    assert matrix.sample_columns == expected
    assert case("GSE1_series_matrix.txt.gz").sample_columns


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.txt",
            "g1\t5\ng2\t7\n__no_feature\t9\n__ambiguous\t1\n__too_low_aQual\t0\n"
            "__not_aligned\t0\n__alignment_not_unique\t3\n",
        ),
        (
            "a_ReadsPerGene.out.tab",
            "N_unmapped\t9\t9\t9\nN_multimapping\t8\t8\t8\nN_noFeature\t1\t2\t3\n"
            "N_ambiguous\t1\t0\t1\ng1\t5\t1\t4\ng2\t7\t0\t7\n",
        ),
        (
            "counts.txt",
            '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "x.gtf"\n'
            "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta\n"
            "g1\t1;1\t10;30\t20;40\t+;+\t22\t5\ng2\t1\t50\t60\t-\t11\t7\n",
        ),
        (
            "a/abundance.tsv",
            "target_id\tlength\teff_length\test_counts\ttpm\ng1\t99\t80.5\t5\t1.5\n"
            "g2\t98\t70.5\t7\t2.5\n",
        ),
    ],
)
def test_what_the_counting_tools_write(tmp_path, name, text):
    written(tmp_path, text, name)
    matrix = read_matrix(tmp_path / name.partition("/")[0])
    assert (matrix.features, matrix.samples) == (["g1", "g2"], ["a"])
    assert matrix.values.tolist() == [[5], [7]]


@pytest.mark.parametrize(
    ("text", "message", "keys", "features"),
    [
        ("UID,GWEIGHT,a,b\nEWEIGHT,,1,1\nx,1,2,3\n", "weights", {"layout": "matrix"}, ["x"]),
        ("gene,a,b\nx,1,2,3\ny,4,5,9\n", "short_header", {"short_header": False}, ["x", "y"]),
        ("id,a,b\nid,c,d\nx,1,2\ny,3,4\n", "`header: 2`", {"header": 2}, ["x", "y"]),
        (
            "t,a\n.5,1\n1.5,2\n2.5,1\n3,1\n",
            "row_names",
            {"id_column": "t"},
            [".5", "1.5", "2.5", "3"],
        ),
        (
            "gene,a,b,Total\nx,1,2,30\ny,1,2,9\n",
            "annotations",
            {"annotations": ["Total"]},
            ["x", "y"],
        ),
    ],
)
def test_two_readings_are_refused_until_a_key_decides(tmp_path, text, message, keys, features):
    with pytest.raises(InputError, match=message):
        read_matrix(written(tmp_path, text))
    assert read_matrix(written(tmp_path, text), **keys).features == features


def test_several_columns_make_the_ids(tmp_path):
    path = written(tmp_path, "chr,pos,a\n1,5,2\n1,6,3\n")
    assert read_matrix(path, id_column=["chr", "pos"]).features == ["1_5", "1_6"]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, bytes])
@pytest.mark.parametrize("name", ["m.csv", "m.csv.gz"])
def test_packing_is_known_by_content(tmp_path, pack, name):
    assert read_matrix(written(tmp_path, pack(b"gene,a\nx,1\ny,2\n"), name)).features == ["x", "y"]


def test_matrix_market_in_blocks(tmp_path, monkeypatch):
    values = sparse.random_array((30, 40), density=0.3, rng=0)
    io.mmwrite(tmp_path / "m.mtx", values)
    monkeypatch.setattr(matrix_market, "_BLOCK_CHARACTERS", 100)
    np.testing.assert_allclose(read_matrix(tmp_path / "m.mtx").values.toarray(), values.toarray())


def test_an_h5ads_antibodies_are_left_out(tmp_path):
    kinds = {"feature_types": ["Gene Expression", "Antibody Capture", "Gene Expression"]}
    adata = anndata.AnnData(np.ones((2, 3)), var=pd.DataFrame(kinds, ["a", "b", "c"]))
    adata.write_h5ad(tmp_path / "m.h5ad")
    assert read_matrix(tmp_path / "m.h5ad").features == ["a", "c"]


def test_whole_numbers_beside_a_gap_stay_whole():
    assert as_text(pd.DataFrame({"a": [1, None]})) == {"a": ["1", ""]}


def sheet(name, samples=S[1:5], **keys):
    notes = []
    return read_sample_sheet(shared(f"cases/{name}"), samples, notes, Reading(**keys)), str(notes)


def test_sheets():
    assert sheet("sheet_side_note.csv")[0]["class"] == ["tumour", "normal"] * 2
    assert sheet("sheet_pair.csv")[0]["class"] == ["tumour", "normal"] * 2
    assert sheet("numids_labels.csv", list(map(str, range(1, 25))))[0] == {"class": [*"abc"] * 8}
    assert sheet("data_clinical_sample.txt")[0]["SUBTYPE"] == ["LumA"] * 4
    columns, notes = sheet("sheet_numbers.csv", S[:15])
    assert columns["cells"] == columns["cells_plain"] and columns["reads"][2] == "1352000"
    assert 'count as missing. Examples: "unknown"' in notes and '"class", NA counts' in notes
    columns, notes = sheet("labels_case.csv", S[:15])
    assert len(set(columns["class"])) == 4 and '"Tumour", "tumour"' in notes


def test_a_sheets_keys():
    with pytest.raises(InputError, match="GSEA"):
        sheet("gsea.cls", S[:6])
    assert sheet("gsea.cls", S[:6], cls_order="appearance")[0]["label"][0] == "MUT"
    entry = {"matrix": "m.csv", "labels": str(shared("cases/labels_two_sheets.xlsx"))}
    with pytest.raises(InputError, match=r"`labels_reading\.worksheet`"):
        sheet_columns("labels", Settings.from_entry(entry).sheets, S[:3], [])
    for key in ({"worksheet": "Samples"}, {"labels_reading": {"worksheet": "Samples"}}):
        found = sheet_columns("labels", Settings.from_entry(entry | key).sheets, S[:3], [])
        assert found == {"class": ["A", "B", "C"]}


def _add(addition, rows, place, is_matrix):
    header, *body = rows
    if addition == "side note":
        body[place] = [*body[place], "check this"]
    elif addition == "notes on most rows":
        body = [[*row, "seen"] if n != place else row for n, row in enumerate(body)]
    elif addition == "total row" and is_matrix:
        body.append(["Total", *map(str, np.array(body)[:, 1:].astype(int).sum(axis=0))])
    elif addition == "total column" and is_matrix:
        header = [*header, "Total"]
        body = [[*row, str(sum(map(int, row[1:])))] for row in body]
    elif addition.startswith("row number"):
        header = [addition.partition(":")[2], *header] if ":" in addition else header
        body = [[str(number), *row] for number, row in enumerate(body, 1)]
    elif addition == "stray quote":
        body[place] = [*body[place][:-1], '"' + body[place][-1]]
    elif addition == "second header":
        body.insert(0, ["unit", *["count"] * (len(header) - 1)])
    elif addition == "header again":
        body.insert(place + 1, header)
    elif addition == "footer":
        body.append(["Source: our lab"])
    elif addition == "title":
        return [["Table S1"], header, *body]
    return [header, *body]


ADDITIONS = ["side note", "notes on most rows", "total row", "total column", "row number"]
ADDITIONS += ["row number:", "row number:No.", "stray quote", "second header", "header again"]
ADDITIONS += ["footer", "title"]


@pytest.mark.parametrize("addition", ADDITIONS)
@given(seed=st.integers(0, 999), is_matrix=st.booleans(), form=st.sampled_from(",;\tpx"))
def test_what_people_add_changes_nothing_or_is_placed(
    tmp_path_factory, addition, seed, is_matrix, form
):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(4, 12), rng.integers(2, 5)
    cells = rng.integers(0, 500, (height, width)).astype(str)
    if not is_matrix:
        cells = np.where(np.arange(width) % 2, cells, rng.choice(["tumour", "normal"], cells.shape))
    names = S[:height]
    headings = [f"h{number}" for number in range(width)]
    rows = [[rng.choice(["id", "Thing"]), *headings]]
    rows += [[name, *row] for name, row in zip(names, cells.tolist(), strict=True)]
    rows = _add(addition, rows, rng.integers(height), is_matrix)
    path = tmp_path_factory.getbasetemp() / ("added.xlsx" if form == "x" else "added.csv")
    if form == "x":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        longest = max(map(len, rows)) if form == "p" else 0  # padded, as a spreadsheet saves it
        lines = (form.replace("p", ",").join(row + [""] * (longest - len(row))) for row in rows)
        path.write_text("\n".join(lines))
    try:
        found = read_matrix(path) if is_matrix else read_sample_sheet(path, names, [])
    except InputError as error:
        assert addition in ("stray quote", "notes on most rows", "row number")
        assert "line" in str(error) or "column" in str(error)
        return
    if is_matrix:
        assert (found.features, found.samples) == (names, headings)
        assert found.values.tolist() == cells.astype(float).tolist()
    else:
        read = [[cell.lstrip('"') for cell in found[name]] for name in headings]
        assert read == cells.T.tolist()


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("0::/slurm/job/step", "slurm/job/memory.max"),
        ("4:memory:/j", "memory/j/memory.limit_in_bytes"),
    ],
)
def test_a_schedulers_memory_limit_is_seen(tmp_path, monkeypatch, line, file):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("1000\n")
    monkeypatch.setattr(limits, "_OWN_GROUPS", written(tmp_path, line, "cgroup"))
    monkeypatch.setattr(limits, "_GROUPS", tmp_path)
    assert limits.available_memory() == 0


def test_ulimit_is_seen():
    code = "from sparsenmf.data.limits import available_memory as free; print(free())"
    command = ["bash", "-c", 'ulimit -v 2000000; "$0" -c "$1"', sys.executable, code]
    assert 0 < int(subprocess.check_output(command)) < 2.05e9


def test_a_row_that_groups_a_sheets_headings_is_not_its_header(tmp_path):
    (tmp_path / "sheet.csv").write_text("Names,,Values\nsample,class,age\nS1,a,4\nS2,b,5\n")
    found = read_sample_sheet(tmp_path / "sheet.csv", ["S1", "S2"], notes := [])
    assert found == {"class": ["a", "b"], "age": ["4", "5"]} and "line 1" in notes[0]
