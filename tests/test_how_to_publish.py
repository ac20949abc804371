"""The course and the recurring report of the docs, published by the workflow's own steps."""

import csv
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path

import pytest
import yaml
from conftest import REPOSITORY, Project
from pypdf import PdfReader

BLOCK = re.compile(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def follow(page, project, *flags):
    """Save the page's files and run its commands. Returns the project and the other blocks."""
    others = []
    for file, language, text in BLOCK.findall(
        (REPOSITORY / "docs/how-to" / page).read_text("utf-8")
    ):
        if file:
            project.write({file: text})
        elif language != "sh":
            others.append(text)
        for command, *words in map(shlex.split, text.splitlines() if language == "sh" else []):
            if command == "cd":
                project = Project(project.root / words[0])
            else:
                project.call(*words, *(flags if words[0] == "build" else []))
    return project, others


def edit(project, name, old, new):
    text = (project.root / name).read_text("utf-8")
    assert old in text
    project.write({name: text.replace(old, new)})


class GitHub:
    """Runs each job's steps in a fresh clone, and stands in for the actions that they use."""

    def __init__(self, project, folder):
        self.project, self.folder, self.clones = project, folder, count()
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GITHUB_WORKFLOW": "Publish",
            "no_proxy": "127.0.0.1",
        }
        self.shell("git init -q --bare -b main origin", folder)
        self.shell(f"git init -q -b main; git remote add origin {folder}/origin", project.root)
        self.push()

    def shell(self, script, folder, **variables):
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=folder,
            env=self.environment | variables,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def push(self):
        who = "-c user.name=test -c user.email=test@example.org"
        pull = f"! git ls-remote --exit-code origin main || git {who} pull -q --rebase origin main"
        script = f"git add -A; git {who} commit -qm Edit; {pull}; git push -q origin main"
        self.shell(script, self.project.root)

    def run(self, **secrets):
        """Returns the deployed site and the repository, as projects."""
        workflow = yaml.safe_load(
            (self.project.root / ".github/workflows/publish.yml").read_bytes()
        )
        artifacts = {}
        for job in workflow["jobs"].values():
            clone = self.folder / str(next(self.clones))
            for step in job["steps"]:
                action, given = step.get("uses", "").partition("@")[0], step.get("with", {})
                if action == "actions/checkout":
                    self.shell(f"git clone -q origin {clone}", self.folder)
                elif action == "actions/upload-pages-artifact":
                    deployed = Project(clone / given["path"])
                elif action == "actions/upload-artifact":
                    found = self.shell(f"find {' '.join(given['path'].split())} -type f", clone)
                    artifacts[given["name"]] = {n: (clone / n).read_bytes() for n in found.split()}
                elif action == "actions/download-artifact":
                    Project(clone).write(artifacts[given["name"]])
                elif "run" in step and step["name"] != "Install":
                    self.shell(step["run"], clone, **secrets)
        self.shell("git fetch -q; git reset -q --hard origin/main; git clean -qfdx", clone)
        shutil.rmtree(clone / ".git")
        return deployed, Project(clone)


def test_a_course_is_handed_out_and_then_released(project, tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKFLOW", raising=False)
    course, (release,) = follow("course.md", project, "--no-pdf")
    edit(course, ".github/workflows/publish.yml", "build --public", "build --no-pdf --public")
    with (course.root / "private-links/hw1.csv").open(encoding="utf-8-sig") as file:
        zoe = next(csv.DictReader(file))
    sheet = zoe["link"].removeprefix("https://example.org/stats/")
    github = GitHub(course, tmp_path)

    site, repository = github.run()
    text = site.report(sheet, ".").text
    assert all(part in text for part in ("Zoë Núñez", "5 points"))
    heights = list(map(int, re.findall(r"\d+", text.partition("cm, are")[2].partition(".")[0])))
    key = course.report("hw1-key").table("key")
    assert key["mean"][0] == pytest.approx(statistics.mean(heights))
    assert not [name for name, data in site.files(".").items() if b"The mean is" in data]
    assert not {"history.jsonl", "private-links/hw1.csv"} & repository.files(".").keys()

    edit(course, "report.toml", "[reports.hw1]\n", f"[reports.hw1]\n{release}")
    edit(course, ".github/workflows/publish.yml", "--public", "--handout")
    github.push()
    site, _ = github.run()
    assert "The mean is" in site.report(sheet, ".").text
    assert not (site.root / "hw1-key").exists()


class Sales(BaseHTTPRequestHandler):
    def do_GET(self):
        body = f"region,amount\nNorth,{self.server.north}\nSouth,200\n".encode()
        self.send_response(200 if self.headers["Authorization"] == "Bearer hunter2" else 401)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Sales) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_recurring_report_shows_its_change_and_keeps_its_editions(project, tmp_path, server):
    sales, _ = follow("recurring-report.md", project)
    edit(sales, "report.toml", "https://data.example.org", f"http://127.0.0.1:{server.server_port}")
    github, runs = GitHub(sales, tmp_path), []
    for server.north in (100, 150, 150):
        runs.append(github.run(SALES_TOKEN="hunter2"))
    (_, first), (_, second), (site, third) = runs

    assert "Sales stand at €350. That is a change of €50 since" in site.report("weekly", ".").text
    assert third.files(".") == second.files(".")
    editions = third.files("editions")
    assert first.files("editions").items() < editions.items()
    assert site.files("editions") == editions
    assert all(
        f"editions/{name}" in (site.root / "index.html").read_text("utf-8") for name in editions
    )
    pages = [PdfReader(site.root / "editions" / name).pages for name in sorted(editions)]
    assert [
        re.findall(r"stand at €(\d+)", "".join(p.extract_text() for p in pdf)) for pdf in pages
    ] == [["300"], ["350"]]
    assert not any(b"hunter2" in data for data in (site.files(".") | third.files(".")).values())
