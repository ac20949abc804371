"""The HTML layouts in templates/layout. Each of them sees the document's `language`."""

from pathlib import Path
from typing import Any

import jinja2
from markupsafe import escape

from report.render.language.language import Language
from report.render.source.templates import Environment, template_errors

LAYOUT = Environment()
LAYOUT.filters["spoken"] = lambda text: getattr(text, "spoken", None) or escape(text).striptags()


def load_layout(name: str, language: Language) -> jinja2.Template:
    return LAYOUT.get_template(f"layout/{name}.html", globals={"language": language})


def write_page(file: Path, layout: str, language: Language, **context: Any) -> None:
    with template_errors():
        page = load_layout(layout, language).render(context)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(page.encode(errors="replace"))
