"""Lines that Pandoc keeps apart and CommonMark would run together: (a) and (b), or a line block."""

import re
from itertools import pairwise

from report.render.source.nodes import Node

_COUNT = r"(?:[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4}|\d{1,2})"
_ITEM = re.compile(rf"(?:\({_COUNT}\)|{_COUNT}\)|(?:[a-z]|[ivx]{{2,4}}|[A-Z](?=\.  ))\.) ")
_BAR = re.compile(r"\|(?: |$)( *)")


def keep_apart(inline: Node) -> None:
    parts = inline.children
    breaks = {
        end: first for end, first in pairwise(parts) if end.kind in ("softbreak", "hardbreak")
    }
    if not breaks:
        return
    firsts = [parts[0], *breaks.values()]
    is_broken_table = parts[-1].content.endswith("|")
    if all(_opens_with(_BAR, first) for first in firsts) and not is_broken_table:
        for first in firsts:
            first.content = _without_bar(first.content)
        kept = set(firsts)
    else:
        kept = {first for first in firsts if _opens_with(_ITEM, first)}
    for end, first in breaks.items():
        if first in kept and len(kept) > 1:  # one alone may be a sentence that was wrapped
            end.kind = "hardbreak"


def _opens_with(marker: re.Pattern[str], node: Node) -> bool:
    return node.kind == "text" and bool(marker.match(node.content))


def _without_bar(line: str) -> str:
    """Its indentation is kept."""
    return _BAR.sub(lambda bar: "\xa0" * len(bar[1]), line, count=1)
