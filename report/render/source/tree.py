"""From the parser's tokens to a tree of nodes."""

import re
from collections.abc import Sequence

from markdown_it.common.normalize_url import normalizeLink
from markdown_it.token import Token

from report.render.source import blocks, lines, marks, raw, scanning
from report.render.source.attributes import Attributes, read_attributes
from report.render.source.literal import as_text, plain
from report.render.source.nodes import Node
from report.render.source.passages import Passage

DEEPEST = 60
"""Levels of lists, quotes and emphasis within each other. A list takes two."""

_EXECUTABLE = re.compile(r"\{[a-zA-Z]\w*(?:[ ,].*)?\}")
_ANY_REMEDY = "Write it in Markdown, as a formula between dollars, or as code between backticks."


def as_tree(tokens: Sequence[Token], passage: Passage) -> Node:
    root = Node("group", passage.places[0], children=_nodes(tokens, passage, 0))
    for node in root.walk("marked"):
        _read_mark(node)
    root.remove(lambda node: node.kind == "comment")
    raw.pair_tags(root)
    for node in root.walk():
        node.children = _divided(node.children)
    _check_depth(root)
    return root


def _nodes(tokens: Sequence[Token], passage: Passage, line: int) -> list[Node]:
    top: list[Node] = []
    levels = [top]
    for token in tokens:
        line = token.map[0] if token.map else line
        if token.nesting < 0:
            levels.pop()
            continue
        node = _node(token, passage, line)
        levels[-1].append(node)
        if token.nesting > 0:
            levels.append(node.children)
        if not token.block:  # only blocks know their lines
            line += token.content.count("\n") + (token.type == "softbreak" or token.tag == "br")
    return top


def _node(token: Token, passage: Passage, line: int) -> Node:
    node = Node(token.type.removesuffix("_open"), passage.place_of(line), meta=dict(token.meta))
    node.attributes = node.meta.pop("attributes", node.attributes)
    node.attrs = {key: plain(str(value)) for key, value in token.attrs.items()}
    node.tag = "" if token.hidden else token.tag
    node.children = _nodes(token.children or [], passage, line)
    match node.kind:
        case "html_block" | "html_inline":
            node.children = raw.read_html(token.content, lambda at: passage.place_of(line + at))
        case "code_inline" | "code_block" | "fence":
            node.content = as_text(marks.as_written(token.content, with_comments=True))
            if node.kind != "code_inline":
                _read_fence(node, plain(token.info).strip(), passage, line)
        case "marked":
            node.content, node.meta["is_block"] = token.content, token.block
        case "division_start":
            node.attributes = blocks.division_attributes(node.meta["kind"], node.meta["rest"])
            node.content = plain(token.content)
        case "environment_start":
            title = {"title": node.meta["title"]} if node.meta["title"] else {}
            node.attributes = Attributes(node.meta["name"] or "", (node.meta["kind"],), title)
            node.kind, node.content = "division_start", plain(token.content)
        case "span":
            node.attrs = node.attributes.for_html
        case "dl":
            node.attrs = {"class": "definitions"}
        case "href":
            node.become(
                "link", node.children, "a", href=normalizeLink(node.attributes.text("href"))
            )
        case "inline":
            lines.keep_apart(node)
        case "url":
            address = token.content if ":" in token.content else f"https://{token.content}"
            node.become("link", [node.text(token.content)], "a", href=normalizeLink(address))
        case "foreign_table":
            node.place.object_to("labpress cannot set this kind of table. Write | between cells.")
            node.become("paragraph", [node.text(token.content)], "p")
        case "foreign":
            what, remedy = plain(node.meta["what"]), node.meta.get("remedy") or _ANY_REMEDY
            node.place.object_to(f"labpress cannot set {what} in text. {remedy}")
            node.kind, node.content = "text", plain(token.content)
        case _:
            node.content = plain(token.content)
    return node


def _read_fence(node: Node, info: str, passage: Passage, line: int) -> None:
    node.kind, node.tag = "fence", ""
    is_raw_formula = info in ("{=tex}", "{=latex}") and scanning.is_environment(node.content)
    if info == "math" or is_raw_formula:
        node.kind, node.meta["is_block"] = "marked", True
        node.content = marks.mark("display", f"$${node.content}$$")
    elif info == "{=html}":
        node.kind = "html_block"
        node.children = raw.read_html(node.content, lambda at: passage.place_of(line + 1 + at))
    elif info.startswith("{="):
        node.place.object_to(f"labpress cannot set a block marked {info}. Write it in Markdown.")
    elif _EXECUTABLE.fullmatch(info) and not passage.is_cell:
        node.place.object_to(
            f"labpress does not run a block marked {info}. Compute in the experiment and show its "
            "results here, or take the braces off to show the code."
        )
    node.attributes = read_attributes(info.partition("{")[2])
    words = re.findall(r"[\w+#-]+", info)
    named = node.attributes.classes if info.startswith("{") else ()
    node.meta["language"] = next(iter(named or words), "text")


def _read_mark(node: Node) -> None:
    found = marks.MARK.fullmatch(node.content)
    assert found
    node.kind, node.content = marks.read(found)
    if node.kind in ("formula", "display"):
        formula = scanning.read_formula(marks.as_written(node.content))
        node.meta |= {"is_display": node.kind == "display", "name": as_text(formula.name)}
        node.kind, node.content = "formula", formula.tex
    elif node.kind == "reference":
        node.meta |= {"name": node.content, "form": ""}


def _divided(siblings: list[Node]) -> list[Node]:
    """Put what lies between the two edges of a division within it."""
    top: list[Node] = []
    opened: list[Node] = []
    for node in siblings:
        if node.kind == "division_end" and opened:
            opened.pop().kind = "division"
            continue
        if node.kind == "division_end":
            node.place.object_to(f"This {node.content} closes nothing.")
            node.become("paragraph", [node.text(node.content)], "p")
        (opened[-1].children if opened else top).append(node)
        if node.kind == "division_start":
            opened.append(node)
    for node in opened:
        node.place.object_to(f"{node.content} is never closed.")
        node.kind, node.meta["is_open"] = "division", True
    return top


def _check_depth(root: Node) -> None:
    level = [root]
    for _ in range(DEEPEST):
        level = [child for node in level for child in node.children]
    if level:
        raise level[0].place.error(f"The text is nested more than {DEEPEST} levels deep.")
