"""Exhibits as HTML, through the macros of layout/exhibits.html."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup, escape

from report.render.document.labels import Label
from report.render.exhibits import tables
from report.render.exhibits.exhibits import Exhibit
from report.render.language.language import Language
from report.render.site.layout import load_layout
from report.render.source.phrase import Phrase


class Frames:
    def __init__(self, language: Language) -> None:
        self._macros: Any = load_layout("exhibits", language).module

    def exhibit(
        self, exhibit: Exhibit, label: Label | None, phrase: Callable[[str], Phrase], on_paper: bool
    ) -> Markup:
        caption, details = phrase(exhibit.caption), exhibit.details
        if exhibit.kind != "table":
            return Markup(getattr(self._macros, exhibit.kind)(label, caption, details))
        columns = [
            tables.Column(
                phrase(head).html,
                list(map(escape, details["cells"][name])),
                "right" if name in details["numeric"] else "left",
            )
            for name, head in details["heads"].items()
        ]
        groups = tables.split(columns) if on_paper else [columns]
        return Markup(self._macros.table(label, caption, groups, details, on_paper))

    def table(
        self,
        columns: list[tables.Column],
        label: Label | None,
        caption: Phrase | None,
        on_paper: bool,
    ) -> Markup:
        groups = tables.split(columns) if on_paper else [columns]
        return Markup(self._macros.table(label, caption or "", groups, None, on_paper))

    def picture(self, image: Markup, label: Label | None, caption: Phrase) -> Markup:
        figure = Markup('<figure id="{}">{}{}</figure>\n')
        anchor = label.anchor if label else ""
        return figure.format(anchor, image, self._macros.captioned("figcaption", label, caption))
