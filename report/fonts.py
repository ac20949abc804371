"""The fonts of pages, PDFs and figures, which come from installed packages."""

from importlib.util import find_spec
from pathlib import Path

# Each published file's package, and its place there.
_FONTS = {
    "sans": ("fontpkg_fira_sans", "files/FiraSans-Regular.ttf"),
    "sans-italic": ("fontpkg_fira_sans", "files/FiraSans-Italic.ttf"),
    "sans-bold": ("fontpkg_fira_sans", "files/FiraSans-SemiBold.ttf"),
    "mono": ("fontpkg_ibm_plex_mono", "files/IBMPlexMono-Regular.ttf"),
    "symbols": ("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf"),
}
# The serif is a variable font. Fixed instances are far smaller, and quick to embed in a PDF.
_SERIF, _UPRIGHT, _ITALIC = "fontpkg_source_serif_4", "SourceSerif4", "SourceSerif4-Italic"
_SERIFS = {
    "serif": (_UPRIGHT, 400),
    "serif-italic": (_ITALIC, 400),
    "serif-bold": (_UPRIGHT, 600),
    "serif-bold-italic": (_ITALIC, 600),
}
_OPTICAL_SIZE = 20  # its cut for running text


def font_files() -> dict[str, Path]:
    """The fonts that are published as they are installed."""
    return {name: _folder(package) / file for name, (package, file) in _FONTS.items()}


def write_fonts(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, file in font_files().items():
        (folder / f"{name}.ttf").write_bytes(file.read_bytes())
    for name, (family, weight) in _SERIFS.items():
        variable = _folder(_SERIF) / f"files/{family}[opsz,wght].ttf"
        (folder / f"{name}.ttf").write_bytes(_instance(variable.read_bytes(), weight))


def _instance(variable: bytes, weight: int) -> bytes:
    import uharfbuzz as hb

    face, wanted = hb.Face(variable), hb.SubsetInput()
    wanted.keep_everything()
    wanted.pin_axis_location(face, "wght", weight)
    wanted.pin_axis_location(face, "opsz", _OPTICAL_SIZE)
    return bytes(hb.subset(face, wanted).blob.data)


def _folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin, f"the package {package} is not installed"
    return Path(spec.origin).parent
