"""A report's template as plain Markdown, with its numbers and exhibits left as code.

The branches that the template took and its words are fixed here, outside the timing, since
neither peer has conditional prose. That spares the peers a little work that labpress does.
"""

import re
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup

from benchmarks.peers.kernel import code_of, escaped
from benchmarks.peers.live import Live, live, live_filter
from report.project.model import Report
from report.render.exhibits.exhibits import Exhibit, Exhibits
from report.render.source import templates
from report.render.source.dialect import Prose
from report.render.source.literal import as_tex, as_text, literal
from report.results import Results, table_rows

CODE = re.compile("\ue000(.*?)\ue001")
EQUATION = re.compile(r"\$\$ *\((\w[\w-]*)\)")
REFERENCE = re.compile(r'<labpress-ref to="([^"]*)">\u2060')
_MATHS = re.compile(r"(\$\$.+?\$\$|\$[^$\n]+?\$)", re.DOTALL)
_DISGUISED = re.compile("[\U000f0000-\U000f007f]")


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


class _Exhibits(Exhibits):
    def table(self, *arguments: Any, **options: Any) -> Markup:
        mark = super().table(*arguments, **options)
        self.entered[-1].details["formats"] = options.get("formats") or {}
        return mark


def outline(report: Report, project: Path) -> Outline:
    """From a project that labpress has built."""
    folder = project / "site" / report.name
    code = code_of(report.experiment, project)
    exhibits = _Exhibits(Results.load(folder), folder, code, report.experiment, False)
    source = re.sub(r"</?div\b.*?>", "", _render(report, exhibits))
    title, source = source.strip().removeprefix("# ").split("\n", 1)
    blocks: list[str | Shown] = [
        _shown(report.name, exhibits.entered[int(piece)]) if at % 2 else _markdown(piece)
        for at, piece in enumerate(re.split(r"<!--exhibit (\d+)-->", source))
    ]
    figures = [exhibit.key for exhibit in exhibits.entered if exhibit.kind == "figure"]
    setup = (
        "from benchmarks.peers.kernel import Markdown, Study, numbers, tex, text\n"
        f"study = Study({report.name!r}, {report.experiment!r}, {report.params!r})\n"
        f"study.save_figures({figures!r})"
    )
    return Outline(_markdown(title), setup, blocks)


def _render(report: Report, exhibits: Exhibits) -> str:
    results, prose = exhibits.results, Prose()
    prose.finalize = lambda v: (
        Markup(f"\ue000{v.code}\ue001") if isinstance(v, Live) else literal(v)
    )
    for name in ("number", "percent", "counted"):
        prose.filters[name] = live_filter(prose.filters[name])
    tables = {
        key: live(list(table_rows(exhibits.folder, table)), f"study.rows({key!r})")
        for key, table in results.tables.items()
    }
    templates.names.update(
        {
            name: getattr(exhibits, name)
            for name in ("figure", "table", "listing", "ref", "download")
        },
        results=exhibits.as_names() | live(results.values, "study.values") | tables,
        params=results.params,
        handout=False,
    )
    prose.globals.update(templates.names)
    with chdir(exhibits.folder.parent.parent):
        return prose.get_template(report.template or f"{report.experiment}.md").render()


def _markdown(source: str) -> str:
    """Values are escaped for Markdown, or inside a formula for TeX."""
    pieces = _MATHS.split(str(source))
    for at, piece in enumerate(pieces):
        marked = CODE.sub(f"\ue000{'tex' if at % 2 else 'text'}(\\1)\ue001", piece)
        plain = _DISGUISED.sub(lambda mark: escaped(as_text(mark[0])), marked)
        pieces[at] = as_tex(marked) if at % 2 else plain
    return "".join(pieces)


def _shown(name: str, exhibit: Exhibit) -> Shown:
    key, details = exhibit.key, exhibit.details
    content = f"{name}-out/figures/{key}.svg"
    if exhibit.kind == "listing":
        content = f"study.listing({key!r})"
    elif exhibit.kind == "table":
        heads = {column: _markdown(head) for column, head in details["heads"].items()}
        content = f"study.table({key!r}, {heads!r}, {details['formats']!r}, {details['rows'][0]})"
    return Shown(exhibit.kind, key, _markdown(exhibit.caption), content)
