"""A Jupyter notebook's cells, without the outputs that were saved with them."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from report.errors import InputError
from report.project import answers

_CURRENT_FORMAT = 4
_TAGS_OF_EXECUTION = {"parameters", "raises-exception", "results", "skip-execution"}
# What other tools write, and the tag that means the same.
_SYNONYMS = {"injected-parameters": "parameters", "solutions": "solution"}
_QUARTO_OPTIONS = {
    "echo: false": "remove-input",
    "output: false": "remove-output",
    "include: false": "remove-cell",
    "eval: false": "skip-execution",
    "error: true": "raises-exception",
}
QUARTO_OPTION = re.compile(r"""(?m)^# ?\| *([\w-]+): *+(["']?)([^|>\n].*?)\2 *$\n?""")


@dataclass(frozen=True)
class Code:
    """All that running a cell depends on."""

    source: str
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cell:
    """`number` counts the cells of one kind, so that new prose renames no code."""

    kind: str
    number: int
    source: str
    tags: frozenset[str] = frozenset()
    attachments: dict[str, Any] = field(default_factory=dict)
    raw_format: str = ""

    @property
    def has_answers(self) -> bool:
        return "solution" in self.tags or answers.marks_answers(self.source)

    @property
    def is_withheld(self) -> bool:
        """Whether a handout leaves all of it out. Results are what the marker's key lists."""
        return not self.tags.isdisjoint({"solution", "results"})

    @property
    def options(self) -> dict[str, str]:
        """Quarto's, from comments such as `#| label: fig-x`."""
        return {name: value for name, _, value in QUARTO_OPTION.findall(self.source)}


@dataclass(frozen=True)
class Notebook:
    path: Path
    cells: tuple[Cell, ...]

    @property
    def code(self) -> tuple[Code, ...]:
        return tuple(
            Code(cell.source, tuple(sorted(cell.tags & _TAGS_OF_EXECUTION)))
            for cell in self.cells
            if cell.kind == "code"
        )

    @property
    def parameters(self) -> tuple[Code, ...]:
        return tuple(code for code in self.code if "parameters" in code.tags)


def cell_name(notebook: Path | str, kind: str, number: int) -> str:
    return f"{notebook}, {'Markdown' if kind == 'markdown' else kind} cell {number}"


def code_digest(code: tuple[Code, ...]) -> str:
    return hashlib.sha256(ascii(code).encode()).hexdigest()


def read_notebook(path: Path) -> Notebook:
    if not find_spec("IPython") or not find_spec("nbformat"):
        raise InputError(f'{path.name} needs IPython. Run: pip install "labpress[notebooks]"')
    try:
        content = _in_current_format(json.loads(path.read_bytes()))
        metadata = content.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language") or "python"
        if not language.lower().startswith("python"):
            raise InputError(f"{path.name} is written in {language}. labpress runs only Python.")
        return Notebook(path, tuple(_with_marked_solutions(_cells(content["cells"]))))
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path.name}, line {error.lineno}: this is not a notebook's JSON ({error.msg}). "
            "It may be a saved web page, a cut-off download or an unfinished merge."
        ) from None
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise InputError(f"{path.name} is not a notebook. Does it open in Jupyter?") from None


def _in_current_format(content: Any) -> Any:
    if content.get("nbformat", _CURRENT_FORMAT) >= _CURRENT_FORMAT:
        return content
    import nbformat  # it takes longer to import than a build with nothing to do

    return nbformat.reads(json.dumps(content), _CURRENT_FORMAT)  # type: ignore[no-untyped-call]


def _cells(saved: list[Any]) -> Iterator[Cell]:
    """Jupyter gives an empty cell no number, so neither do we."""
    counts = dict.fromkeys(["code", "markdown", "raw"], 0)
    for cell in saved:
        kind, source = cell["cell_type"], "".join(cell["source"]).replace("\r\n", "\n")
        if source.strip():
            counts[kind] += 1
            metadata, attachments = cell.get("metadata", {}), cell.get("attachments") or {}
            attachments = {name: dict(forms) for name, forms in attachments.items() if forms}
            raw_format = metadata.get("raw_mimetype") or metadata.get("format") or ""
            yield Cell(kind, counts[kind], source, _tags(source, metadata), attachments, raw_format)


def _with_marked_solutions(cells: Iterable[Cell]) -> Iterator[Cell]:
    """An answer may begin in one cell and end in a later one."""
    opened: tuple[str, ...] = ()
    for cell in cells:
        marks_its_part = opened == ("SOLUTION",) and answers.marks_solution(cell.source)
        if is_directive := answers.is_directive(cell.kind, cell.source):
            yield replace(cell, tags=cell.tags | {"remove-cell"})
        elif (opened and not marks_its_part) or not answers.has_clear_marks(cell.source):
            yield replace(cell, tags=cell.tags | {"solution"})
        else:
            yield cell
        # Otter reads its directives in any case. Elsewhere, "begin tests" is only prose.
        opened = answers.still_open(cell.source.upper() if is_directive else cell.source, opened)


def _tags(source: str, metadata: dict[str, Any]) -> frozenset[str]:
    written = list(metadata.get("tags", []))
    for option, _, value in QUARTO_OPTION.findall(source):
        if option == "tags":
            written += re.findall(r"[\w-]+", value)
        elif tag := _QUARTO_OPTIONS.get(f"{option}: {value.lower()}"):
            written.append(tag)
    tags = {tag.strip().lower().replace("_", "-") for tag in written}
    tags = {_SYNONYMS.get(tag, tag) for tag in tags}
    is_answer = metadata.get("nbgrader", {}).get("solution")
    if (is_answer and not answers.marks_solution(source)) or answers.is_whole_answer(source):
        tags.add("solution")
    return frozenset(tags)
