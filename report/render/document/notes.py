"""Footnotes: each numbered once, in the order of first use, and gathered at the end."""

from report.errors import nearest
from report.render.source.nodes import Node


def gather_notes(root: Node, is_whole: bool) -> Node:
    """The list of notes. If the text `is_whole`, nothing can excuse a note that it never uses."""
    definitions: dict[str, Node] = {}
    for node in root.remove(lambda node: node.kind == "footnote_reference"):
        for definition in [node, *node.remove(lambda inner: inner.kind == "footnote_reference")]:
            name = definition.meta.pop("label")
            if definitions.setdefault(name, definition) is not definition:
                definition.place.object_to(f"The note [^{name}] is written twice.")

    notes = Node("notes", root.place)
    numbers: dict[Node, int] = {}
    texts = [root]
    for text in texts:  # grows, since a note may have notes
        for node in text.walk("note", "note_use"):
            note = _note_of(node, definitions)
            if not note:
                continue
            is_first = note not in numbers
            if is_first:
                numbers[note] = len(numbers) + 1
                note.kind, note.meta["number"] = "footnote", numbers[note]
                notes.children.append(note)
                texts.append(note)
            node.become("note_mark")
            node.meta = {"number": numbers[note], "is_first": is_first}
    for name, definition in definitions.items():
        if is_whole and definition not in numbers:
            definition.place.warn(f"The note [^{name}] is left out, because nothing refers to it.")
    return notes


def _note_of(node: Node, definitions: dict[str, Node]) -> Node | None:
    if node.kind == "note":
        return Node(
            "note", node.place, children=[Node("paragraph", node.place, "", node.children, "p")]
        )
    name = node.meta["name"]
    if name not in definitions:
        node.place.object_to(f"There is no note [^{name}]. {nearest(name, definitions)}")
        node.become("text")
    return definitions.get(name)
