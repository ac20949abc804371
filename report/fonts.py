"""The fonts of pages, PDFs and figures, which come from installed packages."""

from importlib.util import find_spec
from pathlib import Path

# Each published file's package, and its place there.
_FONTS = {
    "serif": ("font_source_serif_pro", "files/SourceSerifPro-Regular.ttf"),
    "serif-italic": ("font_source_serif_pro", "files/SourceSerifPro-It.ttf"),
    "serif-bold": ("font_source_serif_pro", "files/SourceSerifPro-Semibold.ttf"),
    "serif-bold-italic": ("font_source_serif_pro", "files/SourceSerifPro-SemiboldIt.ttf"),
    "sans": ("fontpkg_fira_sans", "files/FiraSans-Regular.ttf"),
    "sans-italic": ("fontpkg_fira_sans", "files/FiraSans-Italic.ttf"),
    "sans-bold": ("fontpkg_fira_sans", "files/FiraSans-SemiBold.ttf"),
    "mono": ("fontpkg_ibm_plex_mono", "files/IBMPlexMono-Regular.ttf"),
    "symbols": ("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf"),
}


def font_files() -> dict[str, Path]:
    def folder(package: str) -> Path:
        spec = find_spec(package)
        assert spec and spec.origin, f"the package {package} is not installed"
        return Path(spec.origin).parent

    return {name: folder(package) / file for name, (package, file) in _FONTS.items()}
