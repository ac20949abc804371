"""The kinds of result that become files: how each is recognised, and what saves it."""

import dataclasses
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from report.results import Json

DISPLAY_METHODS = {
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "text/html": "_repr_html_",
    "text/latex": "_repr_latex_",
    "text/markdown": "_repr_markdown_",
}


@dataclass(frozen=True)
class Adapter:
    """`saver` names a function of this package, which is imported only once it is needed.

    It takes a folder, a stem and the value, and returns the entry for results.json.
    """

    accepts: Callable[[Any], bool]
    saver: str

    def save(self, folder: Path, stem: str, value: Any) -> Json:
        module, function = self.saver.split(".")
        return dict(
            getattr(import_module(f"{__package__}.{module}"), function)(folder, stem, value)
        )


def is_a(value: object, module: str, *classes: str) -> bool:
    """isinstance, without importing a library that the experiment did not."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, c) for c in classes))


def figure_of(value: Any) -> Any:
    """The figure behind a Figure, Axes, array of Axes, or a seaborn or scikit-learn plot."""
    is_record = dataclasses.is_dataclass(value) or isinstance(value, Mapping | tuple)
    if is_record or "matplotlib.figure" not in sys.modules:
        return None
    if is_a(value, "numpy", "ndarray") and value.dtype == object and value.size:
        figures = set(map(figure_of, value.flat))
        return figures.pop() if len(figures) == 1 else None
    figure: Any = getattr(value, "figure_", None) or getattr(value, "figure", None)
    return figure.figure if is_a(figure, "matplotlib.figure", "FigureBase") else None


def _of(module: str, *classes: str) -> Callable[[Any], bool]:
    return lambda value: is_a(value, module, *classes)


def _is_matrix(value: Any) -> bool:
    return is_a(value, "numpy", "ndarray") and value.ndim == 2 and value.dtype.kind in "biufU"


def _displays_itself(value: Any) -> bool:
    methods = ["_repr_mimebundle_", *DISPLAY_METHODS.values()]
    return any(callable(getattr(type(value), method, None)) for method in methods)


PLOT = Adapter(lambda value: figure_of(value) is not None, "figures.save")
ADAPTERS = (
    Adapter(_of("report.results", "File"), "files.save"),
    Adapter(_of("pandas", "DataFrame", "Series"), "tables.save"),
    Adapter(_of("polars", "DataFrame", "LazyFrame", "Series"), "columns.save_polars"),
    Adapter(_of("pyarrow", "Table", "RecordBatch"), "columns.save_arrow"),
    Adapter(_of("duckdb", "DuckDBPyRelation"), "columns.save_relation"),
    Adapter(_of("pandas.io.formats.style", "Styler"), "formatted.save_styler"),
    Adapter(_of("statsmodels.iolib.summary", "Summary"), "formatted.save_summary"),
    Adapter(_of("statsmodels.iolib.summary2", "Summary"), "formatted.save_summary"),
    Adapter(_of("statsmodels.iolib.table", "SimpleTable"), "formatted.save_summary"),
    Adapter(_of("great_tables", "GT"), "formatted.save_great_table"),
    Adapter(_of("plotly.basedatatypes", "BaseFigure"), "charts.save_plotly"),
    Adapter(_of("altair", "TopLevelMixin"), "charts.save_altair"),
    PLOT,
)
MATRIX = Adapter(_is_matrix, "columns.save_matrix")
"""A matrix is a table, and also stays among the values, as a list of rows."""
LAST_RESORT = Adapter(_displays_itself, "displays.save")
"""For what is neither of a kind above, nor a value or a collection of them."""
