"""Real Chromium, for the tests of the site and of the preview."""

import shutil
from contextlib import contextmanager

import pytest

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        # Readers' browsers keep a page for the Back button, which Playwright would turn off.
        unwanted = ["--disable-back-forward-cache"]
        yield driver.chromium.launch(
            executable_path=program, args=FLAGS, ignore_default_args=unwanted
        )


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
