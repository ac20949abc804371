"""Reports that use others, and builds of only some reports."""

import re
import shutil

import pytest
from conftest import Project
from pypdf import PdfReader

import report
from report.api import Echo
from report.errors import InputError
from report.project.config import load_project

FILES = {
    "report.toml": """
        [site]
        history = "history.jsonl"

        [reports.total]
        uses = ["region", "rate"]

        [reports.region]
        each = "regions.csv"

        [reports.rate]
        """,
    "regions.csv": "name,data\nnorth,north.txt\nsouth,south.txt\n",
    "north.txt": "10",
    "south.txt": "20",
    "rate.txt": "2",
    "experiments/region.py": """
        from pathlib import Path
        def run(*, data: Path):
            return {"sold": int(data.read_text())}
        """,
    "experiments/rate.py": "def run(): return {'rate': int(open('rate.txt').read())}",
    "experiments/total.py": """
        def run(*, region, rate):
            sold = sum(row.values["sold"] for row in region.values())
            return {"total": sold * rate.values["rate"], "rows": list(region)}
        """,
}


@pytest.fixture(scope="module")
def first_build(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("order")).write(FILES)
    project.build("--jobs", "1")
    return project


@pytest.fixture
def sales(first_build, project):
    """A copy of the project and its site, without the cache."""
    skip = shutil.ignore_patterns(".labpress")
    shutil.copytree(first_build.root, project.root, dirs_exist_ok=True, ignore=skip)
    return project


def test_a_report_sums_up_those_that_it_uses(first_build):
    assert first_build.report("total").values == {"total": 60, "rows": ["north", "south"]}
    assert first_build.report("total").results["params"] == {}
    assert first_build.build() == {}


def test_naming_reports_builds_them_and_keeps_the_others_as_published(sales):
    before = sales.files()
    sales.write({"north.txt": "11", "rate.txt": "3"})
    assert list(sales.build("rate")) == ["rate"]
    changed = {name for name, content in sales.files().items() if before.get(name) != content}
    assert {name.split("/")[0] for name in changed if "/" in name} <= {"rate", "assets"}
    assert before.keys() == sales.files().keys()
    assert b'href="total/index.html"' in sales.files()["index.html"]
    assert set(sales.build("total")) == {"region-north", "region-south", "total"}
    assert sales.report("total").values["total"] == 93
    assert 'Did you mean "total"?' in sales.refused("totl")


def test_keep_going_publishes_the_rest_and_marks_what_failed(sales):
    (sales.root / "north.txt").unlink()
    sales.write({"south.txt": "25", "rate.txt": "broken"})
    said = sales.refused("--keep-going", status=1)
    assert "There is no file north.txt" in said
    assert "invalid literal" in said
    assert "Failed: rate, region-key, region-north, total. The rest was published." in said
    assert sales.report("region-south").values == {"sold": 25}
    assert sales.report("total").values["total"] == 60
    assert "failed" in sales.report("total").text
    assert "failed" not in sales.report("region-south").text

    sales.write({"north.txt": "10", "rate.txt": "2"}).build("--keep-going")
    assert "failed" not in sales.report("total").text
    assert sales.report("total").values["total"] == 70


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ('uses = "total"', "in a cycle: total uses rate uses total."),
        ('uses = ["rate"]', "in a cycle: rate uses rate."),
        ('uses = ["regoin"]', 'uses "regoin", which is no report. Did you mean "region"?'),
        ('inputs = ["rate.tx"]', 'inputs names "rate.tx", which is missing. Did you mean'),
        ("[reports.notes]", "A page with no experiment needs templates/notes.md."),
    ],
)
def test_a_wrong_name_or_a_cycle_is_named(project, addition, message):
    project.write(FILES | {"report.toml": FILES["report.toml"] + addition})
    with pytest.raises(InputError, match=re.escape(message)):
        load_project(project.root)


def test_a_folder_of_pages_alone_is_a_project(project):
    project.write({"templates/essay.md": "# Essay\n\nOnly words.", "templates/_part.md": ""})
    assert list(report.build(project.root, pdf=False).reports) == ["essay"]
    assert "Only words." in project.report("essay").text


def test_the_combined_pdf_holds_every_report_as_it_is_now_or_is_left_out(project):
    pages = {f"templates/{name}.md": f"# Part {name}\n\nWords." for name in "ab"}
    settings = "[site]\ncombined_pdf = true\n[reports.b]\n[reports.a]"
    project.write(pages | {"report.toml": settings}).build(pdf=True)
    outline = PdfReader(project.root / "site/all.pdf").outline
    assert [entry.title for entry in outline if not isinstance(entry, list)] == ["Part b", "Part a"]
    assert b'href="all.pdf"' in project.files()["index.html"]
    assert "all.pdf is left out" in project.call("build", "a").stderr
    assert "all.pdf" not in project.files()
    assert b"all.pdf" not in project.files()["index.html"]


def test_a_link_to_a_place_in_another_report_is_checked(project):
    pages = {"templates/a.md": "# A\n\n[See](b.md#method)", "templates/b.md": "# B\n\n## Method"}
    project.write(pages).build()
    project.write({"templates/b.md": "# B\n\n## Methods"})
    assert 'a.md:3: b has no place named "method". Did you mean "methods"?' in project.refused()


def test_lines_printed_side_by_side_say_which_report_they_are_from(capsys):
    echo = Echo()
    echo.planned(2)
    for subject, text in [("a", "one\ntw"), ("a", "o\nthr"), ("b", "uno\n"), ("a", "ee\n")]:
        echo.printed(subject, text)
    assert capsys.readouterr().out == "a | one\na | two\na | thr\nb | uno\na | ee\n"
