"""Notebooks that were written as assignments, for nbgrader, Otter or by hand."""

import json

import pytest

from report.project.answers import without_answers
from report.project.notebook import Cell, read_notebook
from report.project.settings import Settings
from report.render.document.document import Context, Document
from report.render.language.language import Language
from report.render.notebook.spoilers import spoilers
from report.render.site.layout import load_layout
from report.render.source.passages import Passage


def html_of(source):
    return Document([Passage.cell(source, "cell 1")], Context(has_lead=False)).body(on_paper=False)


def test_markdown_in_and_right_after_a_box_of_html_is_set():
    html = html_of('<div class="alert">See [this](https://a.test/), `f`.\n</div>\n**Then** <code>')
    for expected in ('<a href="https://a.test/"', "<code>f</code>", "<strong>Then</strong>"):
        assert expected in html
    assert "a[0](**b)" in html_of("<div><code>a[0](**b)</code></div>")


@pytest.mark.parametrize(("slides", "listed"), [(14, 30), (15, 2)])
def test_a_lecture_of_many_slides_lists_only_its_sections_on_the_cover(slides, listed):
    lecture = Document([Passage.cell(("## A\n" + "### B\n" * slides) * 2, "cell 1")], Context())
    shown = {"title": "T", "lead": "", "body": "", "headings": lecture.headings}
    cover = load_layout("print", Language()).render(settings=Settings(), **shown)
    assert cover.count("<li ") == listed


@pytest.fixture
def handout(tmp_path):
    """The sources that students get of cells, each given as its kind, its source and metadata."""

    def read(*cells):
        saved = [{"cell_type": k, "source": s, "metadata": dict(*more)} for k, s, *more in cells]
        (tmp_path / "hw.ipynb").write_text(json.dumps({"cells": saved}))
        return [
            without_answers(cell.source, "...")
            for cell in read_notebook(tmp_path / "hw.ipynb").cells
            if not cell.is_withheld and "remove-cell" not in cell.tags
        ]

    return read


def test_nbgraders_sheet_keeps_what_surrounds_each_answer(handout):
    answer, scheme = {"nbgrader": {"solution": True}}, "=== BEGIN MARK SCHEME ===\nA\n=== END"
    assert handout(
        ("code", "def f():\n  'Hint'\n  ### BEGIN SOLUTION\n  A\n  ### END SOLUTION", answer),
        ("code", "assert f()\n### BEGIN HIDDEN TESTS\nA\n### END HIDDEN TESTS"),
        ("markdown", f"Why?\n{scheme} MARK SCHEME ==="),
        ("markdown", f"A\n{scheme} MARK SCHEME ===", answer),
        ("code", "A", answer),
        ("code", "A\n# BEGIN SOLUTION\nA\n# END SOLUTION", {"tags": ["solution"]}),
    ) == ["def f():\n  'Hint'\n  ...", "assert f()", "Why?"]


def test_otters_sheet_has_prompts_and_none_of_its_directives(handout):
    prompted = '# BEGIN SOLUTION NO PROMPT\nA\n# END SOLUTION\n""" # BEGIN PROMPT\ny = ?\n"""; #'
    assert handout(
        ("raw", "# ASSIGNMENT CONFIG\nseed: 42"),
        ("raw", "# BEGIN QUESTION\nname: q1"),
        ("markdown", "Find x."),
        ("raw", "# Begin  solution"),
        ("code", "x = A == 1 # SOLUTION\nf(a = A) #SOLUTION\nA # SOLUTION NO PROMPT"),
        ("code", f"{prompted} END PROMPT"),
        ("markdown", "A"),
        ("raw", "# END SOLUTION"),
        ("markdown", "```otter\n# BEGIN TESTS\n```"),
        ("code", "A\nA # SOLUTION"),
        ("markdown", "```otter\n# END TESTS\n```"),
        ("raw", "# END QUESTION"),
        ("markdown", "**SOLUTION:** A"),
        ("code", "## Hidden Test ##\nA"),
        ("code", "# IGNORE\nA"),
        ("markdown", "# Begin tests"),
        ("raw", "The end"),
    ) == ["Find x.", "x = ...\n...", "y = ?", "# Begin tests", "The end"]


@pytest.mark.parametrize(
    "marked",
    [
        "# BEGIN SOLUTION\nA",
        "A\n# END SOLUTION",
        "# BEGIN SOLUTION\n# END HIDDEN TESTS\nA",
        "# BEGIN SOLUTION\n# BEGIN SOLUTION\n# END SOLUTION\nA\n# END SOLUTION",
        "# SOLUTION\nA",
        "def f():  # SOLUTION\n  A",
        "x = f(A,\n  2) # SOLUTION",
    ],
)
def test_a_cell_whose_marks_are_unclear_is_left_out_whole(handout, marked):
    assert handout(("code", marked)) == []


@pytest.mark.parametrize(
    ("solution", "later", "expected"),
    [
        ("a = np.mean(data)", ["print(a)", "b = a + 1", "f'{b}'", "np.sum(data)"], "xxx."),
        ("def f(x): return x", ["f(1)", "x = 1\nx", "[f for f in data]"], "x.."),
        ("a = i = 1", ["a = 2\na", "for i in data: print(i)", "a"], "..."),
        ("a = 1", ["a += 1", "a = a * 2", "if data: a = 0", "a"], "xx.x"),
        ("data[0] = 1", ["data"], "x"),
        ("data.sort()", ["data"], "x"),
        ("train(data)", ["data"], "x"),
        ("kept = data.pop()", ["data"], "x"),
        ("print(data)\nnp.save('a.npy', 1)", ["data", "np.load('a.npy')", "np.pi"], ".x."),
        ("def np(): k = 1", ["np()", "{k: 1 for k in data}"], "x."),
        ("late = 1", ["check()"], "x"),
        ("store(1)", ["stored"], "x"),
        ("%time a = 1", ["%timeit a", "!echo $a", "%matplotlib inline\ndata", "_"], "xx.x"),
    ],
)
def test_only_outputs_that_follow_from_a_solution_are_spoilers(solution, later, expected):
    given = "import numpy as np\ndata = [1]\ndef check(): print(late)\n"
    given += "def store(a):\n  global stored\n  stored = a"
    cells = [Cell("code", 1, given), Cell("code", 2, solution, frozenset({"solution"}))]
    cells += [Cell("code", number, source) for number, source in enumerate(later, 3)]
    found = spoilers(cells)
    assert "".join("x" if cell.number in found else "." for cell in cells) == ".x" + expected
