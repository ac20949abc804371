"""How the cost of each feature grows from its usual size to ten times that, by each command."""

import argparse
from pathlib import Path

from benchmarks.measure import LABPRESS, peak_memory, replace_text, timed
from benchmarks.peers.documents import notebook_of
from benchmarks.scaling import Figures, compare

_SECTION = r"""
## Part {n} {{#sec-{n}}}

By @thm-{n} and \eqref{{e{n}}}, as [@work{n}] found, $x_{{{n}}} \le {n}$.[^{n}]

[^{n}]: A note on part {n}.

::: {{#thm-{n}}}
Every $y > {n}$ is positive.
:::

\begin{{align}}
a_{{{n}}} &= \sum_i x_i^{{{n}}} \label{{e{n}}} \\
b &= \sqrt{{a_{{{n}}}}}
\end{{align}}
"""
_WORK = "@article{{work{n}, author={{Author{n}, A.}}, title={{Work}}, journal={{J}}, year=2000}}\n"
_CALLS = """
import report
@report.cached
def square(n):
    return n * n
def run():
    return {{"sum": sum(map(square, range({count}))), "draft": 0}}
"""
_READS = """
from pathlib import Path
def run():
    return {"sum": sum(int(file.read_text()) for file in Path("data").glob("*"))}
"""
_SHEET = (
    "# Sheet\n\nAdd one to {{ params.seed }}.\n\n{% solution %}{{ results.sum }}{% endsolution %}"
)


def document(folder: Path, sections: int) -> Figures:
    """Each section has a theorem, two numbered formulas, a citation and a note."""
    text = "# Paper\n" + "".join(_SECTION.format(n=n) for n in range(sections))
    works = "".join(_WORK.format(n=n) for n in range(sections))
    config = '[site]\nbibliography = "refs.bib"\n'
    _write(folder, {"templates/paper.md": text, "refs.bib": works, "report.toml": config})
    figures = _seconds(folder, "build --no-pdf", "build")
    return figures | {"peak MiB": peak_memory([*LABPRESS, "build", "--force"], folder)}


def notebook(folder: Path, cells: int) -> Figures:
    """A third of the cells each print, show a frame and draw."""
    kinds = ["print(frame.sum())", "frame", "frame.plot();"]
    pieces = ["# Work", "import pandas as pd\nframe = pd.DataFrame({'a': range(10)})"]
    for n in range(cells):
        pieces += [f"Step {n} finds $x^{{{n}}}$.", kinds[n % len(kinds)]]
    _write(folder, {"work.ipynb": notebook_of([*pieces, "The end."])})
    cold = _seconds(folder, "run work.ipynb")
    replace_text(folder / "work.ipynb", "The end.", "That is all.")
    return cold | {"after a prose edit": _seconds(folder, "run work.ipynb")["run work.ipynb"]}


def calls(folder: Path, count: int) -> Figures:
    _write(folder, {"experiments/work.py": _CALLS.format(count=count)})
    cold = _seconds(folder, "build --no-pdf")
    replace_text(folder / "experiments/work.py", '"draft": 0', '"draft": 1')
    return cold | {"all reused": _seconds(folder, "build --no-pdf")["build --no-pdf"]}


def reads(folder: Path, count: int) -> Figures:
    _write(folder, {"experiments/work.py": _READS} | {f"data/{n}": str(n) for n in range(count)})
    cold = _seconds(folder, "build --no-pdf", "verify")
    return cold | {"no change": _seconds(folder, "build --no-pdf")["build --no-pdf"]}


def course(folder: Path, students: int) -> Figures:
    rows = "".join(f"{n:05},Student {n}\n" for n in range(students))
    each = 'each = { file = "class.csv", name = "Student ID", authors = ["Name"] }'
    files = {
        "experiments/hw.py": "def run(*, seed: int = 0): return {'sum': seed + 1}",
        "templates/hw.md": _SHEET,
        "class.csv": f"Student ID,Name\n{rows}",
        "report.toml": f"[site]\ncombined_pdf = true\n[reports.hw]\n{each}\n",
    }
    _write(folder, files)
    return _seconds(folder, "build --no-pdf", "verify", "build --public", "build")


def _write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def _seconds(folder: Path, *commands: str) -> Figures:
    return {command: timed([*LABPRESS, *command.split()], folder)[0] for command in commands}


USUAL_SIZES = {document: 20, notebook: 30, calls: 200, reads: 1_000, course: 20}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=[measure.__name__ for measure in USUAL_SIZES])
    chosen = parser.parse_args().part
    for measure, size in USUAL_SIZES.items():
        if chosen in (None, measure.__name__):
            compare(measure.__name__.title(), measure, size)
