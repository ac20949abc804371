"""Links from one report to a place in another, checked once every page is written."""

import json
from collections.abc import Sequence

from report.errors import InputError, nearest
from report.publish.site import Part


def check_anchors(parts: Sequence[Part]) -> None:
    """Pages that are kept as published are not looked into."""
    files = {part.report.folder: part.page / "private/links.json" for part in parts if part.page}
    pages = {name: json.loads(file.read_bytes()) for name, file in files.items() if file.exists()}
    for page in pages.values():
        for link in page["links"]:
            anchor, target = link["anchor"], pages.get(link["report"])
            if anchor and target and anchor not in target["anchors"]:
                raise InputError(
                    f'{link["place"]}: the report {link["report"]} has no place named "{anchor}". '
                    + nearest(anchor, target["anchors"])
                )
