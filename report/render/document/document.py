"""A document: its passages parsed, its parts numbered, and its references resolved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from report.project.settings import Settings
from report.render.document import captions, divisions, equations, outline
from report.render.document.citations import sort_out_citations
from report.render.document.labels import Labels, name_from_within, resolve_references
from report.render.document.links import Links
from report.render.document.notes import gather_notes
from report.render.document.questions import number_questions
from report.render.document.writing import Writer
from report.render.exhibits.contents import Exhibit
from report.render.exhibits.frames import Frames
from report.render.language.language import Language
from report.render.site.layout import load_layout
from report.render.source.attributes import Attributes
from report.render.source.markdown import Parser
from report.render.source.nodes import Node
from report.render.source.passages import Passage, Place, Ready
from report.render.source.phrase import Phrase


@dataclass(frozen=True)
class Context:
    """What a document needs to know besides its text."""

    settings: Settings = field(default_factory=Settings)
    language: Language = field(default_factory=Language)
    links: Links = field(default_factory=Links)
    exhibits: Sequence[Exhibit] = ()
    hides_solutions: bool = False
    title: Passage | None = None
    """Without one, the first heading may be the title."""
    uncited: Passage | None = None
    """The keys of works to list although the text does not cite them."""
    numbers_sections: bool = True
    has_lead: bool = True


class Document:
    def __init__(self, parts: Iterable[Passage | Ready], context: Context) -> None:
        language, parser = context.language, Parser()
        labels = Labels(language)
        writer = Writer(load_layout("parts", language).module, Frames(language), language.tag)

        body = _joined(parts, parser)
        divisions.leave_out_hidden(body, context.hides_solutions)
        title = _title(body, context, parser)
        whole = Node("group", body.place, children=[title, body])
        captions.attach_captions(whole, context.exhibits, parser)
        divisions.open_divisions(whole, parser)
        notes = gather_notes(whole, is_whole=not context.hides_solutions)
        whole.children.append(notes)
        _cite(whole, body, context, parser)

        equations.read_formulas(whole, equations.read_macros(context.settings.macros), labels)
        captions.number_exhibits(whole, labels)
        divisions.number_divisions(whole, labels, language)
        number_questions(whole, labels, language)
        outline.number_headings(whole, labels, language, writer.spoken, context.numbers_sections)
        name_from_within(whole, labels)

        resolve_references(whole, labels)
        equations.draw_formulas(whole, labels, language.tag)
        context.links.resolve(whole, labels)

        self.title = writer.phrase(title)
        self.headline = writer.phrase(next(body.walk("paragraph"), None))
        self.headings = [writer.heading(node) for node in body.walk("heading")]
        self.shown: list[Exhibit] = [node.meta["exhibit"] for node in whole.walk("exhibit")]
        self.anchors = sorted(labels.anchors)
        self._writer, self._blocks = writer, [*body.children, notes]
        self._opens_with_lead = context.has_lead and self._blocks[0].kind == "paragraph"

    @property
    def lead(self) -> Phrase:
        """The opening paragraph, which gives the finding."""
        return self.headline if self._opens_with_lead else Phrase.of("")

    def body(self, on_paper: bool) -> Markup:
        """All that follows the lead."""
        return replace(self._writer, on_paper=on_paper).html(self._blocks[self._opens_with_lead :])

    def sections(self) -> list[tuple[str, str, str]]:
        """The title, anchor and plain text of each, after those of what precedes the first."""
        sections: list[tuple[str, str, list[Node]]] = [("", "", [])]
        for block in self._blocks:
            if block.kind == "heading":
                sections.append((self._writer.readable(block), block.meta["label"].anchor, []))
            else:
                sections[-1][2].append(block)
        return [(title, at, self._writer.readable(*blocks)) for title, at, blocks in sections]


def _joined(parts: Iterable[Passage | Ready], parser: Parser) -> Node:
    body = Node("group", Place("", 0))
    for part in parts:
        if isinstance(part, Passage):
            body.children += parser.blocks(part).children
        else:
            body.children.append(_ready(part, body.place, parser))
    return body


def _ready(part: Ready, place: Place, parser: Parser) -> Node:
    shown = Node("ready", place, part.text, meta={"screen": part.screen, "paper": part.paper})
    if not part.caption:
        return shown
    place = part.caption.places[0]
    children = [shown, parser.phrase(part.caption.text, place)]
    return Node("captioned", place, children=children, attributes=Attributes(part.name))


def _title(body: Node, context: Context, parser: Parser) -> Node:
    """A first heading that only repeats a given title is no section."""
    if not context.title:
        return outline.take_title(body, lambda _: True) or Node("group", body.place)
    title = parser.phrase(context.title.text, context.title.places[0])
    outline.take_title(body, lambda heading: _words(heading) == _words(title))
    return title


def _cite(whole: Node, body: Node, context: Context, parser: Parser) -> None:
    has_citations = context.uncited or any(whole.walk("citation"))
    if not (has_citations and context.settings.bibliography):
        sort_out_citations(whole, parser, None)
        return
    from report.render.document.references import cite_works, place_list

    if entries := cite_works(whole, parser, context.settings, context.uncited):
        place_list(body, entries, context.language)


def _words(node: Node) -> str:
    return "".join(part.content for part in node.walk())
