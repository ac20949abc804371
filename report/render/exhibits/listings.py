"""The real source of an experiment's functions and of the project's files, and code in colour."""

import ast
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.util import ClassNotFound

from report.errors import InputError, nearest
from report.project.files import project_file

MAX_BYTES = 500_000
_UNSTYLED = re.compile(r'<span class="[nopw]">([^<]*)</span>')


def highlight(code: str, language: str) -> Markup:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    coloured = pygments.highlight(code, lexer, HtmlFormatter(nowrap=True))
    # Unstyled spans would only slow the PDF's layout.
    plain = _UNSTYLED.sub(r"\1", coloured).rstrip("\n")
    return Markup(f"<pre><code>{plain}</code></pre>\n")


def listing_of(name: str, files: dict[str, str], experiment: str) -> Markup:
    """A file of the project, or else a definition in the experiment's `files`."""
    places = [project_file(f"{folder}{name}") for folder in ("", "experiments/")]
    file = next((place for place in places if place.is_file()), None)
    if not file and ("/" in name or name.endswith(".py")):
        raise InputError(f'There is no file "{name}" in the project. {nearest(name, files)}')
    if not file:
        return highlight(source_of(name, files, experiment), "python")
    lexer = find_lexer_class_for_filename(file.name)
    return highlight(_text_of(file, name), lexer.aliases[0] if lexer and lexer.aliases else "text")


def _text_of(file: Path, name: str) -> str:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise InputError(f'A listing shows only files inside the project, and "{name}" is not.')
    content = file.read_bytes()
    if len(content) > MAX_BYTES:
        raise InputError(f'"{name}" is over {MAX_BYTES:,} bytes, which is too long for a listing.')
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f'"{name}" is not UTF-8 text, so it cannot be listed.') from None


def source_of(name: str, files: dict[str, str], experiment: str) -> str:
    """A function or class, named as `fit`, `Model.fit` or `method.fit`."""
    found = {
        f"{file.removesuffix('.py').replace('/', '.')}.{dotted}": code
        for file, text in files.items()
        if name.rpartition(".")[2] in text
        for dotted, code in _definitions(ast.parse(text), text.split("\n"))
    }
    matches = [dotted for dotted in found if dotted.endswith(f".{name}")]
    own = [dotted for dotted in matches if dotted.startswith(f"experiments.{experiment}.")]
    matches = own or matches
    outermost = [dotted for dotted in matches if dotted.rpartition(".")[0] not in found]
    matches = outermost or matches
    if len(matches) > 1:
        choices = " or ".join(f'"{dotted.removeprefix("experiments.")}"' for dotted in matches)
        raise InputError(f'Several functions are named "{name}". Write {choices}.')
    if not matches:
        known = [n for text in files.values() for n, _ in _definitions(ast.parse(text), [])]
        raise InputError(f'The experiment has no function "{name}". {nearest(name, known)}')
    return found[matches[0]]


def _definitions(parent: ast.AST, lines: list[str], prefix: str = "") -> Iterator[tuple[str, str]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            start = min(part.lineno for part in [node, *node.decorator_list])
            yield prefix + node.name, textwrap.dedent("\n".join(lines[start - 1 : node.end_lineno]))
            yield from _definitions(node, lines, f"{prefix}{node.name}.")
        elif isinstance(node, ast.stmt):
            yield from _definitions(node, lines, prefix)
