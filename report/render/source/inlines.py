"""Markdown rules inside a line: marks, citations, notes, attributes and LaTeX's text commands."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from report.render.source import marks
from report.render.source.attributes import ATTRIBUTES, Attributes, read_attributes
from report.render.source.literal import as_text

_KEY = (
    r"(?<![\w@\\/.])(?P<no_author>-)?@(?:\{(?P<braced>[^{}\s]+)\}|(?P<key>\w++(?:[-:./+&]\w++)*+))"
)
_CITED = re.compile(_KEY)
_GROUP = re.compile(r"\[(?=[^\[\]@]*+@)([^\[\]]++)\](?![(\[])")
_LOCATOR = re.compile(r" ?\[([^\[\]@^]++)\](?![(\[{])")
_COMMAND = re.compile(r"\\(?P<name>[a-zA-Z]++)\*?(?P<options>(?:\[[^\[\]]*+\]){0,2})(?=\{)")
_WORD = re.compile(r"\\([a-zA-Z]++)(?:\{\}|(?!\{))")
_BOOKDOWN = re.compile(r"\\@ref\(([^()\s]+)\)")
_SHORTCODE = re.compile(r"\{\{<[^<>]*>\}\}")
_SCRIPT = re.compile(r"\^[+−-]?\w{1,12}[+−-]?\^(?![\w({])|(?<!~)~\w{1,12}~(?![~\d])")
_NOTE = re.compile(r"\[\^([^\s\[\]]++)\]")
_TIE = re.compile(r"~(?=\\[a-zA-Z@]|\[?@)")
_DEEPEST_PAIRS = 5


def _balanced(opening: str, closing: str) -> re.Pattern[str]:
    """Two brackets and the pairs within. The limit keeps a run of open ones quick to refuse."""
    pattern = "(?!)"
    for _ in range(_DEEPEST_PAIRS):
        pattern = rf"\{opening}(?:[^\{opening}\{closing}\\]|\\.|{pattern})*+\{closing}"
    return re.compile(pattern, re.DOTALL)


_BRACES, _BRACKETS = _balanced("{", "}"), _balanced("[", "]")

_LEFT_TO_THE_LAYOUT = (
    "noindent centering small footnotesize normalsize large Large smallskip medskip bigskip "
    "vfill hfill maketitle tableofcontents FloatBarrier"
)
_WORDS = {"LaTeX": "LaTeX", "TeX": "TeX", "ldots": "…", "dots": "…", "quad": "\u2003"}
_WORDS |= {"qquad": "\u2003" * 2} | dict.fromkeys(_LEFT_TO_THE_LAYOUT.split(), "")
_BREAKS = dict.fromkeys(["newline", "linebreak"], "hardbreak")
_BREAKS |= dict.fromkeys(["newpage", "pagebreak", "clearpage"], "page_break")
_FACES = {"textsf": "sans", "textsc": "smallcaps", "textrm": "roman", "text": "roman"}
_STYLES = {"textbf": "strong", "emph": "em", "textit": "em", "underline": "u"}
_STYLES |= {"textsuperscript": "sup", "textsubscript": "sub"}
_REFERENCES = {"ref": "number", "eqref": "bracketed", "autoref": "", "cref": "", "Cref": ""}
_BRACKETED_CITATIONS = ("cite", "citep", "parencite", "autocite")
_NARRATIVE_CITATIONS = ("citet", "textcite")


@dataclass(frozen=True)
class Cite:
    """One work in a citation. The prefix and the suffix are Markdown."""

    key: str
    prefix: str = ""
    suffix: str = ""
    names_author: bool = True


def plugin(markdown: MarkdownIt) -> None:
    rules = markdown.inline.ruler
    markdown.inline.add_terminator_char(marks.OPEN)
    rules.before("escape", "mark", _mark)
    rules.before("escape", "latex", _latex)
    for rule in (
        _tie,
        _note,
        _inline_note,
        _script,
        _span,
        _citation_group,
        _narrative_citation,
        _attributes,
    ):
        rules.before("autolink", rule.__name__, rule)


def _mark(state: StateInline, silent: bool) -> bool:
    found = _match(marks.MARK, state)
    return found is not None and _take(state, silent, "marked", found.end())


def _tie(state: StateInline, silent: bool) -> bool:
    """As in Figure~\\ref{a}."""
    return bool(_match(_TIE, state)) and _take(state, silent, "text", state.pos + 1, "\xa0")


def _script(state: StateInline, silent: bool) -> bool:
    """Pandoc's m^2^ and CO~2~."""
    found = _match(_SCRIPT, state)
    if not found:
        return False
    kind = "sup" if found[0].startswith("^") else "sub"
    return _wrap(state, silent, kind, state.pos + 1, found.end() - 1, found.end())


def _note(state: StateInline, silent: bool) -> bool:
    found = _match(_NOTE, state)
    return found is not None and _take(state, silent, "note_use", found.end(), name=found[1])


def _inline_note(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("^[", state.pos, state.posMax):
        return False
    end = _closing(_BRACKETS, state, state.pos + 1)
    return end is not None and _wrap(state, silent, "note", state.pos + len("^["), end, end + 1)


def _span(state: StateInline, silent: bool) -> bool:
    end = _closing(_BRACKETS, state, state.pos)
    found = end and ATTRIBUTES.match(state.src, end + 1, state.posMax)
    if not end or not found:
        return False
    return _wrap(state, silent, "span", state.pos + 1, end, found.end(), read_attributes(found[0]))


def _attributes(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "{":
        return False
    if shortcode := _match(_SHORTCODE, state):
        return _take(state, silent, "foreign", shortcode.end(), what=shortcode[0])
    owner = state.tokens[-1].type if state.tokens and not silent else ""
    follows_owner = owner in ("link_close", "code_inline") and not state.pending
    follows_image = owner == "image" and not state.pending.strip()
    found = _match(ATTRIBUTES, state) if follows_owner or follows_image else None
    if found:
        state.tokens[-1].meta["attributes"] = read_attributes(found[0])
        state.pos = found.end()
    return bool(found)


def _citation_group(state: StateInline, silent: bool) -> bool:
    group = _match(_GROUP, state)
    # Markdown looks ahead for links within a link's text, and would take this for one.
    if not group or silent:
        return False
    cites = []
    for part in group[1].split(";"):
        if not (found := _CITED.search(part)):
            return False
        prefix, suffix = part[: found.start()].lstrip(), part[found.end() :].rstrip()
        cites.append(Cite(_key(found), prefix, suffix, names_author=not found["no_author"]))
    return _take(state, silent, "citation", group.end(), cites=cites, is_narrative=False)


def _narrative_citation(state: StateInline, silent: bool) -> bool:
    found = _match(_CITED, state)
    if not found or silent or state.linkLevel:
        return False
    locator = _LOCATOR.match(state.src, found.end(), state.posMax)
    cite = Cite(_key(found), "", f", {locator[1]}" if locator else "", not found["no_author"])
    return _take(
        state, silent, "citation", (locator or found).end(), cites=[cite], is_narrative=True
    )


def _key(cited: re.Match[str]) -> str:
    return cited["key"] or as_text(cited["braced"])


def _latex(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "\\":
        return False
    if found := _match(_BOOKDOWN, state):
        return _take(state, silent, "reference", found.end(), name=found[1], form="number")
    if (found := _match(_WORD, state)) and (found[1] in _WORDS or found[1] in _BREAKS):
        kind = _BREAKS.get(found[1], "text")
        return _take(state, silent, kind, found.end(), _WORDS.get(found[1], ""))
    found = _match(_COMMAND, state)
    return found is not None and _command(state, silent, found)


def _command(state: StateInline, silent: bool, command: re.Match[str]) -> bool:
    name, start = command["name"], command.end() + 1
    end = _closing(_BRACES, state, command.end())
    if end is None:
        return _take(state, silent, "foreign", start, what=f"\\{name}{{ without its }}")
    argument = as_text(marks.as_written(state.src[start:end]))
    if name in _STYLES or name == "footnote":
        return _wrap(state, silent, _STYLES.get(name, "note"), start, end, end + 1)
    if name in _FACES:
        return _wrap(state, silent, "span", start, end, end + 1, Attributes("", (_FACES[name],)))
    if name in ("vspace", "hspace"):
        return _take(state, silent, "text", end + 1, " ")
    if name in _REFERENCES:
        return _take(state, silent, "reference", end + 1, name=argument, form=_REFERENCES[name])
    if name in _BRACKETED_CITATIONS + _NARRATIVE_CITATIONS:
        cites = _latex_cites(argument, re.findall(r"\[(.*?)\]", command["options"]))
        is_narrative = name in _NARRATIVE_CITATIONS
        return _take(state, silent, "citation", end + 1, cites=cites, is_narrative=is_narrative)
    if name == "label":
        return _take(state, silent, "label", end + 1, name=argument)
    if name == "texttt":
        return _take(state, silent, "code_inline", end + 1, re.sub(r"\\(?=\W|_)", "", argument))
    if name == "url":
        return _take(state, silent, "url", end + 1, argument)
    if name == "href" and (last := _closing(_BRACES, state, end + 1)):
        link = Attributes(values={"href": argument})
        return _wrap(state, silent, "link", end + 2, last, last + 1, link)
    what = f"\\{name}{{{argument}}}" if name in ("begin", "end") else f"\\{name}"
    return _take(state, silent, "foreign", end + 1, what=what)


def _latex_cites(keys: str, options: list[str]) -> list[Cite]:
    """As natbib reads \\citep[see][p. 4]{a,b}: one option alone goes after the works."""
    *_, prefix, suffix = "", "", *(option.replace("~", "\xa0") for option in options)
    names = [key.strip() for key in keys.split(",")]
    return [
        Cite(
            key,
            f"{prefix} " if prefix and at == 1 else "",
            f", {suffix}" if suffix and at == len(names) else "",
        )
        for at, key in enumerate(names, 1)
    ]


def _closing(pair: re.Pattern[str], state: StateInline, opening: int) -> int | None:
    found = pair.match(state.src, opening, state.posMax)
    return found.end() - 1 if found else None


def _match(pattern: re.Pattern[str], state: StateInline) -> re.Match[str] | None:
    return pattern.match(state.src, state.pos, state.posMax)


def _take(
    state: StateInline,
    silent: bool,
    kind: str,
    end: int,
    content: str | None = None,
    **meta: object,
) -> bool:
    """One token for the text up to `end`, which is its content unless another is given."""
    if not silent:
        token = state.push(kind, "", 0)
        token.content = state.src[state.pos : end] if content is None else content
        token.meta = meta
    state.pos = end
    return True


def _wrap(
    state: StateInline,
    silent: bool,
    kind: str,
    start: int,
    end: int,
    resume: int,
    attributes: Attributes | None = None,
) -> bool:
    """A pair of tokens around the Markdown from `start` to `end`."""
    if not silent:
        limit, tag = state.posMax, "a" if kind == "link" else kind
        opening = state.push(f"{kind}_open", tag, 1)
        if attributes:
            opening.meta["attributes"] = attributes
            opening.attrs = {"href": attributes.values["href"]} if kind == "link" else {}
        state.pos, state.posMax = start, end
        state.md.inline.tokenize(state)
        state.push(f"{kind}_close", tag, -1)
        state.posMax = limit
    state.pos = resume
    return True
