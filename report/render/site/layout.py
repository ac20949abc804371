"""The HTML layouts in templates/layout."""

from pathlib import Path
from typing import Any

from report.render.language.numbers import counted, show
from report.render.source.markdown import spoken
from report.render.source.templates import Environment, template_errors

LAYOUT = Environment()
LAYOUT.filters |= {"show": show, "counted": counted, "spoken": spoken}


def write_page(file: Path, layout: str, **context: Any) -> None:
    with template_errors():
        page = LAYOUT.get_template(f"layout/{layout}.html").render(context)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(page.encode(errors="replace"))
