"""The templates that a template brings in, read from its text without rendering it."""

import re
from collections.abc import Iterator
from pathlib import Path

from report.project.files import project_file

_INCLUDES = re.compile(r"\{%[-+]?\s*(?:include|import|from|extends)\s+(.*?)[-+]?%\}", re.DOTALL)
_FIXED_NAME = re.compile(r"""(["'])([^"']*)\1\s*(?:$|(?:as|import|ignore|with|without)\b)""")


def with_includes(template: str, root: Path) -> Iterator[tuple[Path, str]]:
    """Its own file and each that it may include or import, with their texts."""
    files = [project_file(f"templates/{template}", root)]
    for file in files:  # grows as includes are found
        text = file.read_text("utf-8", errors="replace") if file.is_file() else ""
        yield file, text
        for written in _INCLUDES.findall(text):
            files += [part for part in _included(written, root) if part not in files]


def _included(expression: str, root: Path) -> list[Path]:
    if fixed := _FIXED_NAME.match(expression):
        return [project_file(f"templates/{fixed[2]}", root)]
    return sorted((root / "templates").rglob("*.md"))  # a computed name could be any
