import gzip

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsenmf import read_matrix
from sparsenmf.analysis.read.sample_sheet import read_sample_sheet
from sparsenmf.analysis.settings.nouns import SLOT

CLEAN = "gene,S1,é2,007\nNA,1.5,0,1200\n1e5,3,0.25,7\n007,4,5,6\n"
TABS = CLEAN.replace(",", "\t")
VALUES = [[1.5, 0, 1200], [3, 0.25, 7], [4, 5, 6]]
SAME = {
    "clean": CLEAN.encode(),
    "gzip": gzip.compress(TABS.encode()),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode("utf-8-sig"),
    "unicode text": TABS.encode("utf-16"),
    "utf-32": TABS.encode("utf-32"),
    "german": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200").encode(),
    "thousands": CLEAN.replace("1200", '"1,200"').encode(),
    "separator hint": ("sep=|\n" + CLEAN.replace(",", "|")).encode(),
    "spaces": CLEAN.replace(",", "   ").encode(),
    "r": TABS.removeprefix("gene\t").encode(),
    "blank corner": CLEAN.removeprefix("gene").encode(),
    "titles": ("My counts,,,\n\n# made today\n" + CLEAN).encode(),
    "commented header": ("# biom\n#OTU ID" + TABS.removeprefix("gene")).encode(),
    "padding": (CLEAN.replace("\n", ",,\n") + ",,,,,\n\0\0").encode(),
    "margin": "".join(f",{line}\n" for line in CLEAN.splitlines()).encode(),
    "total": (CLEAN + "Total,8.5,5.25,1213\n").encode(),
    "units": CLEAN.replace("\nNA", "\n,-,-,-\nNA").encode(),
    "annotations": b'gene,about,Length,S1,\xe92,007\nNA,"a, b",9,1.5,0,1200\n'
    b"1e5,c,8,3,0.25,7\n007,,7,4,5,6\n",
}


def read(tmp_path, content, **options):
    path = tmp_path / "m.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_matrix(path, **options)


def assert_clean(matrix):
    assert (matrix.features, matrix.samples) == (["NA", "1e5", "007"], ["S1", "é2", "007"])
    assert matrix.values.tolist() == VALUES


@pytest.mark.parametrize("variant", SAME)
def test_every_way_of_saving_gives_one_matrix(tmp_path, variant):
    assert_clean(read(tmp_path, SAME[variant]))


@given(name=st.text(st.characters(categories=["L"]), min_size=1, max_size=4))
def test_valid_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, name):
    samples = [f"TGF{name}_{number}" for number in range(3)]
    text = f"gene,{','.join(samples)}\n" + "".join(f"G{row},205,212,191\n" for row in range(50))
    assert read(tmp_path_factory.getbasetemp(), text).samples == samples


@pytest.mark.parametrize("encoding", ["utf-16-le", "shift_jis"])
def test_an_encoding_that_could_only_be_guessed_is_asked_for(tmp_path, encoding):
    content = "gene,細胞、1,b\nx,1,2\ny,3,4\n".encode(encoding)
    with pytest.raises(ValueError, match="`encoding"):
        read(tmp_path, content)
    assert read(tmp_path, content, encoding=encoding).samples == ["細胞、1", "b"]


def test_samples_in_rows(tmp_path):
    text = "id,NA,1e5,007,class\nS1,1.5,3,4,x\né2,0,0.25,5,y\n007,1200,7,6,x\n"
    matrix = read(tmp_path, text, orientation="samples_in_rows")
    assert_clean(matrix)
    assert (
        matrix.sample_columns == {"class": ["x", "y", "x"]}
        and "3 features and 3 samples" in matrix.notes[0]
    )


def test_names_may_stand_in_a_later_column(tmp_path):
    matrix = read(tmp_path, "a,b,gene\n1,2,x\n3,4,y\n")
    assert (matrix.features, matrix.values.tolist()) == (["x", "y"], [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("text", "key", "value", "expected"),
    [
        ("g\ta\tb\nx\t1,234\t5\n", "decimal", ",", [[1.234, 5]]),
        ("g;a;b\nx;1.234;5\n", "decimal", ",", [[1234, 5]]),
        ("TP53,1,2\nMYC,3,4\n", "header", False, [[1, 2], [3, 4]]),
        ("a,b\n1,2\n3,4\n", "row_names", False, [[1, 2], [3, 4]]),
    ],
)
def test_an_ambiguity_names_the_key_that_settles_it(tmp_path, text, key, value, expected):
    with pytest.raises(ValueError, match=f"m.csv.*`{key}:"):
        read(tmp_path, text)
    assert read(tmp_path, text, **{key: value}).values.tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.25", "#DIV/0!"), 'line 3, column "é2"'),
        (CLEAN.replace("0.25", "1_0"), 'line 3, column "é2"'),
        (CLEAN.replace(",7\n", "\n"), "line 3 has 3 cells"),
        (CLEAN.replace("4,5,6", "4,5,6,7"), "line 4 has 5 cells"),
        (CLEAN.replace("1e5", '"1e5'), "line 3: a quotation mark"),
        ("g,a,b\nx,1,5%\ny,2,6%\n", 'column "b"'),
        ("gene,a,b\n", "no rows"),
        ("", "empty"),
    ],
)
def test_damage_is_placed(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Counts"],
        [],
        ["gene", "S1", "é2", "007"],
        *([n, *v] for n, v in zip(["NA", "1e5", "007"], VALUES, strict=True)),
    ):
        book.active.append(row)
    book.save(tmp_path / "m.xlsx")
    assert_clean(read_matrix(tmp_path / "m.xlsx"))
    book.create_sheet("notes").append(["x"])
    book.save(tmp_path / "m.xlsx")
    with pytest.raises(ValueError, match="`worksheet`"):
        read_matrix(tmp_path / "m.xlsx")
    assert_clean(read_matrix(tmp_path / "m.xlsx", worksheet="Sheet"))


@pytest.mark.parametrize(
    "text", ["id,type\nc,y\n007,x\nz,x\n", "c\ty\n007\tx\nz\tx\n", "type;id\ny;c\nx;007\nx;z\n"]
)
def test_labels_are_matched_by_name(tmp_path, text):
    (tmp_path / "l.csv").write_text(text)
    notes = []
    assert list(read_sample_sheet(tmp_path / "l.csv", ["007", "7", "c"], notes).values()) == [
        ["x", "", "y"]
    ]
    assert (
        f'no row for 1 {SLOT.sample}: "7"' in notes[0] and 'lacks 1 of its names: "z"' in notes[1]
    )


@pytest.mark.parametrize(
    ("text", "message"), [("x\ny\n", "none of its names"), ("a,x\na,y\n", "disagree")]
)
def test_labels_that_cannot_be_matched_are_refused(tmp_path, text, message):
    (tmp_path / "l.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_sample_sheet(tmp_path / "l.csv", ["a", "b"], [])
