"""A document's title and headings: their levels, numbers and anchors."""

import re
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from report.render.document.labels import Label, Labels
from report.render.language.language import Language
from report.render.source.nodes import Node
from report.render.source.phrase import Phrase

NUMBERED_DEPTH = 2
"""Sections and subsections have numbers. So has the next level, once a heading of it is named."""
SECTION_LEVEL, LOWEST_LEVEL = 2, 6

_NUMBERS_ITSELF = re.compile(r"(?i)(task|question|problem|exercise|part) +(\d|\w\b)|\d+[.)]? ")
_LISTS_SOURCES = ("references", "bibliography", "works cited", "literature")


@dataclass(frozen=True)
class Heading:
    level: int
    number: str
    title: Phrase
    anchor: str
    points: str = ""


def take_title(root: Node, is_title: Callable[[Node], bool]) -> Node | None:
    """Take out the first heading, if it is the only one of the top level."""
    headings = list(root.walk("heading"))
    if not headings or headings[0].tag != "h1" or not is_title(headings[0]):
        return None
    if any(heading.tag == "h1" for heading in headings[1:]):
        return None
    root.remove(lambda node: node is headings[0])
    headings[0].become("group", headings[0].children)
    return headings[0]


def lists_sources(title: str, language: Language) -> bool:
    return title.strip().casefold() in (*_LISTS_SOURCES, language.label("References").casefold())


def slug(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower())) or "section"


def number_headings(
    root: Node, labels: Labels, language: Language, spoken: Callable[[Node], str], is_wanted: bool
) -> None:
    """Levels start at a section's and skip none. Numbers are left out if the author typed some."""
    titles = {node: spoken(node) for node in root.walk("heading")}
    is_numbered = is_wanted and not any(map(_NUMBERS_ITSELF.match, titles.values()))
    labels.anchors.update(node.attributes.id for node in titles if node.attributes.id)
    depths = _depths(titles)
    is_third_named = any(
        depth == NUMBERED_DEPTH + 1 and _is_named(h) for h, depth in depths.items()
    )
    counter, position = _Counter(NUMBERED_DEPTH + is_third_named), 0
    for node in root.walk("heading", "appendix"):
        if node.kind == "appendix":
            counter.are_all_appendices = True
            continue
        depth, title, classes = depths[node], titles[node], node.attributes.classes
        is_exempt = "unnumbered" in classes or (depth == 1 and _is_back_matter(title, language))
        if depth == 1:
            counter.open_section("appendix" in classes, is_numbered, is_exempt)
        number = counter.number(depth, is_exempt)
        kind = "appendix" if counter.is_appendix and depth == 1 else "section"
        anchor = node.attributes.id or labels.anchor(slug(title), str(position), "-")
        label = Label(labels.wording(kind, number) if number else title, anchor, number)
        if node.attributes.id:
            labels.give(anchor, label, node.place)
        for name in (anchor, f"section:{anchor}", slug(title)):
            labels.imply(name, label)
        node.meta |= {"label": label, "level": min(depth - 1 + SECTION_LEVEL, LOWEST_LEVEL)}
        position += 1


def _depths(headings: Iterable[Node]) -> dict[Node, int]:
    depths, above = {}, list[str]()
    for node in headings:
        above = [*(outer for outer in above if outer < node.tag), node.tag]
        depths[node] = len(above)
    return depths


def _is_named(heading: Node) -> bool:
    return bool(heading.attributes.id) or any(heading.walk("label"))


def _is_back_matter(title: str, language: Language) -> bool:
    """A list of sources, or an appendix that says so itself."""
    first_word = slug(title).partition("-")[0]
    is_appendix = first_word in ("appendix", language.label("Appendix").lower())
    return is_appendix or lists_sources(title, language)


@dataclass
class _Counter:
    deepest: int
    are_all_appendices: bool = False
    is_appendix: bool = False
    is_counting: bool = False
    sections: int = 0
    appendices: int = 0
    subsections: list[int] = field(default_factory=list)

    def open_section(self, is_appendix: bool, is_numbered: bool, is_exempt: bool) -> None:
        self.is_appendix = is_appendix or self.are_all_appendices
        self.is_counting = (is_numbered or self.is_appendix) and not is_exempt

    def number(self, depth: int, is_exempt: bool) -> str:
        if not self.is_counting or is_exempt or depth > self.deepest:
            return ""
        if depth == 1:
            self.appendices += self.is_appendix
            self.sections += not self.is_appendix
            self.subsections = []
        else:
            *outer, own = [*self.subsections, *[0] * depth][: depth - 1]
            self.subsections = [*outer, own + 1]
        section = letter(self.appendices).upper() if self.is_appendix else str(self.sections)
        return ".".join([section, *map(str, self.subsections)])


def letter(count: int) -> str:
    """a to z, then aa, bb and so on."""
    rounds, at = divmod(count - 1, len(string.ascii_lowercase))
    return string.ascii_lowercase[at] * (rounds + 1)
