"""The examples in the docs, run as a reader would."""

import re
import shlex
import subprocess
import sys

import pytest
from conftest import REPOSITORY, Project

BLOCK = re.compile(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def blocks(page):
    return BLOCK.findall((REPOSITORY / "docs" / page).read_text("utf-8"))


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tutorial"))
    for file, language, text in blocks("tutorial.md"):
        if file:
            project.write({file: text})
        for command, *arguments in map(shlex.split, text.splitlines() if language == "sh" else []):
            if command == "cd":
                project = Project(project.root / arguments[0])
            else:
                project.call(*arguments)
    return project


def test_the_tutorial_ends_with_the_report_that_it_promises(weather):
    assert "Over 3 days, 67% of readings were wet." in weather.report("rain").text
    assert "North 16.6 South 7.6" in weather.report("rain").text
    assert weather.files()["rain/rain.pdf"].startswith(b"%PDF")
    assert weather.report("rain", "runs/rain").values["wet_share"] == 0.5


def test_the_scheduled_commands_work_and_print_nothing(weather, tmp_path):
    recipes = "".join(text for _, kind, text in blocks("tutorial.md") if kind in ("crontab", "ini"))
    (command,) = set(re.findall(r"bin/labpress (.*)", recipes))
    places = {"/srv/weather": weather.root, "/var/www/weather": tmp_path}
    done = weather.call(*(places.get(word, word) for word in command.split()))
    assert done.stdout + done.stderr == ""
    assert (tmp_path / "rain/index.html").exists()


def test_the_references_examples_run(weather):
    examples = {language: text for _, language, text in blocks("reference.md")}
    script = [sys.executable, "-c", examples["python"]]
    assert "North" in subprocess.check_output(script, cwd=weather.root, text=True)
    weather.write({"report.toml": examples["toml"], "templates/rain.md": examples["markdown"]})
    weather.build()
    assert "The wettest station is North." in weather.report("spring").text


def test_the_reference_names_every_option(labpress):
    reference = (REPOSITORY / "docs/reference.md").read_text("utf-8")
    commands = ("build", "run", "new", "serve", "verify")
    options = set(re.findall(r"--[a-z-]+", "".join(labpress(c, "--help").stdout for c in commands)))
    assert len(options) > 8
    assert [option for option in options if option not in reference] == []
