"""LaTeX's commands in running text. Each is either set or refused."""

import re
from dataclasses import replace

from report.render.source.attributes import Attributes
from report.render.source.blocks import THEOREMS
from report.render.source.inlines.citations import Cite
from report.render.source.inlines.cursor import BRACES, Cursor
from report.render.source.literal import plain

_COMMAND = re.compile(r"\\(?P<name>[a-zA-Z]++)\*?(?P<options>(?:\[[^\[\]]*+\]){0,2})(?=\{)")
_WORD = re.compile(r"\\([a-zA-Z]++)(?:\{\}|(?<=break)\[(?P<urge>[0-4])\]|(?!\{))")
_LONE_WORD = re.compile(r"\\[a-zA-Z]{2,}+(?![\\\w]|\.\w)")
_SWITCH = re.compile(r"\{\\([a-zA-Z]++) ++")
_ACCENT = re.compile(r"""\\['"^~`=.]\{\\?[a-zA-Z]\}|(?<=[{a-zA-Z])\\['"^~`][aeiouAEIOU]|\\~n""")
_BOOKDOWN = re.compile(r"\\@ref\(([^()\s]+)\)")
_TIE = re.compile(r"~(?=\\[a-zA-Z@]|\[?@)")

_LEFT_TO_THE_LAYOUT = (
    "noindent centering small footnotesize normalsize large Large smallskip medskip bigskip "
    "vfill hfill maketitle tableofcontents FloatBarrier"
)
_WORDS = {
    **dict.fromkeys(_LEFT_TO_THE_LAYOUT.split(), ("text", "")),
    **dict.fromkeys(["newline", "linebreak"], ("hardbreak", "")),
    **dict.fromkeys(["newpage", "pagebreak", "clearpage"], ("page_break", "")),
    **dict.fromkeys(["ldots", "dots"], ("text", "…")),
    **dict.fromkeys(["quad", "qquad"], ("text", "\u2003")),
    **{name: ("text", name) for name in ("LaTeX", "TeX")},
    "textbackslash": ("text", "\\"),
}
_ELEMENTS = {
    "textbf": "strong",
    "paragraph": "strong",
    "emph": "em",
    "textit": "em",
    "underline": "u",
    "textsuperscript": "sup",
    "textsubscript": "sub",
    "footnote": "note",
}
_FACES = {"textsf": "sans", "textsc": "smallcaps", "textrm": "roman", "text": "roman"}
_SWITCHES = {"bf": "strong", "bfseries": "strong", "em": "em", "it": "em", "itshape": "em"}
_SWITCHES |= dict.fromkeys(_LEFT_TO_THE_LAYOUT.split(), "span")
_REFERENCES = {"ref": "number", "eqref": "bracketed", "autoref": "", "cref": "", "Cref": ""}
_REMEDIES = {
    "figure includegraphics": "Write ![Caption](plot.png){#fig-name}.",
    "table tabular longtable": "Write | between cells, and : Caption {#tbl-name} below them.",
    "itemize enumerate item": "Start each item with - or 1.",
    " ".join([*THEOREMS.values(), "proof"]): "Put it on a line of its own.",
    "algorithm algorithmic": "Write its steps as a list, between ::: algorithm Title and :::.",
    "input include": 'Write {% include "_part.md" %}.',
    "bibliography bibliographystyle printbibliography": "Set bibliography in the front matter.",
    "citeauthor citeyear citealp citealt": "Write @key for author and year, [-@key] for the year.",
}
_REMEDY_FOR = {name: remedy for names, remedy in _REMEDIES.items() for name in names.split()}


def tie(cursor: Cursor) -> bool:
    r"""Figure~\ref{a}"""
    found = cursor.match(_TIE)
    return found is not None and cursor.take("text", found.end(), "\xa0")


def bookdown(cursor: Cursor) -> bool:
    r"""\@ref(fig:a)"""
    found = cursor.match(_BOOKDOWN)
    return found is not None and cursor.take("reference", found.end(), name=found[1], form="number")


def word(cursor: Cursor) -> bool:
    r"""\ldots, but not C:\Users"""
    found = cursor.match(_WORD)
    if not found or found[1] not in _WORDS:
        return False
    is_only_a_hint = found["urge"] not in (None, "4")
    kind, content = ("text", "") if is_only_a_hint else _WORDS[found[1]]
    return cursor.take(kind, found.end(), content)


def unknown_word(cursor: Cursor) -> bool:
    r"""\alpha outside a formula, but no part of a path"""
    found = cursor.match(_LONE_WORD)
    if not found or cursor.word_before.strip("({"):
        return False
    return _refuse(cursor, found.end(), found[0], found[0][1:])


def switch(cursor: Cursor) -> bool:
    r"""{\em text}"""
    found = cursor.match(_SWITCH)
    if not found or found[1] not in _SWITCHES or not (pair := cursor.match(BRACES)):
        return False
    return cursor.wrap(_SWITCHES[found[1]], pair, start=found.end())


def accent(cursor: Cursor) -> bool:
    r"""Caf\'e. It is refused, since Markdown reads the same signs as the quote in l\'eau."""
    found = cursor.match(_ACCENT)
    remedy = "Type the accented letter itself, or leave out the backslash."
    return found is not None and cursor.take("foreign", found.end(), what=found[0], remedy=remedy)


def command(cursor: Cursor) -> bool:
    r"""\name[option]{argument}"""
    if not (found := cursor.match(_COMMAND)):
        return False
    name, pair = found["name"], cursor.match(BRACES, found.end())
    if not pair:
        return cursor.take("foreign", found.end() + 1, what=f"\\{name}{{ without its }}")
    argument, end = plain(pair[0][1:-1]), pair.end()
    match name:
        case _ if name in _ELEMENTS:
            return cursor.wrap(_ELEMENTS[name], pair)
        case _ if name in _FACES:
            return cursor.wrap("span", pair, Attributes(classes=(_FACES[name],)))
        case _ if name in _REFERENCES:
            return cursor.take("reference", end, name=argument, form=_REFERENCES[name])
        case "cite" | "citep" | "parencite" | "autocite" | "citet" | "textcite":
            cites, is_narrative = _cites(argument, found["options"]), name in ("citet", "textcite")
            return cursor.take("citation", end, cites=cites, is_narrative=is_narrative)
        case "label":
            return cursor.take("label", end, name=argument)
        case "texttt":
            return cursor.take("code_inline", end, re.sub(r"\\(?=\W|_)", "", argument))
        case "url":
            return cursor.take("url", end, argument)
        case "href" if text := cursor.match(BRACES, end):
            return cursor.wrap("href", text, Attributes(values={"href": argument}))
        case "vspace" | "hspace":
            return cursor.take("text", end, " ")
        case "begin" | "end":
            return _refuse(cursor, end, f"\\{name}{{{argument}}}", argument.rstrip("*"))
    return _refuse(cursor, end, f"\\{name}", name)


def _refuse(cursor: Cursor, end: int, what: str, name: str) -> bool:
    return cursor.take("foreign", end, what=what, remedy=_REMEDY_FOR.get(name))


def _cites(keys: str, options: str) -> list[Cite]:
    r"""As natbib reads \citep[see][p. 4]{a,b}: one option alone goes after the works."""
    *_, prefix, suffix = "", "", *re.findall(r"\[(.*?)\]", options.replace("~", "\xa0"))
    cites = [Cite(key.strip()) for key in keys.split(",")]
    cites[0] = replace(cites[0], prefix=prefix and f"{prefix} ")
    cites[-1] = replace(cites[-1], suffix=suffix and f", {suffix}")
    return cites
