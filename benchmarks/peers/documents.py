"""An outline written as a Quarto document, and as a notebook."""

import json
import re
from collections import Counter
from itertools import cycle

from benchmarks.peers.outline import CODE, EQUATION, REFERENCE, Outline, Shown

_PREFIXES = {"figure": "fig", "table": "tbl", "listing": "lst", "equation": "eq"}
_HEADING = re.compile(r"(?m)^(#{2,3}) (.*)")
_MARKDOWN_CELL = {"cell_type": "markdown", "metadata": {}}
_CODE_CELL = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": []}
_QUARTO_OPTIONS = {
    "jupyter": "python3",
    # The kernel stays alive between renders, so only a cold build pays for the imports.
    "execute": {"echo": False, "warning": False, "daemon": 900},
    # Without Bootstrap, the page is at its quickest to render.
    "format": {
        "html": {"minimal": True, "html-math-method": "mathjax"},
        "typst": {"papersize": "a4"},
    },
}


def quarto_document(outline: Outline) -> str:
    def block(shown: Shown) -> str:
        label = f"#{_PREFIXES[shown.kind]}-{shown.key}"
        if shown.kind == "figure":
            return f"![{shown.caption}]({shown.content}){{{label}}}"
        return f"::: {{{label}}}\n{cell(shown.content)}\n\n{shown.caption}\n:::"

    def cell(code: str) -> str:
        return f"```{{python}}\n{code}\n```"

    kinds = _kinds(outline)
    body = "\n\n".join(b if isinstance(b, str) else block(b) for b in outline.blocks)
    body = EQUATION.sub(r"$$ {#eq-\1}", CODE.sub(r"`{python} \1`", body))
    body = REFERENCE.sub(lambda to: f"[@{_PREFIXES[kinds[to[1]]]}-{to[1]}]", body)
    # Unlike CommonMark, Pandoc wants a blank line before a heading.
    body = _HEADING.sub(r"\n\g<0>", body)
    return quarto_of(f"{cell(outline.setup)}\n{body}", title=outline.title, toc=True)


def quarto_of(markdown: str, **options: object) -> str:
    options |= _QUARTO_OPTIONS
    header = "\n".join(f"{key}: {json.dumps(value)}" for key, value in options.items())
    return f"---\n{header}\n---\n\n{markdown}"


def notebook(outline: Outline) -> str:
    """Notebooks have no inline code, so prose with numbers is the output of a cell."""
    counts, labels = Counter[str](), {}
    for key, kind in _kinds(outline).items():
        counts[kind] += 1
        labels[key] = f"{kind.title()} {counts[kind]}"

    def block(shown: Shown) -> str:
        caption = f'<a id="{shown.key}"></a>**{labels[shown.key]}.** {shown.caption}'
        if shown.kind == "figure":
            return f"![{labels[shown.key]}]({shown.content})\n\n{caption}"
        return f"{caption}\n\n\ue000{shown.content}\ue001"

    body = "\n\n".join(b if isinstance(b, str) else block(b) for b in outline.blocks)
    body = EQUATION.sub(lambda named: rf"\qquad ({labels[named[1]].split()[1]})$$", body)
    body = REFERENCE.sub(lambda to: labels[to[1]], body)
    contents = "".join(
        f"{'    ' * (len(level) - 2)}- [{title}](#{title.replace(' ', '-')})\n"
        for level, title in _HEADING.findall(body)
    )
    pieces = CODE.split(f"# {outline.title}\n\n{contents}\n{body}")
    listed = ",\n".join(piece if at % 2 else repr(piece) for at, piece in enumerate(pieces))
    return notebook_of(["", outline.setup, "", f"Markdown(''.join([{listed}]))"])


def notebook_of(pieces: list[str]) -> str:
    """From Markdown and code in turn."""
    kinds = cycle([_MARKDOWN_CELL, _CODE_CELL])
    cells = [kind | {"source": text.strip()} for text, kind in zip(pieces, kinds, strict=False)]
    cells = [cell for cell in cells if cell["source"]]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells})


def _kinds(outline: Outline) -> dict[str, str]:
    """The kind of everything that can be cited, in the order of the text."""
    kinds: dict[str, str] = {}
    for block in outline.blocks:
        if isinstance(block, str):
            kinds |= dict.fromkeys(EQUATION.findall(block), "equation")
        else:
            kinds[block.key] = block.kind
    return kinds
