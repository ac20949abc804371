"""Reading what a tool wrote, to be sure that it did the whole job."""

import re
from pathlib import Path

from markupsafe import Markup

from benchmarks.measure import run
from benchmarks.peers.install import PYTHON
from benchmarks.peers.tools import Labpress

_PDF_TEXT = (
    "import pypdf, sys; print(*(p.extract_text() for p in pypdf.PdfReader(sys.argv[1]).pages))"
)


def text_of(file: Path) -> str:
    if not file.is_file():
        raise SystemExit(f"{file} was not written.")
    if file.suffix == ".pdf":
        return " ".join(run([PYTHON, "-c", _PDF_TEXT, file], file.parent).split())
    page = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", file.read_text("utf-8"))
    return Markup(page.replace("</t", " </t")).striptags()


def published_numbers(project: Path, report: str) -> set[str]:
    """Those in labpress's page with enough digits to be results rather than sections' numbers."""
    page = project / Labpress().outputs(report)[0]
    if not (numbers := set(re.findall(r"\d+\.\d{2,}", text_of(page)))):
        raise SystemExit(f"{page} shows no result.")
    return numbers


def require(file: Path, expected: set[str]) -> None:
    text = text_of(file).replace(" ", "")  # a PDF does not say exactly where its spaces are
    if missing := sorted(words for words in expected if words.replace(" ", "") not in text):
        raise SystemExit(f"{file} is stale or incomplete. It lacks {', '.join(missing)}.")
