"""Finding Pango, the one part of labpress that pip cannot install."""

import os
import platform
import sys
import warnings
from contextlib import suppress
from importlib import import_module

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
_HOMEBREW = ("/opt/homebrew", "/usr/local")
_SYSTEM_LIBRARIES = ("/usr/local/lib", "/usr/lib")


def load_weasyprint() -> None:
    """It opens Pango as it is imported."""
    if "weasyprint" in sys.modules:
        return
    wanted = _environment_for_search()
    before = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.update(wanted)
    try:
        with warnings.catch_warnings(action="ignore"):  # it warns again when it matters
            import_module("weasyprint")
    except OSError:
        problem = "PDFs need the Pango library, so only the pages were built."
        raise PangoMissingError(f"{problem} Install it with:\n  {install_command()}") from None
    finally:
        for name in wanted:
            del os.environ[name]
        os.environ.update(before)


def install_command() -> str:
    systems = {sys.platform}
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        systems |= {release["ID"], *release.get("ID_LIKE", "").split()}
    fitting = (line for names, line in _COMMANDS.items() if systems.intersection(names.split()))
    return next(fitting, "your system's package manager (pango and harfbuzz-subset)")


def _environment_for_search() -> dict[str, str]:
    """The variables that `ctypes.util.find_library` reads."""
    if platform.system() == "Darwin":  # only Homebrew's own Python looks in Homebrew's folder
        prefixes = filter(None, [os.environ.get("HOMEBREW_PREFIX"), *_HOMEBREW])
        own = filter(None, [os.environ.get("DYLD_FALLBACK_LIBRARY_PATH")])
        folders = [*own, *(f"{prefix}/lib" for prefix in prefixes), *_SYSTEM_LIBRARIES]
        return {"DYLD_FALLBACK_LIBRARY_PATH": ":".join(folders)}
    if platform.system() == "Linux":  # or a compiler is started for each of the Windows names
        return {"PATH": ""}
    return {}
