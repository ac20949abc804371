"""What a template's functions leave in its Markdown, for the parser to pick up."""

import re
from urllib.parse import quote

from markupsafe import Markup

# Unicode keeps these for a program's inner use, so no document holds them.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
MARK = re.compile(f"{OPEN}(?P<kind>[a-z]+)/(?P<name>[^{OPEN}{CLOSE}]*){CLOSE}")


def mark(kind: str, name: object) -> Markup:
    return Markup(f"{OPEN}{kind}/{quote(str(name), safe='').replace('_', '%5F')}{CLOSE}")


def exhibit(index: int) -> Markup:
    """The place of an exhibit, as a block of its own."""
    return Markup(f"\n\n{mark('exhibit', index)}\n\n")
