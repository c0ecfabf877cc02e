"""The programs in today's manual, and in that of 2b55ce4."""

import re
import shutil
import sys

import pytest
from helpers import ROOT, execute, shared, table

pytestmark = pytest.mark.workflow
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
RELEASED = (ROOT / "tests/release/stored/version_2/programs.md").read_text()
NUMBER = r"(?<![\w.])\d+(?:[,.]\d+)*(?!\w)"
READERS_FILES = {
    "pbmc.h5ad": "real/pbmc_zheng_sorted/matrix.h5ad",
    "catalogue.tsv": "formats/signatures/Samples_SBS.txt",
    "COSMIC_v3.4_SBS_GRCh37.txt": "real/cosmic_reference/cosmic_v3.4_sbs_grch37.tsv",
}


def blocks(language, manual):
    return re.findall(rf"```{language}\n(.*?)```", manual, re.S)


def run_shell(script, folder):
    script = re.sub("(?m)^snakemake ", f"snakemake --snakefile '{ROOT}/Snakefile' ", script)
    return execute("bash", "-ec", script, cwd=folder)


def is_printed(line, said):
    """Whether the first sentence of a line of the tutorial starts a line of what was said.

    What was read and kept must match exactly. Another CPU can move a finding a little, and can
    change which findings are solid or are flagged.
    """
    claim = re.split(r"\. |, (?:\w+ )?of which", line)[0]
    claim = re.sub(r"^[GC]\d.* may be .*artefacts?", "… may be …artefact", claim)
    texts = [re.escape(text).replace("…", ".*") for text in re.split(NUMBER, claim)]
    shown = [float(number.replace(",", "")) for number in re.findall(NUMBER, claim)]
    is_exact = re.match("We (read|moved|kept|left out) |You asked", claim)

    def is_close(number, printed):
        slack = 0 if is_exact else 0.03 if number < 1 else max(1, number / 5)
        return abs(float(printed.replace(",", "")) - number) <= slack

    matches = re.finditer("^" + f"({NUMBER})".join(texts), said, re.M)
    return any(all(map(is_close, shown, found.groups())) for found in matches)


@pytest.mark.parametrize(
    ("said", "is_the_same"),
    [
        ("We read 5,000 genes. It took 2 s.\nWe found 9 groups, with a purity of 0.93.", True),
        ("We read 5,001 genes.\nWe found 8 groups, with a purity of 0.95.", False),
        ("We read 5,000 genes.\nWe found 3 groups, with a purity of 0.95.", False),
        ("We read 5,000 genes.\nWe found 8 groups, with a purity of 0.50.", False),
    ],
)
def test_a_wrong_number_would_be_noticed(said, is_the_same):
    lines = ["We read 5,000 genes.", "We found 8 groups, with a purity of 0.95."]
    assert all(is_printed(line, said) for line in lines) == is_the_same


@pytest.fixture
def readers_folder(tmp_path):
    (tmp_path / "resources").symlink_to(shared("data"))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, path in READERS_FILES.items():
        shutil.copyfile(shared(path), tmp_path / name)
    return tmp_path


def followed(manual, folder):
    """Run a page's commands, check what it shows of their output, and return the last output."""
    said = ""
    for language, block in re.findall(r"```(sh|text)\n(.*?)```", manual, re.S):
        if language == "sh":
            said = run_shell(block, folder)
            continue
        assert [line for line in block.splitlines() if not is_printed(line, said)] == [], said
    return said


def test_a_reader_gets_from_a_function_to_table_1_and_three_data_sets(readers_folder):
    page = (ROOT / "docs/own_method.md").read_text()
    assert "brain: the methods compared, at k = 4." in followed(page, readers_folder)
    differences = table(readers_folder / "results/compare.tsv")
    assert set(differences.method) == {"mine", "sklearn"} and set(differences.studies) == {3}
    execute(sys.executable, "-c", *blocks("python", page), cwd=readers_folder)


def test_the_tutorials_commands_print_what_it_shows(readers_folder):
    said = followed(TUTORIAL, readers_folder)
    assert said.endswith(f"Report: {readers_folder}/results/datasets/leukaemia/report.html\n")
    agreeing = table(readers_folder / "second/group_confusion.tsv", index_col=0).max().sum()
    assert f"{agreeing} of the 19 new samples" in TUTORIAL
    assert len(table(readers_folder / "study/results/datasets/allaml/compare/table.tsv")) == 3 * 9


@pytest.mark.long
def test_the_released_tutorials_commands(tmp_path):
    run_shell("".join(blocks("sh", RELEASED)), tmp_path)
    assert " ".join(table(tmp_path / "scores.tsv")).startswith("sample C1 C2 C3 C4 cluster group")
    assert len(table(tmp_path / "study/results/datasets/counts/compare/table.tsv")) == 9 * 9
    assert len(table(tmp_path / "results/datasets/counts/components.tsv")) == 3


@pytest.mark.parametrize(
    ("cells", "count"),
    [(blocks("python", TUTORIAL), 3774), (blocks("python", RELEASED)[:2], 300)],
    ids=["today", "released"],
)
def test_the_tutorials_notebook(readers_folder, cells, count):
    shown = cells[-1].splitlines()[-1].partition("#")[0]
    checks = f"assert ({shown})._repr_png_(); print(adata.obsm['H'].shape == ({count}, answer.k))"
    said = execute(sys.executable, "-c", "".join(cells) + checks, cwd=readers_folder)
    assert said.endswith("True\n")


@pytest.mark.parametrize(
    "example",
    sorted(
        {*blocks("python", (ROOT / "docs/outputs.md").read_text()), blocks("python", RELEASED)[2]}
    ),
    ids=lambda _: "",
)
def test_the_python_example(example):
    said = execute(sys.executable, "-c", example + "print(scores.shape)")
    assert said.endswith("(30, 3)\n")
