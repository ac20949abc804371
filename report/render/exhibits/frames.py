"""Exhibits as HTML, through the macros of layout/exhibits.html."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from report.render.document.labels import Label
from report.render.exhibits.catalogue import Stored
from report.render.exhibits.contents import Exhibit, Figure, Listing, Panel, Table, words_of
from report.render.exhibits.jobs import drawing_of
from report.render.exhibits.tables import Column, Grid, split
from report.render.language.language import Language
from report.render.site.layout import load_layout
from report.render.source.phrase import Phrase
from report.results import Json

Phrases = Callable[[str], Phrase]


class Frames:
    def __init__(self, language: Language) -> None:
        self._macros: Any = load_layout("exhibits", language).module

    def exhibit(
        self, exhibit: Exhibit, label: Label | None, phrase: Phrases, on_paper: bool
    ) -> Markup:
        caption = phrase(exhibit.caption)
        match exhibit.content:
            case Listing(code):
                return Markup(self._macros.listing(label, caption, code))
            case Figure(panels, width):
                name = caption.spoken or (label.text if label else "")
                shown = [
                    self._panel(panel, phrase, name, bool(caption), on_paper) for panel in panels
                ]
                return Markup(self._macros.figure(label, caption, shown, width, on_paper))
            case Table() as table:
                blocks = _blocks(table.layout, on_paper) or _grids(
                    _columns(table, phrase), on_paper
                )
                return Markup(self._macros.table(label, caption, blocks, table, on_paper))

    def table(
        self, columns: list[Column], label: Label | None, caption: Phrase | None, on_paper: bool
    ) -> Markup:
        """One that is typed in Markdown."""
        blocks = _grids(columns, on_paper)
        return Markup(self._macros.table(label, caption or Phrase.of(""), blocks, None, on_paper))

    def picture(self, image: Markup, label: Label | None, caption: Phrase) -> Markup:
        return Markup(self._macros.picture(label, caption, image))

    def display(self, entry: Json, folder: Path, on_paper: bool) -> Markup:
        """A notebook's output, which has no number or caption."""
        stored = Stored(folder, entry)
        if "kind" not in entry:
            blocks = _blocks(stored.layout(), on_paper)
            return Markup(self._macros.table(None, Phrase.of(""), blocks, None, on_paper))
        return self._shown(stored, entry.get("description", ""), on_paper)

    def words(self, entry: Json, folder: Path) -> str:
        """What a search finds in a notebook's output."""
        if entry.get("has_layout"):
            return words_of(Stored(folder, entry).layout())
        return str(entry.get("text") or entry.get("description", ""))

    def _panel(
        self, panel: Panel, phrase: Phrases, name: str, has_caption: bool, on_paper: bool
    ) -> Json:
        entry = panel.stored.entry
        caption = phrase(panel.caption) if panel.caption else Phrase.of("")
        description = caption.spoken or (not has_caption and entry.get("description")) or name
        is_formula = entry["kind"] == "formula"
        shown = (
            phrase(entry["tex"]) if is_formula else self._shown(panel.stored, description, on_paper)
        )
        return {"shown": shown, "caption": caption, "file": panel.stored.file}

    def _shown(self, stored: Stored, description: str, on_paper: bool) -> Markup:
        macros, entry = self._macros, stored.entry
        match entry["kind"]:
            case "chart" if on_paper:
                html = macros.drawing(drawing_of(stored.file), description)
            case "chart":
                # No text in the chart can then end the script that holds it.
                spec = Markup(stored.source.read_text("utf-8").replace("<", "\\u003c"))
                html = macros.chart(entry["library"], spec, description)
            case "html":
                html = macros.blocks(_blocks(stored.layout(), on_paper), on_paper)
            case "frame" if not on_paper:
                html = macros.frame(stored.file, description)
            case "frame" | "remote":
                html = macros.stand_in(entry["text"], entry["kind"] == "remote")
            case _:
                html = macros.image(stored.file, entry, description)
        return Markup(html)


def _columns(table: Table, phrase: Phrases) -> list[Column]:
    entry = table.stored.entry
    under_axis = entry["columns"][entry["index"] :] if "axis" in entry else []
    return [
        Column(
            phrase(head).html,
            list(map(escape, table.cells[name])),
            "right" if name in table.numeric else "left",
            spanners=(escape(entry["axis"]),) if name in under_axis else (),
        )
        for name, head in table.heads.items()
    ]


def _grids(columns: list[Column], on_paper: bool) -> list[Grid]:
    groups = split(columns) if on_paper else [columns]
    return [Grid(group, is_continuation=at > 0) for at, group in enumerate(groups)]


def _blocks(layout: list[Json], on_paper: bool) -> list[Any]:
    """The layout's HTML was made safe when it was saved."""
    blocks: list[Any] = []
    for block in layout:
        if "columns" in block:
            blocks += _grids([*map(_laid_out, block["columns"])], on_paper)
        else:
            blocks.append({"role": block["role"], "html": Markup(block["html"])})
    return blocks


def _laid_out(column: Json) -> Column:
    *spanners, head = map(Markup, column["heads"] or [""])
    align = "right" if column["is_numeric"] else "left"
    return Column(head, [*map(Markup, column["cells"])], align, tuple(spanners), column["styles"])
