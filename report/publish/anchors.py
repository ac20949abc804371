"""Links from one report to a place in another, checked once every page is written."""

import json
from collections.abc import Collection

from report.errors import InputError, nearest
from report.publish.site import Part


def broken_anchors(parts: Collection[Part]) -> dict[str, InputError]:
    """The first such link of each report. Pages that are kept as published are not looked into."""
    files = {part.report.folder: part.page / "private/links.json" for part in parts if part.page}
    pages = {name: json.loads(file.read_bytes()) for name, file in files.items() if file.exists()}
    errors: dict[str, InputError] = {}
    for report in (part.report for part in parts if part.report.folder in pages):
        for link in pages[report.folder]["links"]:
            anchor, target = link["anchor"], pages.get(link["report"])
            if anchor and target and anchor not in target["anchors"]:
                problem = f'{link["place"]}: {link["report"]} has no place named "{anchor}".'
                hint = nearest(anchor, target["anchors"])
                errors.setdefault(report.name, InputError(f"{report.name}: {problem} {hint}"))
    return errors
