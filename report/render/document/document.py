"""A report's body: its exhibits numbered and set in place, and its references resolved."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

from markupsafe import Markup, escape

from report.errors import InputError, nearest
from report.render.exhibits import tables
from report.render.exhibits.exhibits import Exhibit, Exhibits
from report.render.source import markdown
from report.render.source.templates import mistake

_MARK = re.compile(r"<!--(exhibit|table|heading) (\d+)-->")
_EQUATION = re.compile(r'<labpress-equation name="([^"]*)">')
_REFERENCE = re.compile(r'<labpress-ref to="([^"]*)">\u2060')


@dataclass(frozen=True)
class Label:
    text: str
    anchor: str


class Document:
    """`parts` and `frames` are the macros of layout/parts.html and layout/exhibits.html."""

    def __init__(self, source: str, exhibits: Exhibits, parts: Any, frames: Any) -> None:
        self._exhibits, self._parts, self._frames = exhibits, parts, frames
        self._counts = Counter[str]()
        self._labels: dict[str, Label] = {}
        self._parsed = markdown.parse(source)
        self._html = _EQUATION.sub(self._number_equation, self._parsed.html)
        self.title, self.headings = self._parsed.title, self._parsed.headings
        placed = [int(at) for kind, at in _MARK.findall(self._html) if kind == "exhibit"]
        self.shown = [exhibits.entered[at] for at in placed]
        self._numbers = {
            at: self._number(exhibit.kind, exhibit.key)
            for at, exhibit in zip(placed, self.shown, strict=True)
        }
        for heading in self.headings:
            text = f"Section\xa0{heading.number}" if heading.number else heading.html.striptags()
            self._labels.setdefault(heading.anchor, Label(text, heading.anchor))

    def body(self, on_paper: bool) -> str:
        body = _MARK.sub(lambda mark: str(self._part(mark[1], int(mark[2]), on_paper)), self._html)
        return _REFERENCE.sub(self._reference, body)

    def _number(self, kind: str, key: str) -> Label:
        self._counts[kind] += 1
        number = self._counts[kind]
        label = Label(
            f"{kind.title()}\xa0{number}", f"{kind}:{quote(key, safe='').replace('%', '')}"
        )
        if any(label.anchor == other.anchor for other in self._labels.values()):
            return Label(label.text, f"{label.anchor}:{number}")
        self._labels.setdefault(key, label)
        self._labels[f"{kind}:{key}"] = label
        return label

    def _number_equation(self, mark: re.Match[str]) -> str:
        name = html.unescape(mark[1])
        if name in self._labels:
            raise mistake(f"({name})", f'Two equations are named "{name}".')
        anchor = self._number("equation", name).anchor
        return str(self._parts.equation_number(anchor, self._counts["equation"]))

    def _part(self, kind: str, at: int, on_paper: bool) -> Any:
        def groups(columns: list[tables.Column]) -> list[list[tables.Column]]:
            return tables.split(columns) if on_paper else [columns]

        if kind == "heading":
            return self._parts.heading(self.headings[at], on_paper)
        if kind == "table":
            return self._frames.table(None, "", groups(self._parsed.tables[at]), None, on_paper)
        exhibit, label = self._exhibits.entered[at], self._numbers[at]
        caption = markdown.inline(exhibit.caption)
        if exhibit.kind == "table":
            columns = groups(_columns(exhibit))
            return self._frames.table(label, caption, columns, exhibit.details, on_paper)
        return getattr(self._frames, exhibit.kind)(label, caption, exhibit.details)

    def _reference(self, mark: re.Match[str]) -> str:
        name = unquote(mark[1])
        if name not in self._labels:
            known = [key for key in self._labels if ":" not in key]
            raise InputError(
                f'{self._exhibits.cited[name]}: ref("{name}") leads nowhere, because nothing of '
                f"that name is shown. {nearest(name, known)}"
            )
        label = self._labels[name]
        return f'<a href="#{escape(label.anchor)}">{escape(label.text)}</a>'


def _columns(table: Exhibit) -> list[tables.Column]:
    return [
        tables.Column(
            markdown.inline(head),
            list(map(escape, table.details["cells"][name])),
            "right" if name in table.details["numeric"] else "left",
        )
        for name, head in table.details["heads"].items()
    ]


def split_lead(body: str) -> tuple[Markup, Markup]:
    """The opening paragraph, which gives the finding, and the rest."""
    lead = re.match(r"\s*<p>(.*?)</p>", body, re.DOTALL)
    return (Markup(lead[1]), Markup(body[lead.end() :])) if lead else (Markup(), Markup(body))
