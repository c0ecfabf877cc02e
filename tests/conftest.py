import os
import re
import shutil

import numpy as np
import pytest
from filelock import FileLock
from helpers import program
from hypothesis import settings
from playwright.sync_api import sync_playwright
from workflow_helpers import ANSWER, configure, snakemake, write_inputs

from sparsenmf.data.file_record import RECORD, Record

DESKTOP = 1280
PHONE = 390
# Or a noun whose slot in a note was never filled.
MISSING_AS_A_WORD = re.compile(r"\b(nan|NaN|NaT|None)\b|<NA>|&lt;NA&gt;|⟦\w+⟧")
CODE_AND_PICTURES = re.compile(r"<script>.*?</script>|base64,[^\"']*", re.S)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def pytest_collection_modifyitems(items):
    """The long tests go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: not item.get_closest_marker("workflow"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SPARSENMF_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"nothing may be skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def no_page_or_table_spells_out_a_missing_value(tmp_path_factory):
    """After the last test, read every page and table that was saved in any test."""
    yield
    found = []
    for record in tmp_path_factory.getbasetemp().rglob(RECORD):
        for path in map(record.parent.joinpath, Record(record.parent).entries()):
            if (
                path.suffix in (".html", ".tsv", ".md", ".tex", ".rnk", ".gmt", ".json")
                and path.exists()
            ):
                text = CODE_AND_PICTURES.sub("", path.read_text("utf-8"))
                if word := MISSING_AS_A_WORD.search(text):
                    found.append(f"{path}: {text[max(0, word.start() - 60) : word.end()]}")
    assert not found


@pytest.fixture
def fresh(tmp_path):
    folder = tmp_path / "my project"
    folder.mkdir()
    write_inputs(folder)
    configure(folder)
    return folder


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The tiny config, run on one core. Tests must not change it."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "reference"
    with FileLock(f"{folder}.lock"):  # the workers share one run
        if not (folder / ANSWER / "report.html").exists():
            folder.mkdir(exist_ok=True)
            write_inputs(folder)
            configure(folder)
            snakemake(folder, "--cores=1")
    return folder


@pytest.fixture
def finished(reference, tmp_path):
    return shutil.copytree(reference, tmp_path / "finished")


@pytest.fixture(scope="module")
def browser():
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("layout"):
        metafunc.parametrize("opened", [DESKTOP, PHONE], ids=["desktop", "phone"], indirect=True)


@pytest.fixture
def opened(request, browser):
    """Opens a page with no network, and afterwards checks its errors and its width."""
    problems = []
    width = getattr(request, "param", DESKTOP)
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith("http") and problems.append(r.url))

    def open_page(path):
        page.goto(path.as_uri())
        if page.locator("#explorer-front").count():
            page.wait_for_selector("#explorer-front .point")
        return page

    yield open_page
    # Plots follow a resized window only after a delay.
    page.wait_for_function(f"document.documentElement.scrollWidth <= {width}")
    # What the page's scripts wrote is in no file.
    problems += re.findall(r".*\b(?:nan|NaN|undefined)\b", page.inner_text("body"))
    page.close()
    assert not problems
