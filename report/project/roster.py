"""One report for each row of a roster, and the key to them all."""

import difflib
import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from report.errors import InputError, nearest
from report.project.files import safe_name
from report.project.model import Report, Roster, Row, Typed
from report.project.sections import Section
from report.project.solutions import has_solutions

MAX_ROWS = 5_000
_NEAR_MISS = 0.8
_EMAIL = re.compile(r"e-?mail|courriel|correo", re.IGNORECASE)
_LOGIN = re.compile(r"login|user ?name", re.IGNORECASE)
_ABOUT_STUDENTS = re.compile(r"student|pupil|matri[ck]|(first|last|sur) ?name", re.IGNORECASE)
# Canvas ends the rows that describe its columns with the first, and adds the second to each class.
_POINTS_ROW, _TEST_STUDENT = "Points Possible", "Student, Test"


@dataclass(frozen=True)
class _Columns:
    """The titles of a roster's columns, by the part that each plays."""

    name: list[str]
    authors: list[str]
    email: list[str]
    others: list[str]


def read_roster(section: Section, common: Report, root: Path) -> tuple[Roster, list[Report]]:
    """The roster that a report's `each` names, and its reports, of which the key is the last."""
    # Imported here, so that a project without a roster never pays for the readers.
    from report.inputs.cells import read_cells
    from report.inputs.options import OPTION_NAMES, Options

    names_columns = not isinstance(section.get("each", str, dict), str)
    each = section.section("each") if names_columns else Section({"file": section.content["each"]})
    each.allow(["file", "name", "authors", "email", "ignore", "private", *OPTION_NAMES])
    file = root / (each.get("file", str) or each.refuse('name the roster, as file = "class.csv".'))
    options = Options.parse({key: each.content[key] for key in each.content.keys() & OPTION_NAMES})
    table = read_cells(file, options)
    if len(table.row_numbers) > MAX_ROWS:
        raise InputError(f"{file.name} has more rows than the limit of {MAX_ROWS:,}.")

    columns = _columns(each, list(table.columns), file, names_columns)
    lines = {
        number: {title: cells[at] for title, cells in table.columns.items()}
        for at, number in enumerate(table.row_numbers)
    }
    sheets = [
        _sheet(common, name, cells, columns, names_columns)
        for name, cells in _named(lines, columns, file)
    ]
    private = each.get("private", bool)
    is_class = _looks_like_a_class(common, columns, root) if private is None else private
    roster = Roster(common.name, common.settings.title, is_class, private)
    key = Report(
        f"{common.name}-key",
        template="_key.md",
        settings=common.settings,
        uses=(common.name,),
        key_to=common.name,
    )
    return roster, [*sheets, key]


def with_offered_columns(report: Report, parameters: Collection[str]) -> Report:
    """A row's report, given the cells and the seed for which its experiment has parameters."""
    assert report.row and report.row.offers is not None
    known = {_plain(name): name for name in parameters}
    unfilled = known.keys() - set(map(_plain, report.row.offers))
    taken: dict[str, Typed] = {}
    for title, cell in report.row.offers.items():
        if _plain(title) in known:
            taken |= {known[_plain(title)]: Typed((cell,))} if cell else {}
        elif close := difflib.get_close_matches(_plain(title), unfilled, 1, _NEAR_MISS):
            raise InputError(
                f'{report.row.roster}: the roster\'s column "{title}" is no parameter. '
                f'Did you mean "{known[close[0]]}"? If not, add ignore = ["{title}"] to each.'
            )
    seed = {"seed": Typed((str(_seed(report.row)),))} if "seed" in parameters else {}
    return replace(report, params=seed | report.params | taken)


def _plain(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", title).strip().casefold())


def _columns(each: Section, titles: list[str], file: Path, names_columns: bool) -> _Columns:
    by_plain = {_plain(title): title for title in titles}

    def chosen(key: str, usual: list[str]) -> list[str]:
        written = each.texts(key, usual)
        for title in written:
            if _plain(title) not in by_plain:
                advice = f' Or write each = {{ file = "{file.name}", {key} = "…" }}.'
                raise InputError(
                    f'{file.name} has no column "{title}". {nearest(title, titles)}'
                    + ("" if key in each.content else advice)
                )
        return [by_plain[_plain(title)] for title in written]

    name = chosen("name", ["name"]) or each.refuse("name must give at least one column.")
    authors = chosen("authors", ["authors"] if "authors" in by_plain else [])
    email = chosen("email", list(filter(_EMAIL.search, titles))[:1] if names_columns else [])
    spoken_for = {*authors, *email, *chosen("ignore", [])}
    if not names_columns:
        spoken_for.update(name)
    return _Columns(name, authors, email, [title for title in titles if title not in spoken_for])


def _named(
    lines: dict[int, dict[str, str]], columns: _Columns, file: Path
) -> Iterator[tuple[str, dict[str, str]]]:
    seen = {"key": "the marker's key"}
    for number, cells in _without_placeholders(lines).items():
        name, place = _joined(cells, columns.name), f"{file.name}, row {number}"
        if not name:
            raise InputError(f'{place}: "{columns.name[0]}" is empty. Fill it, or remove the row.')
        if not re.fullmatch(r"\w[^/\\]*", name):
            raise InputError(f'{place}: the name "{name}" is unsafe. Use letters, digits, - and _.')
        if other := seen.get(safe_name(name).casefold()):
            raise InputError(f'{place}: the name "{name}" is a duplicate: {other} has it too.')
        seen[safe_name(name).casefold()] = f"row {number}"
        yield name, cells
    if len(seen) == 1:
        raise InputError(f"{file.name} has no rows.")


def _without_placeholders(lines: dict[int, dict[str, str]]) -> dict[int, dict[str, str]]:
    firsts = {number: next(iter(cells.values())).strip() for number, cells in lines.items()}
    start = next((number for number, first in firsts.items() if first), 0)
    last_of_head = start if firsts.get(start) == _POINTS_ROW else 0
    return {n: lines[n] for n in lines if n > last_of_head and firsts[n] != _TEST_STUDENT}


def _joined(cells: dict[str, str], titles: list[str]) -> str:
    return unicodedata.normalize("NFC", " ".join(cells[title].strip() for title in titles).strip())


def _login_address(cells: dict[str, str]) -> str:
    """Canvas exports no emails, but many schools' logins are."""
    logins = (cell.strip() for title, cell in cells.items() if _LOGIN.search(title))
    return next((login for login in logins if "@" in login), "")


def _sheet(
    common: Report, name: str, cells: dict[str, str], columns: _Columns, names_columns: bool
) -> Report:
    authors = tuple(filter(None, map(str.strip, _joined(cells, columns.authors).split(";"))))
    row = Row(common.name, name, authors, _joined(cells, columns.email) or _login_address(cells))
    others = {title: cells[title] for title in columns.others}
    params = common.params
    if names_columns:
        row = replace(row, offers=others)
    else:
        params = params | {title: Typed((cell,)) for title, cell in others.items() if cell}
    return replace(
        common,
        name=f"{common.name}-{safe_name(name)}",
        settings=replace(common.settings, authors=authors or common.settings.authors),
        params=params,
        row=row,
    )


def _seed(row: Row) -> int:
    """31 bits, which every library takes. Sheets already handed out depend on this formula."""
    digest = hashlib.sha256(f"{row.roster}\n{row.name.casefold()}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


def _looks_like_a_class(common: Report, columns: _Columns, root: Path) -> bool:
    names_people = (
        columns.authors or columns.email or any(map(_ABOUT_STUDENTS.search, columns.others))
    )
    return bool(names_people or common.settings.course) or has_solutions(common, root)
