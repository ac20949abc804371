"""Other tools' spellings that Markdown would misread: each is written anew, or refused."""

import re

from report.render.source.literal import literal

_QUOTES = {"`": "‘{}’", "``": "“{}”"}
# A quote of TeX differs from code in that the next backtick, if there is one, opens something.
_NO_CLOSING_BACKTICK = r"(?=[^`]{0,2000}?(?:\n\n|\Z|[\s(\[]``?[\w$]))"
_TABLE_BELOW = r"(?:[^\n]++\n){1,20}+\n[^\n]*+\n(?=[^\n]*\|)[ |:]*+-[ |:-]*+$"
_NAMED_AS_TABLE = r"(?:[^\n]++\n){0,20}?[^\n]*\{\ *\#(?:tbl|tab)[-:]"

BOOKDOWN_LABEL = r"\(\\\#(?P<label>\w+:[^()\s]+)\)"
OPENINGS = rf"""
      (?P<tex_quote>(?<![^\s(\[])(?P<ticks>``?)(?P<quoted>[\w$][^`\n]{{0,500}}?)(?<!\s)''?(?![\w'])
        {_NO_CLOSING_BACKTICK})
    | (?P<bookdown_label>{BOOKDOWN_LABEL})
    | (?P<text_reference>^\(ref:[\w-]+\))
    | (?P<example>^\(@[\w-]*\)(?=\ ))
    | (?P<part>^\#\ \(PART\\?\*?\))
    | (?P<counted>^[ \t]*\#\.(?=\ ))
    | (?P<roughly>~(?=\ +[\d$]))
    | (?P<caption>(?<=\n\n):(?=\ (?:{_TABLE_BELOW}|{_NAMED_AS_TABLE})))
"""
REFUSALS = {
    "text_reference": "labpress has no text references. Write the text where it is used.",
    "part": "labpress has no parts. Leave this heading out, or make it a section.",
    "example": "labpress has no example lists. Write ::: example, or a numbered list.",
}
CODE_TO_RUN = re.compile(r"`(?:r +[\w(\"']|\{(?:python|r|julia)\} )[^`]*`")


def respelt(found: re.Match[str]) -> str | None:
    match found.lastgroup:
        case "bookdown_label":
            return rf"\label{{{found['label']}}}"
        case "counted":
            return found[0].replace("#", "1")
        case "roughly":  # either of these would start a definition of the line above it
            return str(literal("~"))
        case "caption":
            return "Table:"
    return None


def quoted(found: re.Match[str], text: str) -> str:
    return _QUOTES[found["ticks"]].format(text)
