"""Figures as SVG files that are small, look alike and come out the same every time."""

import io
import os
import re
import warnings
from collections.abc import Callable
from pathlib import Path

import matplotlib as mpl
import matplotlib.backends.backend_agg
import matplotlib.backends.backend_svg
from matplotlib import cbook, font_manager
from matplotlib.artist import Artist
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser

from report.execute.loading import users_code
from report.execute.results.svg import tidy
from report.fonts import font_files
from report.project.files import BUNDLED
from report.results import Json
from report.tracking.ledger import ledger
from report.workers.pool import FORKS, JOBS_VARIABLE

MAX_MARKS, MAX_VERTICES = 100, 5_000
STYLE = "templates/static/figures.mplstyle"
_MONEY = re.compile(r"[^$]*\$(?:[^$]*\s\$|[^$]*\$\d|\s)")
_looks_like_maths = cbook.is_math_text

for _name, _file in font_files().items():
    if _name.startswith("sans"):
        font_manager.fontManager.addfont(_file)


def apply_style() -> None:
    mpl.rcdefaults()  # a matplotlibrc on this machine must not change the output
    for style in (BUNDLED / STYLE, Path(STYLE)):
        ledger.note_path("file", style)
        with ledger.paused():
            if style.is_file():
                mpl.rcParams.update(mpl.rc_params_from_file(style, use_default_template=False))
    cbook.is_math_text = _is_maths


def _is_maths(s: str) -> bool:
    """Labels often come from data, so money and broken formulas are drawn as they stand."""
    if not _looks_like_maths(s) or _MONEY.match(s):
        return False
    try:
        MathTextParser("path").parse(s)
    except ValueError:
        return False
    return True


def save_all(folder: Path, figures: dict[str, Figure], stems: dict[str, str]) -> Json:
    (folder / "figures").mkdir()
    files = {key: f"figures/{stems[key]}.svg" for key in figures}
    # A figure that stands under two keys is drawn once: a second layout would shift it.
    first = {id(figure): key for key, figure in reversed(figures.items())}
    keys = [key for key in figures if first[id(figures[key])] == key]
    with ledger.paused():  # the output does not depend on it
        cores = int(os.environ[JOBS_VARIABLE])
    shares = max(1, min(cores, len(keys) // 2)) if FORKS else 1

    def draw(share: int) -> None:
        for key in keys[share::shares]:
            with users_code(f'The figure "{key}" cannot be drawn'):
                svg = _svg(figures[key])
            (folder / files[key]).write_bytes(svg.encode(errors="replace"))

    with ledger.paused(), warnings.catch_warnings(action="ignore"):
        helpers = {share: _fork(draw, share) for share in range(1, shares)}
        draw(0)
        for share, process in helpers.items():
            if os.waitpid(process, 0)[1]:
                draw(share)  # to meet its error here
    for key in figures.keys() - keys:
        (folder / files[key]).write_bytes((folder / files[first[id(figures[key])]]).read_bytes())
    return {key: {"file": files[key], **_about(figure)} for key, figure in figures.items()}


def _fork(draw: Callable[[int], None], share: int) -> int:
    if process := os.fork():
        return process
    try:
        draw(share)
        os._exit(0)
    finally:
        os._exit(1)


def _svg(figure: Figure) -> str:
    for axes in figure.axes:
        marks = [*axes.collections, *axes.lines, *axes.patches]
        crowded = len(marks) > 10 * MAX_MARKS
        for artist in marks:
            if crowded or _is_dense(artist):
                artist.set_rasterized(True)
    text = io.StringIO()
    with mpl.rc_context({"svg.hashsalt": "labpress", "svg.fonttype": "none"}):
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"])
        )
    return tidy(text.getvalue())


def _is_dense(artist: Artist) -> bool:
    if isinstance(artist, Line2D):
        has_markers = artist.get_marker() not in ("None", "none", "", " ", None)
        return len(artist.get_path()) > (MAX_MARKS if has_markers else MAX_VERTICES)
    if isinstance(artist, Collection):
        paths = artist.get_paths()
        count = max(len(paths), len(artist.get_offsets()))  # type: ignore[arg-type]
        return count > MAX_MARKS or sum(map(len, paths)) > MAX_VERTICES
    return False


def _about(figure: Figure) -> Json:
    """Its size in inches, its own words, and whether its colours stand for numbers."""
    words = [figure.get_suptitle()]
    coded = False
    for axes in figure.axes:
        words += [axes.get_title(side) for side in ("left", "center")]
        words.append(" against ".join(filter(None, [axes.get_ylabel(), axes.get_xlabel()])))
        coded = coded or bool(axes.images) or axes.get_label() == "<colorbar>"
    width, height = (round(float(side), 2) for side in figure.get_size_inches())
    description = ". ".join(dict.fromkeys(filter(None, words)))
    return {"width": width, "height": height, "description": description, "colour_scale": coded}
