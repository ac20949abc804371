"""Handouts, rosters and the marker's key."""

import shutil

import pytest
from conftest import Project
from pypdf import PdfReader

from report.project.config import load_project
from report.project.solutions import has_solutions

FILES = {
    "report.toml": """
        [site]
        history = "history.jsonl"

        [reports.hw]
        each = "roster.csv"
        params = { seed = 9, scale = 1.0 }
        """,
    "roster.csv": "Class list\n\nName;Authors;Seed;Scale\nfirst;One Student;1;0,5\nsecond;;2;\n",
    "experiments/hw.py": """
        import pandas as pd
        from matplotlib.figure import Figure

        def run(*, seed: int, scale: float, truth: str = "SECRET truth"):
            figures = {name: Figure() for name in ("given", "SECRET_plot")}
            figures["SECRET_plot"].suptitle("SECRET title")
            data = pd.DataFrame({"x": ["shown", "SECRET row"], "y": ["SECRET cell"] * 2})
            return figures | {"answer": 777000 + 10 * seed * scale, "data": data, "unused": data}
        """,
    "templates/hw.md": """
        # Homework

        The answer is {% solution %}{{ results.answer }}{% endsolution %}.

        ## Task 1
        {{ figure("given", "The data.") }}
        {{ table("data", "The first row.", columns=["x"], rows=1) }}
        {% solution %}
        ### SECRET heading
        {{ figure("SECRET_plot", "SECRET caption") }}
        {{ table("data", "All of it.") }}
        A note.[^1]
        {% endsolution %}

        [^1]: SECRET footnote
        """,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("course")).write(FILES)
    project.build()
    assert project.build("--handout", pdf=True) == {}
    return project


def test_each_row_of_a_roster_gets_its_own_report(course):
    first, second = course.report("hw-first"), course.report("hw-second")
    assert (first.values, second.values) == ({"answer": 777005}, {"answer": 777020})
    assert "One Student The answer is 777,005." in first.text
    assert "SECRET footnote" in first.text


def test_the_key_lists_every_rows_values(course):
    key = course.report("hw-key").table("key")
    assert key[["name", "seed", "answer"]].values.tolist() == [
        ["first", 1, 777005],
        ["second", 2, 777020],
    ]


def test_nothing_of_an_answer_reaches_the_handout(course):
    files = course.files("handout")
    sheet = next((course.root / "handout").glob("hw-*")).name
    reader = PdfReader(course.root / f"handout/{sheet}/{sheet}.pdf")
    on_paper = "".join(page.extract_text() for page in reader.pages) + str(reader.outline)
    texts = [data.decode() for name, data in files.items() if not name.endswith((".ttf", ".pdf"))]
    for text in [on_paper, *files, *texts]:
        assert not any(word in text for word in ("SECRET", "7770", "777,0", "hw-key", "history.h"))
    assert "shown" in on_paper
    assert files[f"{sheet}/tables/data.csv"].split() == [b"x", b"shown"]
    assert f"{sheet}/figures/given.svg" in files


def test_a_handout_built_over_the_full_site_removes_the_answers(course):
    course.build("--out", "both")
    course.build("--out", "both", "--handout")
    assert not any(b"SECRET" in content for content in course.files("both").values())
    assert "would put answers in it" in course.refused("--out", "both")


def test_a_handout_is_not_put_beside_answers_that_were_copied_there(course):
    shutil.copytree(course.root / "site", course.root / "www", ignore=shutil.ignore_patterns(".*"))
    course.write({"www/hw-first/notes.txt": "mine"})
    assert "Nothing was published" in course.refused("--out", "www", "--handout")
    course.build("--out", "www", "--handout", "--overwrite")
    assert not any(b"SECRET" in content for content in course.files("www").values())
    assert course.files("www")["hw-first/notes.txt"] == b"mine"


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("nam,seed\na,1\n", 'no column "name"'),
        ("name,sed\na,1\n", 'Did you mean "seed"?'),
        ("name,seed\na,1\nb,two\n", 'hw-b: The parameter "seed" must be a whole number'),
    ],
)
def test_a_bad_roster_gets_a_clear_error(project, roster, message):
    experiment = "def run(*, seed: int, scale: float): return {}"
    project.write(FILES | {"roster.csv": roster, "experiments/hw.py": experiment})
    assert message in project.refused()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("::: Solution\nSix.\n:::", True),
        ("::: {.callout-Solution}\nSix.\n:::", True),
        ("It is [six]{.solution}.", True),
        ("It is [six]{#sol-first}.", True),
        ("A solution is [near]{.mark}: {{ results.solution }}.", False),
    ],
)
def test_whatever_a_handout_would_hide_keeps_a_report_from_being_public(project, text, expected):
    project.write({"templates/hw.md": '{% include "_part.md" %}', "templates/_part.md": text})
    [report] = load_project(project.root).reports
    assert has_solutions(report, project.root) == expected
