"""Matplotlib's figures as SVG files that are small, look alike and come out the same every time."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.backends.backend_agg
import matplotlib.backends.backend_svg
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec, SubplotParams
from matplotlib.lines import Line2D

from report.execute.results.adapters import figure_of
from report.execute.results.dollars import keep_money_as_text
from report.execute.results.svg import size_in_inches, tidy
from report.fonts import font_files
from report.project.files import BUNDLED
from report.results import Json, write_file

MAX_MARKS, MAX_VERTICES, MAX_ARTISTS = 100, 5_000, 1_000
STYLE = "templates/static/figures.mplstyle"
_WHILE_SAVING: Any = {"svg.hashsalt": "labpress", "svg.fonttype": "none"}
# Agg cannot rasterise a line of many more points in one piece.
_POINTS_AT_ONCE = 10_000
_NO_METADATA = dict.fromkeys(["Date", "Creator", "Type", "Format"])


def _add_fonts() -> None:
    fonts = font_manager.fontManager
    for name, file in font_files().items():
        if name.startswith("sans"):
            fonts.addfont(file)
    # The report's bold is a semibold, and Matplotlib would complain that it finds no bold.
    semibold = font_manager.ttfFontProperty(font_manager.get_font(font_files()["sans-bold"]))
    fonts.ttflist.append(replace(semibold, weight=700))


_add_fonts()


def apply_style() -> None:
    mpl.rcdefaults()  # a matplotlibrc on this machine must not change the output
    for style in (BUNDLED / STYLE, Path(STYLE)):
        if style.is_file():
            mpl.rcParams.update(mpl.rc_params_from_file(style, use_default_template=False))


def save(folder: Path, stem: str, plot: Any, crop: bool = False) -> Json:
    """`crop` fits the picture to what is drawn, as Jupyter does."""
    figure, file = figure_of(plot), f"figures/{stem}.svg"
    keep_money_as_text(figure)
    _rasterise_dense_marks(figure)
    if not crop and _is_a_grid_without_layout(figure):
        crop = _has_own_margins(figure)  # which may have been chosen for another size of figure
        if not crop:
            # A colour bar has already taken its room in a way that only the tight layout knows.
            figure.set_layout_engine("tight" if _has_colour_bar(figure) else "constrained")
    text = io.StringIO()
    chunk = mpl.rcParams["agg.path.chunksize"] or _POINTS_AT_ONCE
    with mpl.rc_context(_WHILE_SAVING | {"agg.path.chunksize": chunk}):
        figure.savefig(
            text, format="svg", metadata=_NO_METADATA, bbox_inches="tight" if crop else None
        )
    svg = tidy(text.getvalue())
    write_file(folder, file, svg)
    return {"file": file, "kind": "plot", **size_in_inches(svg), **_about(figure)}


def _is_a_grid_without_layout(figure: Figure) -> bool:
    """Laid out only now, so that the experiment's own calls work as they do in a script."""
    are_in_a_grid = [axes.get_subplotspec() and axes.get_in_layout() for axes in figure.axes]
    return bool(are_in_a_grid) and all(are_in_a_grid) and figure.get_layout_engine() is None


def _has_own_margins(figure: Figure) -> bool:
    usual = vars(SubplotParams())
    grids = [grid for axes in figure.axes if isinstance(grid := axes.get_gridspec(), GridSpec)]
    is_placed = any(axes.get_axes_locator() for axes in figure.axes)
    is_spaced = any(grid.locally_modified_subplot_params() for grid in grids)
    return vars(figure.subplotpars) != usual or is_spaced or is_placed


def _has_colour_bar(figure: Figure) -> bool:
    return any(axes.get_label() == "<colorbar>" for axes in figure.axes)


def _rasterise_dense_marks(figure: Figure) -> None:
    for axes in figure.axes:
        marks = [*axes.collections, *axes.lines, *axes.patches]
        for artist in marks:
            if len(marks) > MAX_ARTISTS or _is_dense(artist):
                artist.set_rasterized(True)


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
    """Its own words, and whether its colours stand for numbers."""
    words = [figure.get_suptitle()]
    for axes in figure.axes:
        words += [axes.get_title(side) for side in ("left", "center")]
        words.append(" against ".join(filter(None, [axes.get_ylabel(), axes.get_xlabel()])))
    coded = _has_colour_bar(figure) or any(axes.images for axes in figure.axes)
    description = ". ".join(dict.fromkeys(filter(None, words)))
    return {"description": description, "colour_scale": coded}
