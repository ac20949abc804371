"""The works that a document cites: each citation set, and the list of references placed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from report.errors import nearest
from report.project.settings import Settings
from report.render.bibliography.library import Library
from report.render.bibliography.style import Style
from report.render.document.citations import sort_out_citations
from report.render.document.outline import lists_sources
from report.render.language.language import Language
from report.render.source import marks
from report.render.source.attributes import Attributes
from report.render.source.inlines.citations import Cite
from report.render.source.markdown import Parser
from report.render.source.nodes import Node
from report.render.source.passages import Passage, Place
from report.render.source.raw import read_html

_ADDRESS = re.compile(r"(https?://\S*[^\s.,;])")


def cite_works(
    whole: Node, parser: Parser, settings: Settings, uncited: Passage | None
) -> list[Node]:
    """Returns the entries of the list, which also has the works that `uncited` names."""
    first = uncited.places[0] if uncited else next(whole.walk("citation")).place
    library = Library(settings.bibliography, first)
    citations = sort_out_citations(whole, parser, library)
    wanted = [(cite.key, node.place) for node in citations for cite in node.meta["cites"]]
    if uncited:
        named = re.findall(r"@([^\s,;]+)", uncited.text)
        wanted += [(key, uncited.places[0]) for key in (library.keys if "*" in named else named)]
    for key, place in wanted:
        if key not in library:
            raise place.error(
                f'The bibliography has no key "{key}". {nearest(key, library.keys)} '
                "Write \\@ for a plain @."
            )
    if not wanted:
        return []
    keys = dict.fromkeys(key.lower() for key, _ in wanted)
    style = Style(settings.citation_style, settings.language, [*map(library.record, keys)])
    for node in citations:
        node.become("group", _citation(node, style, parser))
    return [_entry(anchor, text, first) for anchor, text in style.references()]


def place_list(body: Node, entries: list[Node], language: Language) -> None:
    """In the division #refs, or the author's section for it, or else a new section at the end."""
    listed = Node("element", entries[0].place, "", entries, "div", {"class": "references"})
    for node in body.walk("element"):
        if node.attributes.id == "refs":
            node.children.append(listed)
            return
    blocks = body.children
    starts = [at for at, node in enumerate(blocks) if node.kind == "heading"]
    for start, end in reversed([*zip(starts, [*starts[1:], len(blocks)], strict=False)]):
        if lists_sources("".join(text.content for text in blocks[start].walk("text")), language):
            blocks.insert(end, listed)
            return
    title = [listed.text(language.label("References"))]
    level = min((blocks[at].tag for at in starts), default="h2")
    unnumbered = Attributes(classes=("unnumbered",))
    blocks += [Node("heading", listed.place, "", title, level, attributes=unnumbered), listed]


def _citation(node: Node, style: Style, parser: Parser) -> Iterator[Node]:
    cites: list[Cite] = node.meta["cites"]
    if not node.meta["is_narrative"]:
        yield from _set(cites, style, parser, node.place)
        return
    for at, cite in enumerate(cites):
        subject = f"{style.authors(cite.key)} " if cite.names_author else ""
        yield node.text(f"; {subject}" if at else subject)
        yield from _set([replace(cite, names_author=False)], style, parser, node.place)


def _set(cites: list[Cite], style: Style, parser: Parser, place: Place) -> Iterator[Node]:
    """The author's words around each work pass through the style as marks."""
    html = style.cite(cites, lambda words: str(marks.mark("words", words)))
    for node in read_html(html, lambda _: place):
        if found := node.kind == "marked" and marks.MARK.fullmatch(node.content):
            yield parser.phrase(marks.read(found)[1], place)
        else:
            yield node


def _entry(anchor: str, html: str, place: Place) -> Node:
    parts = []
    for node in read_html(html, lambda _: place):
        if node.kind != "text":
            parts.append(node)
            continue
        for text in _ADDRESS.split(node.content):
            link = Node("link", place, "", [node.text(text)], "a", {"href": text})
            parts.append(link if _ADDRESS.fullmatch(text) else node.text(text))
    return Node("element", place, "", parts, "p", {"id": anchor})
