import re
import sys

from helpers import ROOT, execute, table


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def test_the_tutorials_commands(tmp_path):
    script = "".join(blocks("tutorial.md", "sh"))
    script = script.replace("\nsnakemake ", f"\nsnakemake --snakefile '{ROOT}/Snakefile' ")
    execute("bash", "-ec", script, cwd=tmp_path)
    assert list(table(tmp_path / "scores.tsv"))[:7] == [
        "sample",
        "C1",
        "C2",
        "C3",
        "C4",
        "cluster",
        "group",
    ]
    assert len(table(tmp_path / "study/results/datasets/counts/compare/table.tsv")) == 54
    assert len(table(tmp_path / "results/datasets/counts/components.tsv")) == 3


def test_the_tutorials_notebook(tmp_path):
    cells = blocks("tutorial.md", "python")
    shown = cells[1].splitlines()[-1].partition("#")[0]
    checks = f"assert ({shown})._repr_png_(); print(answer.k, adata.obsm['H'].shape)"
    said = execute(sys.executable, "-c", "".join(cells) + checks, cwd=tmp_path)
    assert said.endswith("3 (300, 3)\n")


def test_the_python_example():
    [example] = blocks("outputs.md", "python")
    assert execute(sys.executable, "-c", example + "print(scores.shape)").endswith("(30, 3)\n")
