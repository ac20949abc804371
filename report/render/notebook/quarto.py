"""What Quarto's users write in a notebook: front matter, cell options and inline code."""

import re
from dataclasses import replace
from pathlib import Path

from report.project.files import short_name
from report.project.notebook import QUARTO_OPTION, Cell, Notebook, cell_name
from report.render.document.jobs import WritePage
from report.render.source.front_matter import blanked, read_front_matter
from report.render.source.passages import Passage

# The only defaults for all cells that a page can follow. Warnings are never in it.
_EXECUTE = re.compile(r"(?m)^execute:(?:[\s{,]+(?:echo|warning): *\w+)+[ }]*$(?!\n[ \t]+\S)")
_ECHO_IS_OFF = re.compile(r"(?m)^execute:(?:.*\n[ \t])*?.*\becho: *false")
_IN_EFFECT = {"echo", "error", "eval", "fig-cap", "include", "label", "output", "tags", "tbl-cap"}


def with_front_matter(notebook: Notebook, page: WritePage) -> tuple[Notebook, WritePage]:
    """Quarto's YAML in the first cell, which then holds the title and the abstract as Markdown."""
    if not notebook.cells or (first := notebook.cells[0]).kind == "code":
        return notebook, page
    name = cell_name(short_name(notebook.path, Path.cwd()), first.kind, first.number)
    front = read_front_matter(_EXECUTE.sub(_as_empty_lines, first.source), name)
    if (rest := blanked(first.source)) == first.source:
        return notebook, page
    others = notebook.cells[1:]
    if _ECHO_IS_OFF.search(first.source):
        others = tuple(map(_without_echo, others))
    texts = {key: text for key, text, _ in front.texts()}
    title = ": ".join(texts[key] for key in ("title", "subtitle") if key in texts)
    # On two of the YAML's own lines, so that the others keep their numbers.
    lines = [f"# {title}" if title else "", texts.get("abstract", "")]
    opening = "\n".join(" ".join(line.split()) for line in lines)
    first = replace(first, source=opening + rest[1:], raw_format="text/markdown")
    return (
        replace(notebook, cells=(first, *others)),
        replace(page, settings=front.settings(page.settings, page.site)),
    )


def _as_empty_lines(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _without_echo(cell: Cell) -> Cell:
    is_asked_for = cell.options.get("echo", "false") != "false"
    return cell if is_asked_for else replace(cell, tags=cell.tags | {"remove-input"})


def label_and_caption(cell: Cell) -> tuple[str, str]:
    """Those of a cell whose Quarto options make its output a numbered figure or table."""
    label = cell.options.get("label", "")
    for prefix in ("fig-", "tbl-"):
        caption = cell.options.get(f"{prefix}cap", "")
        if caption or label.startswith(prefix):
            return label if label.startswith(prefix) else f"{prefix}cell-{cell.number}", caption
    return "", ""


def warn_of_inline_code(passage: Passage) -> None:
    for line, place in zip(passage.text.split("\n"), passage.places, strict=True):
        if "`{python} " in line:
            place.warn(
                "Inline code is not run. In a code cell, display(Markdown(...)) shows values."
            )


def without_options(source: str) -> str:
    """Those that have no effect stay in the code, as the comments that they are."""
    return QUARTO_OPTION.sub(lambda option: "" if option[1] in _IN_EFFECT else option[0], source)
