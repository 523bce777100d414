import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.audiences.world import lines
from tests.dashboard.hotels import FLAGS, reviews

KAKITE = Path(sys.executable).with_name("kakite")
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

expect.set_options(timeout=45_000)


@pytest.fixture(scope="session")
def dashboard():
    @contextmanager
    def start(*flags, port=0):
        with subprocess.Popen(
            [KAKITE, "dashboard", f"--port={port}", *map(str, flags)], **PIPES
        ) as process:
            try:
                process.url = process.stdout.readline().decode().strip()
                yield process
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def enriched(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "<b>enriched.jsonl"
    path.write_bytes(lines(reviews()))
    return path


@pytest.fixture(scope="session")
def served(dashboard, enriched):
    """One server, for all tests that only look."""
    names = "--field-name", "hotel=宿", "--field-name", "stars=満足度"
    others = "--audience", "female,40-59", "--allow-host", "reviews.example"
    with dashboard(enriched, *FLAGS, *names, *others) as process:
        yield process


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a blocked resource or a dialog."""
    page, troubles = browser.new_page(locale="en-US"), []
    page.on("pageerror", troubles.append)
    page.on("dialog", troubles.append)
    page.on("console", lambda line: "net::ERR_" in line.text or troubles.append(line.text))
    yield page
    page.close()
    assert troubles == []


@pytest.fixture
def visit(page, served):
    """Opens the shared server's page at these choices, once all has been read."""

    def visit(choices=""):
        page.goto(f"{served.url}#{choices}")
        expect(page.locator("#status")).to_have_class("live")
        expect(page.locator("#figures")).to_have_attribute("aria-busy", "false")
        return page

    return visit
