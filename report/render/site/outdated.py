"""The notice on the last good page of a report that no longer builds."""

import json
import re
from pathlib import Path

from report.project.settings import Settings
from report.render.language.language import Language
from report.render.site.layout import load_layout

# The page's source may be gone or broken, so the published HTML is all that there is to go on.
_TOP_OF_TEXT = re.compile(r"<main\b[^>]*>|<body\b[^>]*>(?!.*<main\b)|\Z", re.DOTALL)


def mark_outdated(folder: Path, published: Path, settings: Settings) -> None:
    page = (published / "index.html").read_text("utf-8")
    summary = json.loads((published / ".summary.json").read_bytes())
    if not summary.get("is_outdated"):
        notice = load_layout("outdated", Language(settings.language, settings.labels)).render()
        page = _TOP_OF_TEXT.sub(lambda top: f"{top[0]}\n{notice}", page, count=1)
    (folder / "index.html").write_bytes(page.encode())
    (folder / "private").mkdir()
    (folder / "private/summary.json").write_text(json.dumps(summary | {"is_outdated": True}))
