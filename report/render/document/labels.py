"""The numbers of a document's parts, and the names by which its text refers to them."""

from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote

from report.errors import nearest
from report.render.language.language import Language
from report.render.source.blocks import THEOREMS
from report.render.source.nodes import Node
from report.render.source.passages import Place

PREFIXES = {"fig": "figure", "tbl": "table", "tab": "table", "lst": "listing", "eq": "equation"}
PREFIXES |= {"sec": "section", "que": "question"} | THEOREMS
"""How Quarto, bookdown and LaTeX's users begin a name: fig-loss, or fig:loss."""


@dataclass(frozen=True)
class Label:
    text: str
    anchor: str
    number: str = ""


class Labels:
    def __init__(self, language: Language) -> None:
        self.anchors: set[str] = set()
        self._language = language
        self._counts = Counter[str]()
        self._given: dict[str, Label] = {}
        self._implied: dict[str, Label] = {}

    def next(self, kind: str, key: str = "", number: str = "") -> Label:
        """Count one more of this kind, unless it brings its own number."""
        if not number:
            self._counts[kind] += 1
            number = str(self._counts[kind])
        anchor = self.anchor(f"{kind}:{quote(key or number, safe='').replace('%', '')}", number)
        label = Label(self.wording(kind, number), anchor, number)
        if key:
            self.imply(f"{kind}:{key}", label)
        return label

    def wording(self, kind: str, number: str) -> str:
        return f"{self._language.label(kind.title())}\xa0{number}"

    def anchor(self, wanted: str, suffix: str, separator: str = ":") -> str:
        """This anchor, or a longer one if it is taken."""
        while wanted in self.anchors:
            wanted += separator + suffix
        self.anchors.add(wanted)
        return wanted

    def give(self, name: str, label: Label, place: Place) -> None:
        """A name that the author chose, and that nothing else may have."""
        if self._given.setdefault(name, label) != label:
            place.object_to(f'The name "{name}" is already that of {self._given[name].text}.')

    def imply(self, name: str, label: Label) -> None:
        """A name that comes from a result or a heading's words. The first to have it keeps it."""
        self._implied.setdefault(name, label)

    def find(self, name: str) -> Label | None:
        prefix, key = split_prefix(name)
        qualified = f"{PREFIXES[prefix]}:{key}" if prefix else name
        opening_a_sentence = name[:1].lower() + name[1:] if prefix else name
        given = self._given.get(name) or self._given.get(opening_a_sentence)
        return given or self._implied.get(name) or self._implied.get(qualified)

    def require(self, name: str, place: Place) -> Label | None:
        label = self.find(name)
        if not label:
            known = [*self._given, *(implied for implied in self._implied if ":" not in implied)]
            place.object_to(
                f'The reference "{name}" leads nowhere, because nothing of that name is shown. '
                + nearest(name, known)
            )
        return label


def split_prefix(name: str) -> tuple[str, str]:
    """The prefix and the rest, or no prefix and the whole name."""
    for prefix in PREFIXES:
        if name.lower().startswith((f"{prefix}-", f"{prefix}:")):
            return prefix, name[len(prefix) + 1 :]
    return "", name


def name_from_within(root: Node, labels: Labels) -> None:
    """As in LaTeX, a \\label names the numbered part that holds it, or else the section."""

    def visit(node: Node, current: Label | None) -> None:
        for child in node.children:
            if child.kind == "heading":
                current = child.meta["label"]
            if child.kind != "label":
                visit(child, child.meta.get("label", current))
                continue
            if current:
                labels.give(child.meta["name"], current, child.place)
            child.become("group")

    visit(root, None)


def resolve_references(root: Node, labels: Labels) -> None:
    for node in root.walk("reference"):
        name = node.meta["name"]
        if label := labels.require(name, node.place):
            forms = {"number": label.number, "bracketed": label.number and f"({label.number})"}
            text = forms.get(node.meta["form"]) or label.text
            node.become("link", [node.text(text)], "a", href=f"#{quote(label.anchor, safe=':')}")
        else:
            node.become("text")
