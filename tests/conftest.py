"""Fixtures that call the real command."""

import html
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pandas as pd
import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-P", "-m", "report"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure, or a missing tool could hide a whole file of tests."""
    outcome = yield
    if outcome.skipped and os.environ.get("CI"):
        outcome.outcome, outcome.longrepr = "failed", f"Skipped in CI: {outcome.longrepr[2]}"
    return outcome


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return (yield from pytest_runtest_makereport())


def call(*arguments, cwd, env=None):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )


def page_text(page):
    """What a reader sees of a page."""
    main = page.read_text("utf-8").partition("<main")[2].partition(">")[2].partition("</main>")[0]
    main = re.sub(r"</(td|th|p|li|h\d|figcaption|caption)>", " ", main)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", main)).split())


@dataclass
class Published:
    """One report's folder in a site."""

    folder: Path
    stderr: str = ""

    @property
    def results(self):
        return json.loads((self.folder / "results.json").read_bytes())

    @property
    def values(self):
        return self.results["values"]

    @property
    def text(self):
        return page_text(self.folder / "index.html")

    def table(self, key):
        return pd.read_csv(self.folder / "tables" / f"{key}.csv")


@pytest.fixture(scope="session")
def shared():
    folder = REPOSITORY.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data files are not in ../shared/data")
    return folder


@pytest.fixture
def labpress(tmp_path):
    return lambda *arguments, env=None: call(*arguments, cwd=tmp_path, env=env)


@pytest.fixture(scope="session")
def run_study(tmp_path_factory):
    def run(name, *flags):
        folder = tmp_path_factory.mktemp(name)
        done = call("run", name, *flags, "--no-pdf", cwd=folder)
        assert done.returncode == 0, done.stderr
        return Published(folder / "runs" / name / name, done.stderr)

    return run


@dataclass
class Project:
    root: Path

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            raw = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
            (self.root / name).write_bytes(raw)
        return self

    def call(self, *arguments, env=None, status=0):
        done = call(*arguments, cwd=self.root, env=env)
        assert done.returncode == status, done.stdout + done.stderr
        assert "report/" not in done.stderr, f"a traceback from labpress:\n{done.stderr}"
        return done

    def build(self, *flags, env=None, pdf=False):
        """Build, and return for each report whose experiment ran the reason given."""
        done = self.call("build", *flags, *([] if pdf else ["--no-pdf"]), env=env)
        return dict(re.findall(r"(?m)^(\S+): running the experiment, because (.*)", done.stdout))

    def refused(self, *flags, status=2, env=None):
        return self.call("build", "--no-pdf", *flags, status=status, env=env).stderr

    def report(self, name, site="site"):
        return Published(self.root / site / name)

    def files(self, site="site"):
        folder = self.root / site
        found = (file for file in folder.rglob("*") if file.is_file())
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in found}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return Project(tmp_path / "project")
