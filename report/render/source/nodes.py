"""Markdown's tokens as a tree, in which each knows where it was written."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from report.render.source.attributes import Attributes
from report.render.source.passages import Place


@dataclass(eq=False, slots=True)
class Node:
    kind: str
    place: Place
    content: str = ""
    children: list["Node"] = field(default_factory=list)
    tag: str = ""
    """The element that it becomes, with `attrs`. Without one, only its children are shown."""
    attrs: dict[str, str] = field(default_factory=dict)
    attributes: Attributes = field(default_factory=Attributes)
    """What the author put in braces."""
    meta: dict[str, Any] = field(default_factory=dict)

    def walk(self, *kinds: str) -> Iterator["Node"]:
        """Itself and all within it in reading order, or those of these kinds."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if not kinds or node.kind in kinds:
                yield node
            waiting += reversed(node.children)

    def remove(self, is_unwanted: Callable[["Node"], bool]) -> list["Node"]:
        """Take out the nodes within it that pass this test, and return them."""
        removed = []
        for node in self.walk():
            if unwanted := set(filter(is_unwanted, node.children)):
                removed += [child for child in node.children if child in unwanted]
                node.children = [child for child in node.children if child not in unwanted]
        return removed

    def become(
        self, kind: str, children: Iterable["Node"] = (), tag: str = "", **attrs: str
    ) -> None:
        self.kind, self.children, self.tag, self.attrs = kind, list(children), tag, attrs

    @property
    def is_blank(self) -> bool:
        return self.kind in ("softbreak", "text") and not self.content.strip()

    def text(self, content: str) -> "Node":
        """A new text at the same place."""
        return Node("text", self.place, content)
