"""The browser and the run that the audit page's tests share."""

import os
import shutil

import pytest


@pytest.fixture(scope="session")
def browser():
    # The other tests in this folder run without Playwright.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """Fails the test if the page logs an error, opens a dialog or reaches for the network."""
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
    yield page
    page.close()
    assert trouble == []


@pytest.fixture(scope="session")
def sweep(tmp_path_factory):
    """The folder of an unfinished run with two voices, a noise curve, linked audio and a row that fails."""
    from tone_run import make_sweep

    return make_sweep(tmp_path_factory.mktemp("sweep"))
