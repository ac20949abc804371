"""Each tool's sources, commands and output, in a copy of the project."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import LABPRESS, Command, run
from benchmarks.peers.install import PYTHON
from report.project.model import Report


@dataclass(frozen=True)
class Labpress:
    name = "labpress"

    def source(self, report: Report) -> str:
        return f"templates/{report.template or f'{report.experiment}.md'}"

    def outputs(self, report: Report) -> tuple[str, str]:
        return f"site/{report.name}/index.html", f"site/{report.name}/{report.name}.pdf"

    def build(self, folder: Path, affected: Sequence[Report]) -> None:
        run([*LABPRESS, "build"], folder)  # it alone is not told what has changed

    def preview(self, report: Report, port: int) -> tuple[Command, str]:
        return [*LABPRESS, "serve", "--port", str(port)], f"{report.name}/"


class Peer:
    """Executes every document that it is given, all at once.

    nbconvert has no cache. Quarto's cache and freeze look at the source and not at the data, so
    both go stale after a data edit, and the cache cannot hold inline numbers. So after an edit a
    peer is told which documents it affects, and with no change it must execute them all.
    """

    def outputs(self, report: Report) -> tuple[str, str]:
        return f"{report.name}.html", f"{report.name}.pdf"

    def build(self, folder: Path, affected: Sequence[Report]) -> None:
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda report: self.render(folder, report.name), affected))

    def render(self, folder: Path, name: str) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Quarto(Peer):
    program: Path
    name = "Quarto"

    def source(self, report: Report) -> str:
        return f"{report.name}.qmd"

    def render(self, folder: Path, name: str) -> None:
        # Asked for both formats at once, Quarto executes twice. This reuses the first execution.
        run(
            [self.program, "render", f"{name}.qmd", "--to", "html", "-M", "keep-ipynb:true"], folder
        )
        (folder / f"{name}.quarto_ipynb").replace(folder / f"{name}.ipynb")
        run([self.program, "render", f"{name}.ipynb", "--to", "typst"], folder)

    def preview(self, report: Report, port: int) -> tuple[Command, str]:
        options = ["--to", "html", "--no-browser", "--host", "127.0.0.1", "--port", str(port)]
        return [self.program, "preview", self.source(report), *options], ""


@dataclass(frozen=True)
class Nbconvert(Peer):
    name = "nbconvert"

    def source(self, report: Report) -> str:
        return f"{report.name}.ipynb"

    def render(self, folder: Path, name: str) -> None:
        run([PYTHON, "-m", "benchmarks.peers.convert", name], folder)


Tool = Labpress | Quarto | Nbconvert
