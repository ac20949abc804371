"""The index, the history page and the search's data."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from report.render.language.language import Language
from report.render.site.jobs import RosterEntry, WriteIndex
from report.render.site.layout import write_page
from report.render.site.trends import Timeline
from report.results import Json


@dataclass(frozen=True)
class Card:
    """An entry on the index: one report, or a roster with its sheets by their rows' names."""

    name: str
    title: Markup
    report: Json | None = None
    roster: RosterEntry | None = None
    sheets: dict[str, Json] | None = None


def write_index(folder: Path, index: WriteIndex) -> None:
    site = index.site
    language = Language(site.language, site.labels)
    reports = {name: json.loads(file.read_bytes()) for name, file in index.summaries.items()}
    reports = {name: summary | {"folder": name} for name, summary in reports.items()}

    common: Json = {"settings": site.public, "site_title": site.title}
    cards = list(_cards(reports, index.rosters))
    write_page(folder / "index.html", "index", language, **common, cards=cards, index=index)
    if index.history:
        timeline = Timeline(index.history, language)
        common |= {"trends": timeline.trends(), "changes": timeline.changes()}
        common["has_several_reports"] = len({r for e in index.history for r in e["reports"]}) > 1
        write_page(folder / "history.html", "history", language, **common, entries=index.history)

    (folder / "assets").mkdir()
    # A script, because a page opened from disk may not fetch JSON.
    searched = json.dumps(list(_searched(reports, index.rosters)), separators=(",", ":"))
    (folder / "assets/search-index.js").write_text(f"searchIndex = {searched};")


def _cards(reports: dict[str, Json], rosters: tuple[RosterEntry, ...]) -> Iterator[Card]:
    """In the order of the reports, with each roster at the place of its first."""
    owners = {folder: r.name for r in rosters for folder in [*r.sheets.values(), r.key]}
    waiting = {roster.name: roster for roster in rosters}
    for folder, report in reports.items():
        if folder not in owners:
            yield Card(folder, Markup(report["title"]), report)
        elif roster := waiting.pop(owners[folder], None):
            yield _roster_card(roster, reports)
    yield from (_roster_card(roster, reports) for roster in waiting.values())


def _roster_card(roster: RosterEntry, reports: dict[str, Json]) -> Card:
    sheets = {row: reports[folder] for row, folder in roster.sheets.items() if folder in reports}
    titles = {sheet["title"] for sheet in sheets.values()}
    title = Markup(titles.pop()) if len(titles) == 1 else Markup.escape(roster.title or roster.name)
    return Card(roster.name, title, roster=roster, sheets=sheets)


def _searched(reports: dict[str, Json], rosters: tuple[RosterEntry, ...]) -> Iterator[Json]:
    rows = {folder: (r.name, row) for r in rosters for row, folder in r.sheets.items()}
    keys = {roster.key for roster in rosters}
    for folder, report in reports.items():
        group, row = rows.get(folder, (folder, folder))
        yield {
            "folder": folder,
            "group": group,
            "name": row,
            "title": report["plain_title"],
            "authors": ", ".join(report["authors"]),
            # A key would repeat every sheet's hits, so only its title is searched.
            "sections": [["", "", ""]] if folder in keys else report["sections"],
        }
