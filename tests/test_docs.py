"""The examples in the docs, run as a reader would."""

import re
import shlex
import subprocess
import sys

import pytest
from conftest import REPOSITORY, Project
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

from report.project.settings import SETTINGS

BLOCK = re.compile(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def blocks(page):
    return BLOCK.findall((REPOSITORY / "docs" / page).read_text("utf-8"))


def example(page, language):
    (text,) = (text for _, kind, text in blocks(f"reference/{page}.md") if kind == language)
    return text


def follow(page, project):
    for file, language, text in blocks(page):
        if file:
            project.write({file: text})
        for command, *arguments in map(shlex.split, text.splitlines() if language == "sh" else []):
            if command == "cd":
                project = Project(project.root / arguments[0])
            else:
                project.call(*arguments)
    return project


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    return follow("tutorial.md", Project(tmp_path_factory.mktemp("tutorial")))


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
    script = [sys.executable, "-c", example("commands", "python")]
    assert "North" in subprocess.check_output(script, cwd=weather.root, text=True)
    pages = {"rain": "templates", "exam": "markdown", "change": "publishing"}
    weather.write({f"templates/{n}.md": example(page, "markdown") for n, page in pages.items()})
    weather.write({"templates/layout/page.html": example("appearance", "html")})
    reports = example("projects", "toml") + "".join(
        f'[reports.{name}]\nexperiment = "rain"\ntemplate = "{template}.md"\n'
        'params = { data = "data/rain.csv" }\n'
        for name, template in (("exam", "exam"), ("rain", "change"))
    )
    with (weather.root / "data/rain.csv").open("a") as readings:
        readings.write("2024-03-04,North,1\n")
    weather.write({"report.toml": reports}).build()
    assert "The wettest station is North." in weather.report("spring").text
    assert "This sheet has 12 points." in weather.report("exam").text
    assert "The days rose by 1 since" in weather.report("rain").text
    assert b"Weather, Department of Statistics" in weather.files()["index.html"]


def test_the_references_labels_are_used(project):
    sheet = "# Blatt\n\nEs gibt {{ total_points() }}.\n\n## Aufsatz {points=10}\n"
    project.write({"report.toml": example("templates", "toml"), "templates/sheet.md": sheet})
    project.build()
    assert "Es gibt 10 P." in project.report("sheet").text


def test_the_paper_from_quarto_keeps_its_references(project):
    follow("how-to/from-jupyter-or-quarto.md", project)
    text = project.report("paper", "runs/paper").text
    assert "One unit grows to 1.97 in ten years." in text
    assert "Figure 1 follows Equation 1, and is drawn with Matplotlib (Hunter, 2007)." in text


def test_the_reference_names_every_option_and_setting(labpress):
    reference = "".join(page.read_text("utf-8") for page in REPOSITORY.glob("docs/reference/*.md"))
    commands = ("build", "run", "new", "serve", "verify")
    options = set(re.findall(r"--[a-z-]+", "".join(labpress(c, "--help").stdout for c in commands)))
    assert len(options) > 8
    names = [*options, *(f"`{setting}" for setting in SETTINGS)]
    assert [name for name in names if name not in reference] == []


def attributes(page, name):
    markdown = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)
    return re.findall(f' {name}="([^"]*)"', markdown.render(page.read_text("utf-8")))


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    readme, docs = REPOSITORY / "README.md", set(REPOSITORY.glob("docs/**/*.md"))
    for page in (readme, REPOSITORY / "CHANGELOG.md", REPOSITORY / "data/README.md", *docs):
        for link in attributes(page, "(?:href|src)"):
            if "://" not in link:
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                assert target.exists(), f"{page.name}: {link}"
                assert not anchor or anchor in attributes(target, "id"), f"{page.name}: {link}"
    assert docs <= {REPOSITORY / link.partition("#")[0] for link in attributes(readme, "href")}
