"""Documents made in the test's own process, and what a reader sees of them."""

import html
import re
from pathlib import Path
from textwrap import dedent

from report.project.settings import Settings
from report.render.document.document import Context, Document
from report.render.language.language import Language
from report.render.source.dialect import Prose
from report.render.source.passages import Passage
from report.render.source.templates import template_errors


def page(template, *, handout=False, values={}, **settings):  # noqa: B006
    """The HTML of a template, which is saved in the current folder as templates/t.md."""
    Path("templates").mkdir(exist_ok=True)
    Path("templates/t.md").write_text(dedent(template).lstrip("\n"), "utf-8")
    language = Language(settings.get("language", "en"))
    with template_errors():
        passage = Prose(language, {"handout": handout, **values}).passage("t.md")
        context = Context(Settings(**settings), language, hides_solutions=handout, has_lead=False)
        return str(Document([passage], context).body(on_paper=True))


def notebook_page(*cells):
    passages = [Passage.cell(cell, f"n.ipynb, cell {at}") for at, cell in enumerate(cells, 1)]
    return str(Document(passages, Context(numbers_sections=False, has_lead=False)).body(True))


def seen(markup):
    """Plain text, with each formula in ⟦ ⟧."""
    markup = re.sub(r'<img class="maths"[^>]*? data-text="([^"]*)"[^>]*>', r"⟦\1⟧", markup)
    markup = re.sub(r"</t[dh]>|</div>", " ", markup.replace("⟧⟦", " "))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())
