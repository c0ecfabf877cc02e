import os
import shutil

import numpy as np
import pytest
from filelock import FileLock
from helpers import program
from hypothesis import settings
from playwright.sync_api import sync_playwright
from workflow_helpers import ANSWER, configure, snakemake, write_inputs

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


@pytest.fixture(params=[1280, 390], ids=["desktop", "phone"])
def opened(request, browser):
    """Opens a page with no network, and afterwards checks its errors and its width."""
    problems = []
    page = browser.new_page(viewport={"width": request.param, "height": 800}, offline=True)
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
    page.wait_for_function(f"document.documentElement.scrollWidth <= {request.param}")
    page.close()
    assert not problems
