"""Marks carry things through Markdown untouched: formulas, exhibits, references and places."""

import re
from urllib.parse import quote, unquote

from markupsafe import Markup

# Unicode keeps these for a program's inner use, so no document holds them.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
MARK = re.compile(f"{OPEN}(?P<kind>[a-zA-Z]+)/(?P<content>[^{OPEN}{CLOSE}]*){CLOSE}")
_ANY = re.compile(f"{OPEN}[^\n{OPEN}{CLOSE}]*{CLOSE}|[{OPEN}{CLOSE}]")


def mark(kind: str, content: object = "") -> Markup:
    return Markup(f"{OPEN}{kind}/{quote(str(content), safe='', errors='replace')}{CLOSE}")


def block(kind: str, content: object = "") -> Markup:
    return Markup(f"\n\n{mark(kind, content)}\n\n")


def exhibit(index: int) -> Markup:
    return block("exhibit", index)


def without_any(text: str) -> str:
    """Text in which nothing may pass for a mark."""
    return _ANY.sub("", text)


def read(found: re.Match[str]) -> tuple[str, str]:
    """A mark's kind and content. A filter may have changed the case of its letters."""
    return found["kind"].lower(), unquote(found["content"])


def as_written(text: str, with_comments: bool = False) -> str:
    """For places where no formula is drawn, such as code or an address."""

    def restored(found: re.Match[str]) -> str:
        kind, content = read(found)
        is_kept = kind in ("formula", "display") or (kind == "comment" and with_comments)
        return as_written(content) if is_kept else ""

    return MARK.sub(restored, text)
