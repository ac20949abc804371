"""Each tool's sources, commands and output. A report is known by its name."""

import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import LABPRESS, Command, run
from benchmarks.peers.install import PYTHON


@dataclass(frozen=True)
class Labpress:
    """At a terminal its hosts stay warm between builds, as Quarto's kernel does here."""

    stdin: int = subprocess.DEVNULL
    name = "labpress"

    def source(self, report: str) -> str:
        return f"templates/{report}.md"

    def outputs(self, report: str) -> tuple[str, str]:
        return f"site/{report}/index.html", f"site/{report}/{report}.pdf"

    def build(self, folder: Path, affected: Sequence[str]) -> None:
        run([*LABPRESS, "build"], folder, self.stdin)  # it alone is not told what has changed

    def build_notebook(self, folder: Path, report: str) -> None:
        run([*LABPRESS, "run", f"{report}.ipynb", "--out", "site"], folder, self.stdin)

    def preview(self, report: str, port: int) -> tuple[Command, str]:
        return [*LABPRESS, "serve", "--port", str(port)], f"{report}/"


class Peer:
    """Executes every document that it is given, all at once.

    nbconvert has no cache. Quarto's cache and freeze look at the source and not at the data, so
    both go stale after a data edit, and the cache cannot hold inline numbers. Both also run every
    cell again when one changes. So after an edit a peer is told which documents it affects, and
    with no change it must execute them all.
    """

    def outputs(self, report: str) -> tuple[str, str]:
        return f"{report}.html", f"{report}.pdf"

    def build(self, folder: Path, affected: Sequence[str]) -> None:
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda report: self.render(folder, report), affected))

    def render(self, folder: Path, report: str) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Quarto(Peer):
    """Asked for both formats at once it executes twice, so the PDF reuses the page's execution."""

    program: Path
    name = "Quarto"

    def source(self, report: str) -> str:
        return f"{report}.qmd"

    def render(self, folder: Path, report: str) -> None:
        self._render(folder, f"{report}.qmd", "--to", "html", "-M", "keep-ipynb:true")
        (folder / f"{report}.quarto_ipynb").replace(folder / f"{report}.ipynb")
        self._render(folder, f"{report}.ipynb", "--to", "typst")

    def build_notebook(self, folder: Path, report: str) -> None:
        self._render(folder, f"{report}.ipynb", "--execute", "--to", "html", "-M", "minimal:true")
        self._render(folder, f"{report}.ipynb", "--to", "typst")

    def preview(self, report: str, port: int) -> tuple[Command, str]:
        options = ["--to", "html", "--no-browser", "--host", "127.0.0.1", "--port", str(port)]
        return [self.program, "preview", self.source(report), *options], ""

    def _render(self, folder: Path, *arguments: str) -> None:
        run([self.program, "render", *arguments], folder)


@dataclass(frozen=True)
class Nbconvert(Peer):
    name = "nbconvert"

    def source(self, report: str) -> str:
        return f"{report}.ipynb"

    def render(self, folder: Path, report: str) -> None:
        run([PYTHON, "-m", "benchmarks.peers.convert", report], folder)

    def build_notebook(self, folder: Path, report: str) -> None:
        run([PYTHON, "-m", "benchmarks.peers.convert", report, "--with-code"], folder)


Tool = Labpress | Quarto | Nbconvert


class Tools(NamedTuple):
    labpress: Labpress
    quarto: Quarto
    nbconvert: Nbconvert


class Timing(NamedTuple):
    case: str
    tool: Tool
    seconds: float


def timed_build(case: str, tool: Tool, folder: Path, affected: Sequence[str]) -> Timing:
    start = time.perf_counter()
    tool.build(folder, affected)
    return Timing(case, tool, time.perf_counter() - start)
