"""Tables that are formatted already: Stylers, great_tables and statsmodels' summaries.

The HTML of pandas and statsmodels would take a cell's text for markup, so it is escaped first.
"""

import copy
import html
from itertools import pairwise
from pathlib import Path
from typing import Any

import jinja2

from report.execute.results import markup, tables
from report.execute.results.adapters import is_a
from report.execute.results.layouts import save_as_shown, with_layout
from report.results import Json

_STYLERS_TABLE = """
<table>{% if caption is string %}<caption>{{ caption }}</caption>{% endif %}
{% for part, rows in [("thead", head), ("tbody", body)] %}<{{ part }}>{% for row in rows %}
<tr>{% for c in row if c.is_visible %}
<{{ c.type }} id="T_{{ uuid }}_{{ c.id }}" {{ c.attributes }}>{{ shown(c) }}</{{ c.type }}>
{% endfor %}</tr>
{% endfor %}</{{ part }}>{% endfor %}</table>
"""
_TIME_OF_FITTING = ("Date:", "Time:")


def save_styler(folder: Path, stem: str, styler: Any) -> Json:
    """The CSV has the data in full precision, but for what the Styler hides."""
    own = copy.copy(styler)
    own.template_html_table = jinja2.Template(_STYLERS_TABLE)
    layout = markup.read_layout(markup.parse(own.to_html(shown=_with_data_as_text)))
    height, width = styler.data.shape
    rows = sorted(set(range(height)) - set(styler.hidden_rows))
    columns = sorted(set(range(width)) - set(styler.hidden_columns))
    data = styler.data.iloc[rows, columns]
    data = data.reset_index([at for at, hide in enumerate(styler.hide_index_) if hide], drop=True)
    return with_layout(folder, tables.save(folder, stem, data), layout)


def _with_data_as_text(cell: Json) -> str:
    """Markup that a formatter puts around a value stays markup."""
    value, shown = str(cell["value"]), str(cell["display_value"])
    is_escaped = html.escape(value, quote=False) in shown or "blank" in cell["class"].split()
    return shown if is_escaped else shown.replace(value, html.escape(value))


def save_great_table(folder: Path, stem: str, table: Any) -> Json:
    if hasattr(table, "opt_interactive"):  # that form is a script, and cannot be printed
        table = table.opt_interactive(active=False)
    return save_as_shown(folder, stem, markup.read_layout(markup.parse(table.as_raw_html())))


def save_summary(folder: Path, stem: str, summary: Any) -> Json:
    summary = copy.deepcopy(summary)
    if hasattr(summary, "tables"):
        summary.tables = [*map(_escaped_table, summary.tables)]
    else:
        summary = _escaped_table(summary)
    layout = markup.read_layout(markup.parse(summary.as_html()))
    for block in layout:
        _drop_the_time(block.get("columns", []))
    return save_as_shown(folder, stem, layout)


def _escaped_table(table: Any) -> Any:
    if is_a(table, "pandas", "DataFrame"):
        return table.map(_escaped).rename(index=_escaped, columns=_escaped)
    for row in table:
        for cell in row:
            cell.data = _escaped(cell.data)
    return table


def _escaped(value: object) -> object:
    return html.escape(value) if isinstance(value, str) else value


def _drop_the_time(columns: list[Json]) -> None:
    """Or else the same data would give another page on every run."""
    for names, values in pairwise(columns):
        kept = [at for at, name in enumerate(names["cells"]) if name not in _TIME_OF_FITTING]
        blanks = [""] * (len(names["cells"]) - len(kept))
        for column in (names, values):
            column["cells"] = [column["cells"][at] for at in kept] + blanks
    while columns and columns[0]["cells"] and not any(column["cells"][-1] for column in columns):
        for column in columns:
            column["cells"].pop()
