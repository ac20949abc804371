"""A course: a roster as a platform exports it, private sheets, and what the public may see."""

import csv
import json
import re
import shutil

import pytest
from conftest import Project

from report.errors import InputError
from report.project.audience import Audience, for_audience
from report.project.config import load_project
from report.project.roster import with_offered_columns

NAMES = ("Núñez", "Zoë", "Brien", "00123", "00456", "example.org", "EVIL")
CLASS = (
    "Last name,First name,Student ID,Email address,Scale,Grade\r\n"
    ",,,,,Manual Posting\r\n"
    "    Points Possible,,,,,10\r\n"
    "Núñez,Zoë,00123,zoe@example.org,2,PRIVATE-A\r\n"
    "O'Brien,=EVIL(),00456,ob@example.org,,PRIVATE-B\r\n"
    '"Student, Test",,,,,\r\n'
)
EACH = 'each = { file = "class.csv", name = "Student ID", authors = ["First name", "Last name"] }'
SHEET = "# Drawing\n\n{{ results.drawn }} {% solution %}{{ results.ANSWER }}{% endsolution %}"
FILES = {
    "class.csv": CLASS.encode("utf-8-sig"),
    "regions.csv": "name,size\nNorth East,1\nsouth,2\n",
    "report.toml": f"""
        [site]
        url = "https://school.test/stats"
        history = "history.jsonl"

        [reports.hw1]
        experiment = "draw"
        template = "hw1.md"
        solutions = true
        {EACH}

        [reports.hw2]
        experiment = "draw"
        template = "hw2.md"
        {EACH}

        [reports.marks]
        uses = ["hw2"]

        [reports.quiz]

        [reports.sales]
        each = "regions.csv"

        [reports.syllabus]
        """,
    "experiments/draw.py": """
        def run(*, seed: int = 0, scale: float = 1.0, **others):
            return {"drawn": f"n{seed}", "one": "FIRST", "two": "SECOND", "others": others}
        """,
    "experiments/marks.py": "def run(*, hw2): return {row: hw2[row].values for row in hw2}",
    "experiments/quiz.py": "def run(): return {'answer': 'THIRD'}",
    "experiments/sales.py": "def run(*, size: int): return {'sold': 111 * size}",
    "templates/hw1.md": SHEET.replace("ANSWER", "one"),
    "templates/hw2.md": SHEET.replace("ANSWER", "two"),
    "templates/quiz.md": "# Quiz\n\n{% include '_answer.md' %}",
    "templates/_answer.md": "{% if not handout %}{{ results.answer }}{% endif %}",
    "templates/syllabus.md": "# Syllabus\n\nNo code runs for this page.",
}


def links(project, roster):
    with (project.root / f"private-links/{roster}.csv").open(encoding="utf-8-sig") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def folder_of(row):
    return row["link"].split("/")[-2]


def holding(files, *words):
    """The files whose name or text has one of these words."""
    texts = {
        n: n + data.decode(errors="replace") for n, data in files.items() if "/fonts/" not in n
    }
    return {name for name, text in texts.items() if any(word in text for word in words)}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("course")).write(FILES)
    project.build()
    assert project.build("--public") == {}
    assert project.build("--handout") == {}
    return project


def test_columns_that_are_parameters_count_and_the_others_go_nowhere(course):
    first, second = course.report("hw1-00123"), course.report("hw1-00456")
    assert (first.results["params"]["scale"], second.results["params"]["scale"]) == (2, 1)
    assert "Zoë Núñez" in first.text
    assert not holding(course.files(), "PRIVATE", "@example.org")


def test_each_student_has_a_seed_of_their_own_that_never_changes(course):
    # printf 'hw1\n00123' | sha256sum, its first 31 bits.
    assert course.report("hw1-00123").values["drawn"] == "n138113359"
    sheets = [f"{hw}-{student}" for hw in ("hw1", "hw2") for student in ("00123", "00456")]
    assert len({course.report(sheet).values["drawn"] for sheet in sheets}) == 4


@pytest.mark.parametrize("site", ["public", "handout"])
def test_a_sheet_is_found_only_through_the_teachers_table(course, site):
    files, table = course.files(site), links(course, "hw2")
    assert table["00123"]["email"] == "zoe@example.org"
    assert table["00456"]["authors"] == "'=EVIL() O'Brien"
    assert re.fullmatch(r"https://school.test/stats/hw2-[0-9a-f]{24}/", table["00123"]["link"])
    sheet = folder_of(table["00123"])
    assert "Zoë Núñez" in course.report(sheet, site).text
    assert course.report("hw2-00123").values["drawn"] in course.report(sheet, site).text

    sheets = [folder_of(row) for hw in ("hw1", "hw2") for row in links(course, hw).values()]
    elsewhere = {name: data for name, data in files.items() if name.split("/")[0] not in sheets}
    assert not holding(elsewhere, *NAMES, *sheets)
    assert "Drawing" in files["index.html"].decode()
    assert not holding(files, "hw1-key", "hw2-key")


@pytest.mark.parametrize("site", ["public", "handout"])
def test_releasing_one_assignment_releases_no_other(course, site):
    assert "FIRST" in course.report(folder_of(links(course, "hw1")["00123"]), site).text
    assert not holding(course.files(site), "SECOND", "THIRD", "marks/")


def test_the_public_site_has_reports_without_solutions_whole(course):
    assert course.report("sales-North-East", "public").values == {"sold": 111}
    assert course.report("sales-key", "public").table("key")["sold"].tolist() == [111, 222]
    assert "No code runs" in course.report("syllabus", "public").text
    assert "222" in course.files("public")["history.html"].decode()
    assert json.loads((course.root / "history.jsonl").read_bytes().splitlines()[-1])["reports"] == {
        "sales-North-East": {"sold": 111},
        "sales-south": {"sold": 222},
    }


def test_only_a_class_has_a_markers_key(course):
    assert "Drawing: Marker’s key" in course.report("hw1-key").text
    assert "Zoë Núñez" in course.report("hw1-key").text
    assert "arker" not in course.report("sales-key").text


def addresses(root):
    project = for_audience(load_project(root), Audience.STUDENTS)
    return {report.name: report.folder for report in project.reports if report.secret_folder}


def test_addresses_follow_the_secret_and_not_the_roster(course, project, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKFLOW", raising=False)
    head, _, _, *rows = CLASS.splitlines()
    project.write(FILES | {"class.csv": "\n".join([head, "New,Nia,007,,,", *reversed(rows)])})
    assert not set(addresses(project.root).values()) & set(addresses(course.root).values())
    shutil.copy(course.root / "labpress.secret", project.root)
    assert addresses(course.root).items() < addresses(project.root).items()

    (project.root / "labpress.secret").unlink()
    monkeypatch.setenv("GITHUB_WORKFLOW", "Publish")
    with pytest.raises(InputError, match="links would change with every run"):
        addresses(project.root)


@pytest.mark.parametrize("audience", [Audience.PUBLIC, Audience.STUDENTS])
def test_nothing_made_from_hidden_answers_is_shown(project, audience):
    settings = """
        [reports.quiz]
        [reports.quiz-again]
        experiment = "quiz"
        template = "syllabus.md"
        [reports.answers]
        template = "syllabus.md"
        uses = "quiz"
        [reports.groups]
        experiment = "draw"
        template = "hw1.md"
        solutions = true
        each = { file = "regions.csv", private = false }
        """
    project.write(FILES | {"report.toml": settings})
    shown = for_audience(load_project(project.root), audience).reports
    assert [r.folder for r in shown] == ["quiz", "quiz-again", "groups-North-East", "groups-south"]
    assert all(report.is_handout for report in shown)


def test_a_login_that_is_an_address_stands_in_for_a_missing_email(project):
    canvas = CLASS.replace("Email address", "SIS Login ID").replace("ob@example.org", "ob7")
    project.write(FILES | {"class.csv": canvas})
    assert [r.row.email for r in load_project(project.root).reports[:2]] == ["zoe@example.org", ""]


def test_a_near_miss_of_a_parameter_is_an_error_unless_it_is_ignored(project):
    project.write(FILES | {"class.csv": CLASS.replace("Scale", "Scael")})
    with pytest.raises(InputError, match=r'"Scael" is no parameter\. Did you mean "scale"'):
        with_offered_columns(load_project(project.root).reports[0], ["scale"])
    project.write({"report.toml": FILES["report.toml"].replace("] }", '], ignore = "Scael" }')})
    assert with_offered_columns(load_project(project.root).reports[0], ["scale"]).params == {}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Student ID", "StudentID", 'no column "Student ID". Did you mean "StudentID"'),
        ("00456", "", 'row 5: "Student ID" is empty'),
        ("00456", "00123", 'row 5: the name "00123" is a duplicate: row 4 has it too'),
        ("00456", "../x", 'row 5: the name "../x" is unsafe'),
        ("00456", "Key", "marker's key"),
    ],
)
def test_a_bad_roster_is_refused_with_its_row(project, old, new, message):
    project.write(FILES | {"class.csv": CLASS.replace(old, new)})
    with pytest.raises(InputError, match=re.escape(message)):
        load_project(project.root)
