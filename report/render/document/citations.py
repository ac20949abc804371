"""@name in the text: a reference to a part of the document, or a citation of a work."""

from collections.abc import Container

from report.render.document.labels import PREFIXES, split_prefix
from report.render.source.inlines.citations import Cite
from report.render.source.markdown import Parser
from report.render.source.nodes import Node


def sort_out_citations(root: Node, parser: Parser, works: Container[str] | None) -> list[Node]:
    """Make references of those that name a part, and return the others, which cite works."""
    citations = []
    for node in root.walk("citation"):
        cites: list[Cite] = node.meta["cites"]
        is_bare = node.content.startswith(("@", "-@"))
        is_known = works is not None and all(cite.key in works for cite in cites)
        if not is_known and all(split_prefix(cite.key)[0] for cite in cites):
            node.become("group", _references(node, cites, parser))
        elif is_known or (works is not None and not (is_bare and node.place.is_cell)):
            citations.append(node)
        else:
            if not is_bare:  # a bare @name may well be somebody's account
                node.place.object_to(
                    f"{node.content} is a citation, but no bibliography is set. "
                    'Add bibliography = "refs.bib" to report.toml, or write \\@ for a plain @.'
                )
            node.become("text")
    return citations


def _references(node: Node, cites: list[Cite], parser: Parser) -> list[Node]:
    parts = []
    for cite in cites:
        form = "" if cite.names_author and not _names_a_kind(cite.prefix) else "number"
        reference = Node(
            "reference", node.place, f"@{cite.key}", meta={"name": cite.key, "form": form}
        )
        prefix, suffix = (parser.phrase(words, node.place) for words in (cite.prefix, cite.suffix))
        parts += [node.text(", "), prefix, reference, suffix]
    return parts[1:]


def _names_a_kind(prefix: str) -> bool:
    """As in [Fig. @fig-a], which Quarto sets as "Fig. 1"."""
    word = prefix.strip().rpartition(" ")[2].lower().rstrip(".").removesuffix("s")
    return word in PREFIXES or word in PREFIXES.values()
