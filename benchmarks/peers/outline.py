"""A report's template as plain Markdown, with its numbers and exhibits left as code.

The branches that the template took, its words and its list of references are fixed here, outside
the timing, since neither peer has conditional prose. That spares them work that labpress does.
"""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from benchmarks.peers.kernel import escaped, language
from benchmarks.peers.live import Live, live, live_filter
from report.render.language.values import as_typed
from report.results import Json, Results, table_rows

CODE = re.compile("\ue000(.*?)\ue001")
EQUATION = re.compile(r"\$\$ *\((\w[\w-]*)\)")
REFERENCE = re.compile("\ue002(.*?)\ue003")
_VALUE = re.compile("(?s)\ue004(.*?)\ue005")
_EXHIBIT = re.compile("\ue006(\\d+)\ue007")
_MATHS = re.compile(r"(\$\$.+?\$\$|\$[^$\n]+?\$)", re.DOTALL)
_FRONT_MATTER = re.compile(r"(?s)\A---\n.*?\n---\n")
_SOLUTION_TAG = re.compile(r"\{% (end)?solution %\}\n?")
_CITATION = re.compile(r"\[@[^\]]*\]|(?<![\w\\])@\w+")
_USUAL_ROWS = 100
Caller = Callable[[], str] | None


@dataclass(frozen=True)
class Shown:
    """A figure's content is its file, and a table's or a listing's the code that gives it."""

    kind: str
    key: str
    caption: str
    content: str


@dataclass(frozen=True)
class Outline:
    title: str
    setup: str
    blocks: list[str | Shown]


class _Exhibits:
    """The functions that the studies' templates call."""

    def __init__(self, report: str, results: Results) -> None:
        self._report, self._results = report, results
        self.shown: list[Shown] = []

    def figure(self, key: str, caption: str = "", caller: Caller = None) -> Markup:
        file = f"{self._report}-out/{self._results.figures[key]['file']}"
        return self._mark("figure", key, caller() if caller else caption, file)

    def table(self, key: str, caption: str = "", caller: Caller = None, **options: Any) -> Markup:
        heads = options.get("columns") or {c: c for c in self._results.tables[key]["columns"]}
        formats, rows = options.get("formats") or {}, options.get("rows") or _USUAL_ROWS
        code = f"study.table({key!r}, {heads!r}, {formats!r}, {rows})"
        return self._mark("table", key, caller() if caller else caption, code)

    def listing(self, key: str, caption: str = "") -> Markup:
        return self._mark("listing", key, caption, f"study.listing({key!r})")

    def ref(self, key: str) -> Markup:
        return Markup(f"\ue002{key}\ue003")

    def download(self, key: str) -> Markup:
        return Markup(f"`{key}.csv`")

    def _mark(self, kind: str, key: str, caption: str, content: str) -> Markup:
        self.shown.append(Shown(kind, key, _markdown(caption), content))
        return Markup(f"\ue006{len(self.shown) - 1}\ue007")


def outline(report: str, params: Json, project: Path) -> Outline:
    """From a project that labpress has built."""
    published = project / "site" / report
    results = Results.load(published)
    exhibits = _Exhibits(report, results)
    tables = {
        key: live(list(table_rows(published, table)), f"study.rows({key!r})")
        for key, table in results.tables.items()
    }
    names = {
        name: getattr(exhibits, name) for name in ("figure", "table", "listing", "ref", "download")
    }
    names |= {
        "results": live(results.values, "study.values") | tables,
        "params": as_typed(results.params),
    }
    source = _environment(project, names).get_template(f"{report}.md").render()
    title, source = re.sub(r"</?div\b.*?>", "", source).strip().removeprefix("# ").split("\n", 1)

    blocks: list[str | Shown] = [
        exhibits.shown[int(piece)] if at % 2 else _markdown(piece)
        for at, piece in enumerate(_EXHIBIT.split(source))
    ]
    setup = (
        "from benchmarks.peers.kernel import Markdown, Study, language, tex, text\n"
        f"study = Study({report!r}, {params!r})"
    )
    return Outline(_markdown(title), setup, [*blocks, _references(published)])


def _environment(project: Path, names: Json) -> jinja2.Environment:
    def read(name: str) -> str:
        template = _FRONT_MATTER.sub("", (project / "templates" / name).read_text("utf-8"))
        return _SOLUTION_TAG.sub("", template)

    def finalize(value: object) -> Markup:
        if isinstance(value, Live):
            return Markup(f"\ue000{value.code}\ue001")
        return value if isinstance(value, Markup) else Markup(f"\ue004{language.show(value)}\ue005")

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(read),
        undefined=jinja2.StrictUndefined,
        finalize=finalize,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {name: live_filter(call) for name, call in language.filters.items()}
    environment.globals |= names
    return environment


def _markdown(source: str) -> str:
    """Values are escaped for Markdown, but not inside a formula. A citation is just its key."""
    pieces = _MATHS.split(_VALUE.sub(lambda value: escaped(value[1]), str(source)))
    for at, piece in enumerate(pieces):
        pieces[at] = CODE.sub(f"\ue000{'tex' if at % 2 else 'text'}(\\1)\ue001", piece)
    return _CITATION.sub(lambda cited: cited[0].replace("@", ""), "".join(pieces))


def _references(published: Path) -> str:
    page = (published / "index.html").read_text("utf-8")
    listed = page.partition('class="references"')[2].partition("</main>")[0]
    entries = [
        html.unescape(re.sub(r"<[^>]*>", "", entry))
        for entry in re.findall(r"(?s)<p\b.*?</p>", listed)
    ]
    return "\n\n".join(["## References", *map(escaped, entries)]) if entries else ""
