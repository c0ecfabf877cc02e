"""The layers themselves are import-linter's to check: see pyproject.toml."""

import ast
import re
import sys
from dataclasses import fields
from pkgutil import resolve_name

import pytest
from helpers import ROOT, execute

from benchmarks.ablation import CHANGES
from sparsenmf.analysis.settings.comparison import Comparison, ConsensusFigures
from sparsenmf.analysis.settings.config import DATASETS_SCHEMA
from sparsenmf.analysis.settings.dataset import PRESETS, Settings
from sparsenmf.pipeline.code_digest import PACKAGE, without_remarks
from sparsenmf.solvers.registry import METHODS


def test_the_array_functions_are_light_to_import():
    statement = "import sparsenmf as s, sys; s.factorize, s.consensus, s.read_matrix"
    loaded = execute(sys.executable, "-c", f"{statement}; print(*sys.modules)").split()
    assert not {"matplotlib", "seaborn", "plotly", "snakemake", "pandas", "sklearn"} & set(loaded)


def test_the_job_that_writes_a_report_loads_no_solver_and_no_figure():
    statement = "import sys, sparsenmf.analysis.report.dataset_report; print(*sys.modules)"
    assert not {"matplotlib", "numba"} & set(execute(sys.executable, "-c", statement).split())


def test_the_docs_and_the_schema_know_every_key_and_method():
    keys = [field.name for stage in Settings.stages().values() for field in fields(stage)]
    schema = DATASETS_SCHEMA["additionalProperties"]["properties"]
    assert set(schema) == {*keys, "matrix", "preset"}
    assert set().union(*PRESETS.values()) <= set(keys)
    keys += [field.name for part in (Comparison, ConsensusFigures) for field in fields(part)]
    lines = (ROOT / "docs/config.md").read_text().splitlines()
    first_cells = " ".join(line.split("|")[1] for line in lines if line.startswith("|"))
    assert not [key for key in [*keys, *PRESETS] if f"{key}`" not in first_cells]
    methods = (ROOT / "docs/solvers.md").read_text()
    assert not [name for name in METHODS if f"`{name}`" not in methods]


def test_the_guide_names_the_real_folders_and_functions():
    guide = (ROOT / "docs/contributing.md").read_text()
    markers = [*PACKAGE.glob("*/__init__.py"), *PACKAGE.glob("analysis/*/__init__.py")]
    folders = {path.parent.relative_to(PACKAGE).as_posix() for path in markers}
    assert set(re.findall(r"^\| `([\w/]+)/`", guide, re.M)) == folders
    for path in re.findall(r"`(analysis/[\w/]+\.py)`", guide):
        assert (PACKAGE / path).exists(), path
    functions = re.findall(r"^\| `(\w+\.[\w.]+)` \|", guide, re.M)
    assert len(functions) > 10
    assert all(callable(resolve_name(f"sparsenmf.{name}")) for name in functions)


def test_the_readme_has_the_size_of_the_reproduction():
    rows = re.findall(
        r"^\| (`\w+/`.*?) \| .* \| ([\d,]+) \|$", (ROOT / "README.md").read_text(), re.M
    )
    assert len(rows) == 4
    for folders, stated in rows:
        files = [p for name in re.findall(r"\w+", folders) for p in (PACKAGE / name).rglob("*.py")]
        lines = sum(len(path.read_text().splitlines()) for path in files)
        assert lines == pytest.approx(int(stated.replace(",", "")), rel=0.1), folders


def test_the_reproductions_page_names_real_files_and_rules():
    page = (ROOT / "docs/reproduction.md").read_text()
    links = re.findall(r"\]\(([^)#]+)[)#]", page)
    assert len(links) > 40 and all((ROOT / "docs" / link).exists() for link in links)
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*/*.smk"))
    named = set(re.findall(r"\| `(\w+)` \|$", page, re.M))
    assert named and named <= set(re.findall(r"(?:rule|as) (\w+)(?: with)?:", rules))


def test_the_manuals_links_lead_to_real_pages_and_headings():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}

    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


def test_the_ablation_patches_names_that_exist():
    targets = {name for change in CHANGES.values() for name in change.patches}
    assert targets and all(resolve_name(f"sparsenmf.{name}") for name in targets)


def test_the_code_digest_drops_only_docstrings_and_comments():
    def parsed(source):
        tree = ast.parse(source)
        for node in ast.walk(tree):
            has_body = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
            if has_body and ast.get_docstring(node) is not None:
                del node.body[0]
        return ast.dump(tree)

    for path in (*PACKAGE.rglob("*.py"), *ROOT.glob("scripts/*/*.py")):
        if path.name != "code_digest.py":  # its patterns spell what they remove
            assert parsed(without_remarks(path.read_bytes())) == parsed(path.read_bytes()), path
    assert without_remarks(b'"""A."""\n\n# b\ndef f():\n    """C."""\n    g()  # d\n') == (
        b'""\ndef f():\n    ""\n    g()'
    )
