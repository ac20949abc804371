"""A notebook's page: which of its cells and outputs are shown, and in what form."""

import base64
import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from markupsafe import Markup

from report.errors import BuildError
from report.project.answers import without_answers
from report.project.files import short_name
from report.project.notebook import Cell, Notebook, cell_name, code_digest, read_notebook
from report.render.document.jobs import WritePage
from report.render.document.page import write_document
from report.render.exhibits.frames import Frames
from report.render.language.language import Language
from report.render.notebook import quarto
from report.render.notebook.blocks import Blocks
from report.render.notebook.spoilers import spoilers
from report.render.source.passages import Passage, Place, Ready
from report.results import Json

Part = Passage | Ready
_RAW_AS_MARKDOWN = ("text/html", "text/markdown")
# SymPy's way to write a formula that stands on its own.
_DISPLAYED_INLINE = re.compile(r"(?s)\$\\displaystyle\b([^$]*)\$")


def write_notebook(folder: Path, page: WritePage) -> None:
    assert page.notebook
    notebook = read_notebook(page.notebook)
    ran = json.loads((page.results / "outputs.json").read_bytes())
    if ran["code"] != code_digest(notebook.code):
        raise BuildError(f"{notebook.path.name} was edited while it ran. Build it again.")
    notebook, page = quarto.with_front_matter(notebook, page)
    cells = _Cells(notebook, ran["cells"], page, folder)
    parts = [part for cell in notebook.cells for part in cells.parts_of(cell)]
    write_document(folder, page, parts, cells.files, cells.pasted)


class _Cells:
    """Collects in `files` and `pasted` what shown cells need, and nothing of a hidden one."""

    def __init__(self, notebook: Notebook, ran: list[Json], page: WritePage, folder: Path) -> None:
        self.files: dict[str, Path] = {}
        self.pasted: dict[tuple[str, str], str] = {}
        self._ran, self._results = ran, page.results
        self._name = short_name(notebook.path, Path.cwd())
        self._home = Path(os.path.relpath(notebook.path.parent))
        language = Language(page.settings.language, page.settings.labels)
        self._frames, self._blocks = Frames(language), Blocks(language, folder)
        self._is_handout = page.hides_solutions
        self._spoilers = spoilers(notebook.cells) if page.hides_solutions else set()

    def parts_of(self, cell: Cell) -> Iterator[Part]:
        if "remove-cell" in cell.tags or (self._is_handout and cell.is_withheld):
            return
        name = cell_name(self._name, cell.kind, cell.number)
        if cell.kind == "code":
            yield from self._code(cell, name)
            return
        text = self._as_shown(cell.source, gap="…")
        if cell.kind == "markdown" or cell.raw_format in _RAW_AS_MARKDOWN:
            for file, attachment in cell.attachments.items():
                self.pasted[name, file] = _data_address(attachment)
            quarto.warn_of_inline_code(passage := Passage.cell(text, name, self._home))
            yield passage
        else:
            yield self._blocks.text(text, "value")

    def _as_shown(self, source: str, gap: str) -> str:
        return without_answers(source, gap) if self._is_handout else source

    def _outputs(self, cell: Cell, name: str) -> list[Json]:
        made = [] if "remove-output" in cell.tags else self._ran[cell.number - 1]["outputs"]
        secret = self._spoilers - {cell.number} if "keep-output" in cell.tags else self._spoilers
        # A solution may have updated what another cell displayed.
        shown = [output for output in made if output["written_by"] not in secret]
        if "remove-input" in cell.tags and made and not shown:
            Place(name, 1, self._home).warn(
                "The handout leaves out this cell's output, as it may follow from a solution. "
                'Tag the cell "keep-output" or "solution".'
            )
        return shown

    def _code(self, cell: Cell, name: str) -> Iterator[Part]:
        source = self._as_shown(self._ran[cell.number - 1]["source"], gap="...")
        if "remove-input" not in cell.tags and source.strip():
            yield self._blocks.code(quarto.without_options(source))
        outputs = self._outputs(cell, name)
        label, caption = quarto.label_and_caption(cell)
        captioned = [output for output in outputs if label and output["kind"] == "display"]
        for output in outputs:
            if output not in captioned:
                yield self._output(output, f"the output of {name}")
        if captioned:
            shown = self._display(*(output["content"] for output in captioned))
            yield replace(shown, name=label, caption=Passage.cell(caption, name, self._home))
        elif outputs and caption:
            yield Passage.cell(caption, name, self._home)

    def _output(self, output: Json, name: str) -> Part:
        content = output["content"]
        match output["kind"]:
            case "display":
                return self._display(content)
            case "markdown":
                return Passage.cell(content, name, self._home)
            case "latex":
                alone = _DISPLAYED_INLINE.fullmatch(content.strip())
                return Passage.cell(f"$${alone[1]}$$" if alone else content, name, self._home)
            case kind:
                return self._blocks.text(content, kind)

    def _display(self, *entries: Json) -> Ready:
        for entry in entries:
            if "kind" in entry and (file := entry.get("file")):  # a table is all in the page
                self.files[file] = self._results / file
        screen, paper = (
            Markup().join(self._frames.display(entry, self._results, on_paper) for entry in entries)
            for on_paper in (False, True)
        )
        words = " ".join(self._frames.words(entry, self._results) for entry in entries)
        return self._blocks.display(screen, paper, words)


def _data_address(attachment: dict[str, str | list[str]]) -> str:
    """Jupyter stores a picture in base64, but other tools leave SVG as it is."""
    mime, content = next(iter(attachment.items()))
    text = "".join(content).strip()
    encoded = base64.b64encode(text.encode()).decode() if text.startswith("<") else text
    return f"data:{mime};base64,{''.join(encoded.split())}"
