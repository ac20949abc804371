"""Whether a report has solutions, told from its source before anything is built."""

import re
from pathlib import Path

from report.project.files import project_file, template_of
from report.project.model import Report
from report.project.notebook import read_notebook

# A solution block in any of its spellings, or any use of the variable `handout`.
_MARKS_ANSWERS = re.compile(
    r"\{%[-+]?\s*solution\b|:::[^\n]*(solution|#sol-)|\\begin\{solution"
    r"|\{[%{](?:(?![%}]\}).){0,999}\bhandout\b",
    re.DOTALL,
)
_INCLUDES = re.compile(r"\{%[-+]?\s*(?:include|import|from|extends)\s+(.*?)[-+]?%\}", re.DOTALL)
_FIXED_NAME = re.compile(r"""(["'])([^"']*)\1\s*(?:$|(?:as|import|ignore|with|without)\b)""")


def has_solutions(report: Report, root: Path) -> bool:
    """It errs towards yes, which withholds a report's values and nothing else."""
    cells = read_notebook(report.notebook).cells if report.notebook else ()
    if any(cell.has_answers or _MARKS_ANSWERS.search(cell.source) for cell in cells):
        return True
    template = template_of(report.template, report.experiment, root)
    files = [project_file(f"templates/{template}", root)] if template else []
    for file in files:  # grows as includes are found
        text = file.read_text("utf-8", errors="replace") if file.is_file() else ""
        if _MARKS_ANSWERS.search(text):
            return True
        for written in _INCLUDES.findall(text):
            files += [part for part in _included(written, root) if part not in files]
    return False


def _included(expression: str, root: Path) -> list[Path]:
    if fixed := _FIXED_NAME.match(expression):
        return [project_file(f"templates/{fixed[2]}", root)]
    return sorted((root / "templates").rglob("*.md"))  # a computed name could be any
