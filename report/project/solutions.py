"""Whether a report has solutions, told from its source before anything is built."""

import re
from pathlib import Path

from report.project.files import template_of
from report.project.includes import with_includes
from report.project.model import Report
from report.project.notebook import read_notebook

# A solution in any of its spellings, or any use of the variable `handout`.
_MARKS_ANSWERS = re.compile(
    r"""
      \{%[-+]?\s*solution\b
    | (?: :::[^\n]* | \]\{[^{}]* ) (?i:solution|\#sol-)  # a division or a span
    | \\begin\{solution
    | \{[%{] (?:(?![%}]\}).){0,999} \bhandout\b
    """,
    re.DOTALL | re.VERBOSE,
)


def has_solutions(report: Report, root: Path) -> bool:
    """It errs towards yes, which withholds a report's values and nothing else."""
    cells = read_notebook(report.notebook).cells if report.notebook else ()
    if any(cell.has_answers or _MARKS_ANSWERS.search(cell.source) for cell in cells):
        return True
    template = template_of(report.template, report.experiment, root)
    texts = (text for _, text in with_includes(template, root)) if template else ()
    return any(map(_MARKS_ANSWERS.search, texts))
