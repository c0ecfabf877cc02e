"""The programs in today's manual, and in that of 2b55ce4. One that is in both runs once."""

import re
import sys

import pytest
from helpers import ROOT, execute, table

pytestmark = pytest.mark.workflow
MANUALS = [
    (ROOT / "docs/tutorial.md").read_text() + (ROOT / "docs/outputs.md").read_text(),
    (ROOT / "tests/release/stored/version_2/programs.md").read_text(),
]


def distinct(language, part):
    """Each manual's blocks in that part of its list, joined."""
    lists = [re.findall(rf"```{language}\n(.*?)```", manual, re.S) for manual in MANUALS]
    return list(dict.fromkeys("".join(blocks[part]) for blocks in lists))


@pytest.mark.parametrize("script", distinct("sh", slice(1, None)), ids=lambda _: "")
def test_the_tutorials_commands(tmp_path, script):
    made = set()
    for making_the_files in distinct("sh", slice(1)):
        execute("bash", "-ec", making_the_files, cwd=tmp_path)
        made.add((tmp_path / "counts.csv").read_text() + (tmp_path / "types.csv").read_text())
    assert len(made) == 1
    script = script.replace("\nsnakemake ", f"\nsnakemake --snakefile '{ROOT}/Snakefile' ")
    execute("bash", "-ec", script, cwd=tmp_path)
    assert " ".join(table(tmp_path / "scores.tsv")).startswith("sample C1 C2 C3 C4 cluster group")
    assert len(table(tmp_path / "study/results/datasets/counts/compare/table.tsv")) == 54
    assert len(table(tmp_path / "results/datasets/counts/components.tsv")) == 3


@pytest.mark.parametrize("cells", distinct("python", slice(2)), ids=lambda _: "")
def test_the_tutorials_notebook(tmp_path, cells):
    shown = cells.splitlines()[-1].partition("#")[0]
    checks = f"assert ({shown})._repr_png_(); print(answer.k, adata.obsm['H'].shape)"
    said = execute(sys.executable, "-c", cells + checks, cwd=tmp_path)
    assert said.endswith("3 (300, 3)\n")


@pytest.mark.parametrize("example", distinct("python", slice(2, None)), ids=lambda _: "")
def test_the_python_example(example):
    said = execute(sys.executable, "-c", example + "print(scores.shape)")
    assert said.endswith("(30, 3)\n")
