"""Notebooks as experiments, through the real command."""

import base64
import io
import json
import random
import re
import shlex
import statistics
import subprocess
import warnings
from textwrap import dedent

import pytest
from conftest import COMMAND, REPOSITORY, Project
from PIL import Image

from report.errors import InputError
from report.execute.notebook.parameters import signature_of, with_values
from report.project import notebook as reading
from report.project.config import single_report
from report.project.notebook import Code, read_notebook
from report.project.solutions import has_solutions
from report.render.document.document import Context, Document
from report.render.notebook.terminal import settled
from report.render.source.passages import Passage


def cell(kind, source, *tags, **more):
    lines = dedent(source).strip("\n").splitlines(keepends=True)
    return {"cell_type": kind, "source": lines, "metadata": {"tags": tags}} | more


def code(source, *tags):
    stale = {"output_type": "stream", "name": "stdout", "text": "SAVED OUTPUT"}
    return cell("code", source, *tags, outputs=[stale], execution_count=9)


def prose(source, *tags, **more):
    return cell("markdown", source, *tags, **more)


def notebook(*cells, **metadata):
    content = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}
    return json.dumps(content).encode()


def picture(colour):
    Image.new("RGB", (30, 20), colour).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def pdf_text(file):
    return subprocess.check_output(["pdftotext", "-layout", file, "-"], text=True)


LESSON = [
    cell("raw", "---\ntitle: Tides\nauthor: Ada Byron\n---"),
    prose(
        """
        [![Open in Colab](https://colab.invalid/badge.svg)](https://colab.invalid/x)
        Braces {{ stay }} and $ x^2 $ is maths. See [the next lesson](next.ipynb).

        ![A pasted shot](attachment:my%20shot.png) is typed `![](attachment:my%20shot.png)`.
        """,
        attachments={"my shot.png": {"image/png": picture("red")}},
    ),
    code("%matplotlib inline\nimport matplotlib.pyplot as plt\nimport pandas as pd"),
    code(""),
    code("from tides import period\nprint('<b>period</b>', period + int(open('lag.txt').read()))"),
    prose("The levels are in @tbl-levels."),
    code(
        """
        #| label: tbl-levels
        #| tbl-cap: "Levels at *noon*"
        pd.DataFrame({f'station{at}': [at * 1001.5] for at in range(18)})
        """
    ),
    code("plt.plot([1, 2])\nplt.title('Rising')\nplt.show()\nprint('between')\nplt.title('Ebb')"),
    code(
        """
        import os
        from IPython.display import HTML, Markdown, Math, clear_output, display
        print("wiped", "away", sep="-")
        clear_output()
        os.write(1, b"low " + b"level\\n")
        display(Markdown("**Spring** " + "tide"), Math(r"\\alpha"))
        display(HTML("<img src='moon.png'>"))
        print("10%\\r" + "\\x1b[1m100%\\x1b[0m")
        display("first " + "state", display_id=True).update("last " + "state")
        """
    ),
    code("%%capture kept\nprint('captured', 6 * 7)"),
    code("kept.stdout.upper()"),
    code("print(*(f'w{at}' for at in range(90)))"),
    code("1 / 0", "raises-exception"),
    code("print('gone', 'cell', sep='-')", "remove-cell"),
    code("#| echo: false\nprint('only', 'output', sep='-')"),
    code("print('only', 'input', sep='+')", "remove_output"),
    code("raise SystemExit", "skip-execution"),
]


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("lesson"))
    files = {"week/Lesson 1.ipynb": notebook(*LESSON), "week/tides.py": "period = 700"}
    project.write(
        files | {"week/lag.txt": "45", "week/moon.png": base64.b64decode(picture("green"))}
    )
    done = project.call("run", "week/Lesson 1.ipynb", "--out", "site")
    report = project.report("Lesson-1")
    report.stderr = done.stderr
    return project, report


def test_code_and_its_outputs_appear_in_order_as_text(lesson):
    text = lesson[1].text
    expected = ["<b>period</b> 745", "17025.5", "between", "low level", "Spring tide", "100%"]
    expected += ["'last state'", "CAPTURED 42", "ZeroDivisionError: division by zero"]
    assert re.search(".*".join(map(re.escape, expected)), text)
    for absent in ("SAVED OUTPUT", "wiped-away", "first state", "captured 42", "\x1b", "Text(0"):
        assert absent not in text


def test_tags_and_quarto_options_choose_what_is_shown(lesson):
    text = lesson[1].text
    for shown in ("only-output", "print('only', 'input'", "raise SystemExit"):
        assert shown in text
    assert re.search(r"are in Table 1\..*Table 1\. Levels at noon", text)
    for absent in ("tbl-cap", "gone", "'only', 'output'", "only+input", "echo"):
        assert absent not in text


def test_markdown_is_jupyters_and_what_cannot_be_shown_only_warns(lesson):
    report = lesson[1]
    page = (report.folder / "index.html").read_text("utf-8")
    assert re.search(r"<h1>Tides</h1>.*Ada Byron", page, re.DOTALL)
    assert "Braces {{ stay }} and is maths" in report.text
    assert page.count(picture("red")) == 1
    assert picture("green") in page
    assert 'src="https://' not in page
    assert "Markdown cell 1, line 1: The image https://colab.invalid" in report.stderr
    assert 'Markdown cell 1, line 2: The link "next.ipynb"' in report.stderr


def test_the_pdf_cuts_nothing_off(lesson):
    text = pdf_text(lesson[1].folder / "Lesson-1.pdf")
    assert re.findall(r"\bw(\d+)\b", text) == [str(at) for at in range(90)]
    assert re.findall(r"station(\d+)", text) == [str(at) for at in range(18)]
    assert text.count("Rising") == text.count("Ebb") == 2  # in the code, and in the figure


def test_only_an_edit_to_code_or_to_what_it_read_runs_it_again(lesson):
    project, report = lesson

    def reason(files):
        project.write(files)
        done = project.call("run", "week/Lesson 1.ipynb", "--out", "edited", "--no-pdf")
        return re.findall(r"running the experiment, because (.*)", done.stdout)

    longer = notebook(*LESSON[:3], prose("A new remark."), *LESSON[3:], widgets={})
    assert reason({"week/Lesson 1.ipynb": longer}) == []
    assert "A new remark." in project.report(report.folder.name, "edited").text
    assert reason({"week/lag.txt": "46"}) == ["week/lag.txt changed"]
    assert "<b>period</b> 746" in project.report(report.folder.name, "edited").text
    assert reason({"week/Lesson 1.ipynb": notebook(code("2 ** 10"))}) == ["its code changed"]


def test_an_error_names_its_cell_and_shows_only_the_users_lines(project):
    cells = [prose("# A"), code("import json\ndef parse(): json.loads('{')"), prose("B"), code("")]
    project.write({"hw.ipynb": notebook(*cells, code("print('so', 'far')\nparse()"))})
    message = project.call("run", "hw.ipynb", "--no-pdf", status=1).stderr
    assert "hw.ipynb, code cell 2 failed.\nso far\n" in message
    assert re.findall(r'File "(.*)", line (\d)', message) == [
        ("hw.ipynb, code cell 2", "2"),
        ("hw.ipynb, code cell 1", "2"),
    ]


def test_a_breakpoint_talks_to_the_terminal(project):
    project.write({"hw.ipynb": notebook(code("x = 111\nbreakpoint()\nx"))})
    command, typed = [*COMMAND, "run", "hw.ipynb", "--no-pdf"], "p x * x\ncontinue\n"
    assert "12321" in subprocess.check_output(command, cwd=project.root, input=typed, text=True)


def test_a_handout_holds_nothing_that_a_solution_is_or_made(project):
    drawing = picture("blue")
    cells = [
        prose("# Quiz\n\nWhat is it? <!-- COMMENTED --> [Source](quiz.ipynb)"),
        code("from IPython.display import *\nslot = display('?', display_id=True)"),
        prose("WORDED ![](attachment:a)", "solution", attachments={"a": {"image/png": drawing}}),
        code(
            f"""
            def f(): return 1 / 0  # SOURCE
            print("printed".upper())
            slot.update("updated".upper())
            display(HTML("<i>" + "marked".upper() + "</i>"))
            display(Image({base64.b64decode(drawing)!r}))
            {{"answer": 7 * 11111}}
            """,
            "Solution",
            "results",
        ),
        code("### BEGIN SOLUTION\nx = 'GRADED'\n### END SOLUTION"),
        cell("raw", "# BEGIN SOLUTION"),
        code("print('spanned'.upper())"),
        cell("raw", "# END SOLUTION"),
        code("f()", "raises-exception", "keep_output"),
        code("def g(a):\n    'Doubles.'\n    return a * 2 # SOLUTION"),
        code("print('Given', 6 * 111)"),
        code("g(4444)"),
        code("{'key': 5 * 13579}", "results"),
    ]
    project.write({"experiments/quiz.ipynb": notebook(*cells)})
    project.build()
    assert project.build("--handout") == {}
    secrets = ["WORDED", "SOURCE", "PRINTED", "UPDATED", "MARKED", "GRADED", "SPANNED", "77777"]
    secrets += [">8888<", "67895"]
    secrets = [*map(str.encode, [*secrets, drawing]), base64.b64decode(drawing)]
    site, handout = (b"".join(project.files(name).values()) for name in ("site", "handout"))
    assert [secret for secret in secrets if secret not in site] == []
    assert [secret for secret in [*secrets, b"COMMENTED"] if secret in handout] == []
    shown = r"What is.*ZeroDivision.*def g\(a\): 'Doubles.' return \.\.\. .*Given 666 g\(4444\)"
    assert re.search(shown, project.report("quiz", "handout").text)


@pytest.mark.parametrize("block", ["::: solution\nSix,", "::: solutoin\nSix.\n:::"])
def test_a_handout_refuses_a_block_that_might_not_hide_its_answer(block):
    with (
        pytest.raises(InputError, match="cell 1, line 1"),
        warnings.catch_warnings(action="ignore"),
    ):
        Document([Passage.cell(block, "cell 1")], Context(hides_solutions=True))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(prose("::: solution\nSix.\n:::"), True), (code("6", "solution"), True), (code("6"), False)],
)
def test_a_notebook_with_answers_counts_as_an_assignment(tmp_path, answer, expected):
    (tmp_path / "hw.ipynb").write_bytes(notebook(answer))
    [report] = single_report(tmp_path, "hw.ipynb", {}).reports
    assert has_solutions(report, tmp_path) == expected


def test_the_how_to_works_as_it_is_written(project):
    page = (REPOSITORY / "docs/how-to/notebooks.md").read_text("utf-8")
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", page)
    makers, files = {"markdown": prose, "python": code}, {"csv": "class.csv", "toml": "report.toml"}
    cells = [makers[kind](text) for kind, text in blocks if kind in makers]
    project.write({"experiments/hw.ipynb": notebook(*cells)})
    for kind, text in blocks:
        project.write({files[kind]: text} if kind in files else {})
        for line in text.splitlines() if kind == "sh" else []:
            project.call(*shlex.split(line)[1:])

    def mean(seed, rolls):
        dice = random.Random(seed)
        return statistics.mean(dice.randint(1, 6) for _ in range(rolls))

    single = project.report("hw", "runs/hw")
    assert single.results["params"] == {"seed": 1, "rolls": 50}
    assert single.values == {"mean": mean(1, 50)}
    assert "rolls = 50 # How often to roll" in single.text
    seeds = [project.report(f"hw-{name}").results["params"]["seed"] for name in ("s1", "s2")]
    assert seeds[0] != seeds[1]
    assert all(f"{mean(seed, 1000):g}" in project.report("hw-key").text for seed in seeds)
    assert b"sum(faces)" not in re.sub(
        rb"<[^>]*>", b"", b"".join(project.files("handout").values())
    )


def test_a_file_parameter_is_found_from_the_notebooks_folder(project):
    cells = [cell("raw", "---\ntitle: Files\nexecute:\n  echo: false\n---")]
    cells += [code("from pathlib import Path"), code("#| echo: true\ndata = Path()", "parameters")]
    cells += [code("print(data, data.read_text())\nfor at in range(6000): print('line', at)")]
    project.write({"week/hw.ipynb": notebook(*cells), "data/other.txt": "other words"})
    flags = ["--data", "data/other.txt", "--no-pdf", "--out", "site"]
    assert project.call("run", "week/hw.ipynb", *flags).stderr == ""
    report = project.report("hw")
    assert "data = Path('data/other.txt')" in report.text and "import" not in report.text
    assert "../data/other.txt other words" in report.text
    assert "line 5999" in report.text and "line 3000" not in report.text
    assert (report.folder / "output-1.txt").read_text().count("line") == 6000


def test_parameters_are_read_and_replaced_without_running_the_cell(tmp_path):
    source = "%env A=1\nname = 'é'; rate: float = 1  # per day\nsizes = [\n  1,\n]\nn = len(sizes)"
    found = signature_of(tmp_path, [Code(source, ("parameters",))]).parameters
    assert [(name, p.kind) for name, p in found.items()][:3] == [
        ("name", str),
        ("rate", float),
        ("sizes", list),
    ]
    assert found["rate"].help == "per day"
    changed = with_values(source, {"name": "'x'", "rate": "0.5", "sizes": "[2, 3]"})
    assert (
        changed
        == "%env A=1\nname = 'x'; rate: float = 0.5  # per day\nsizes = [2, 3]\nn = len(sizes)"
    )


@pytest.mark.parametrize(
    ("printed", "seen"),
    [
        ("1/3\r2/3\r3/3\ndone\r\n", "3/3\ndone"),
        ("long line\rnew", "newg line"),
        ("12\b\b34\x1b[31m!\x1b[0m\x07", "34!"),
        ("a\tb\n\n  c", "a       b\n\n  c"),
    ],
)
def test_printed_text_ends_as_a_terminal_shows_it(printed, seen):
    assert settled(printed) == seen


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<!DOCTYPE html>", "line 1: this is not a notebook's JSON"),
        (b"[1]", "is not a notebook"),
        (b'{"cells": [{"cell_type": "code", "source": 1}]}', "is not a notebook"),
        (notebook(kernelspec={"language": "R"}), "is written in R"),
    ],
)
def test_a_file_that_cannot_be_run_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "hw.ipynb").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_notebook(tmp_path / "hw.ipynb")


def test_a_notebook_of_format_3_is_read(tmp_path):
    cells = [{"cell_type": "heading", "level": 2, "source": "Old", "metadata": {}}]
    cells += [{"cell_type": "code", "input": "1 + 1", "outputs": [], "language": "python"}]
    content = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}
    (tmp_path / "old.ipynb").write_text(json.dumps(content))
    assert [c.source for c in read_notebook(tmp_path / "old.ipynb").cells] == ["## Old", "1 + 1"]


def test_a_notebook_named_by_a_long_sentence_gets_a_name_that_fits(tmp_path):
    (tmp_path / (file := f"{'Why it rains ' * 9}.ipynb")).write_bytes(notebook())
    [report] = single_report(tmp_path, file, {}).reports
    assert report.name.startswith("Why-it-rains-Why")


def test_a_missing_extra_gets_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r'pip install "labpress\[notebooks\]"'):
        read_notebook(tmp_path / "hw.ipynb")
