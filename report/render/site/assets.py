"""The styles, scripts and fonts that all pages share."""

import shutil
from codecs import BOM_UTF8
from pathlib import Path

from report.fonts import write_fonts
from report.project.files import BUNDLED, layers

SCRIPTS = ("page", "theme", "matching", "search", "landing", "sorting", "reading")
"""The parts of site.js, in templates/scripts. They are joined, as a page on disk has no modules."""

STYLES = ("fonts.css", "document.css", "maths.css", "exhibits.css", "notebook.css")
"""The parts of document.css. They are joined, so that a project's layouts need not list them."""


def copy_assets(folder: Path) -> None:
    parts = [(BUNDLED / f"templates/scripts/{name}.js").read_bytes() for name in SCRIPTS]
    (folder / "site.js").write_bytes(b'"use strict";\n(() => {\n%b})();\n' % b"\n".join(parts))
    write_fonts(folder / "fonts")
    files: dict[str, Path] = {}
    for static in reversed(layers(Path.cwd(), "templates/static")):
        if static.is_dir():
            files |= {file.relative_to(static).as_posix(): file for file in static.rglob("*")}
    styles = [files.pop(name).read_bytes() for name in STYLES]
    (folder / "document.css").write_bytes(b"\n".join(s.removeprefix(BOM_UTF8) for s in styles))
    for name, file in files.items():
        if file.is_file() and file.suffix != ".mplstyle" and "/." not in f"/{name}":
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)
