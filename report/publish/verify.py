"""How a published site differs from results that have just been computed."""

from collections.abc import Iterator
from pathlib import Path

from report.results import Results, flatten
from report.tracking.fingerprints import file_digest

_ABSENT = "(none)"


def differences(results: dict[str, Path], out: Path) -> Iterator[str]:
    for name, folder in results.items():
        try:
            published = Results.load(out / name)
            found = list(_compare(published, out / name, Results.load(folder), folder))
        except (OSError, ValueError, TypeError, AttributeError, KeyError):
            found = ["results.json is missing or damaged"]
        yield from (f"{name}: {difference}" for difference in found)
    for file in sorted(out.glob("*/results.json")):
        if file.parent.name not in results:
            yield f"{file.parent.name}: is published, but is no longer in the project"


def _compare(published: Results, site: Path, fresh: Results, computed: Path) -> Iterator[str]:
    for kind in ("values", "params"):
        old, new = flatten(getattr(published, kind)), flatten(getattr(fresh, kind))
        for key in old | new:
            if (key in old, old.get(key)) != (key in new, new.get(key)):
                was, now = (repr(side[key])[:80] if key in side else _ABSENT for side in (old, new))
                yield f"{key} is published as {was}, and is now {now}"
    for file in dict.fromkeys(
        t["file"] for t in [*published.tables.values(), *fresh.tables.values()]
    ):
        if file_digest(site / file) != file_digest(computed / file):
            yield f"{file} differs"
