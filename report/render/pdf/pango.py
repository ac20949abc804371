"""How to get Pango, the one part of labpress that pip cannot install."""

import platform
import sys
from contextlib import suppress

from report.errors import PangoMissingError

_COMMANDS = {
    "debian ubuntu": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora rhel": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "apk add pango harfbuzz-subset",
    "suse": "sudo zypper install libpango-1_0-0 libharfbuzz-subset0",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in MSYS2)",
}


def missing_pango() -> PangoMissingError:
    systems = {sys.platform}
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        systems |= {release["ID"], *release.get("ID_LIKE", "").split()}
    fitting = (line for names, line in _COMMANDS.items() if systems.intersection(names.split()))
    remedy = next(fitting, "your system's package manager (pango and harfbuzz-subset)")
    return PangoMissingError(
        f"PDFs need the Pango library, so only the pages were built. Install it with:\n  {remedy}"
    )
