"""Outputs as the entries of outputs.json, with their pictures and HTML in files."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from report.execute.notebook.outputs import Output
from report.execute.results.adapters import is_a
from report.execute.results.displays import save_display
from report.results import Json

_SAVED_FIGURE = "application/vnd.labpress.figure+json"
_PARTS_OF_FIGURES = (
    ("matplotlib.artist", "Artist"),
    ("matplotlib.colorbar", "Colorbar"),
    ("matplotlib.container", "Container"),
    ("seaborn.axisgrid", "Grid"),
    ("seaborn.axisgrid", "JointGrid"),
)
_TEXTS = {"text/markdown": "markdown", "text/latex": "latex", "text/plain": "value"}


class Saver:
    """An entry has a `kind`, its `content`, and the number of the cell that last wrote it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._counts = Counter[int]()

    def bundle_of(self, shown: Any, cell: int) -> Json | None:
        """A figure is drawn at once, as the notebook may go on to change it."""
        if not is_a(shown, "matplotlib.figure", "Figure"):
            return {} if _is_left_over_from_plotting(shown) else None
        if not (shown.axes or shown.artists or shown.images or shown.lines or shown.texts):
            return {}
        from report.execute.results import figures

        entry = figures.save(self._folder, self._new_stem(cell), shown, crop=True)
        return {_SAVED_FIGURE: entry, "text/plain": repr(shown)}

    def entries(self, outputs: list[Output]) -> Iterator[Json]:
        for output in outputs:
            if found := self._kind_and_content(output):
                yield {"kind": found[0], "content": found[1], "written_by": output.written_by}

    def _kind_and_content(self, output: Output) -> tuple[str, str | Json] | None:
        if output.printed:
            return "printed", output.printed
        if output.error:
            return "error", output.error
        bundle, stem = output.bundle, self._new_stem(output.written_by)
        if _SAVED_FIGURE in bundle:
            return "display", bundle[_SAVED_FIGURE]
        # As in Jupyter, only HTML comes before these. SymPy offers a picture of each formula too.
        is_text = "text/html" not in bundle and {"text/markdown", "text/latex"} & bundle.keys()
        if not is_text and (entry := save_display(self._folder, stem, bundle, output.metadata)):
            return "display", entry
        if "application/json" in bundle:
            return "value", json.dumps(bundle["application/json"], indent=2, default=str)
        if "application/javascript" in bundle:  # it would act on Jupyter's own page
            return None
        texts = ((kind, str(bundle[mime])) for mime, kind in _TEXTS.items() if mime in bundle)
        return next(texts, None)

    def _new_stem(self, cell: int) -> str:
        self._counts[cell] += 1
        return f"cell-{cell}-{self._counts[cell]}"


def _is_left_over_from_plotting(shown: Any) -> bool:
    """Such as a line or a legend. Its text is only an address, and its figure is about to show."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    first = shown[0] if type(shown) is list and shown else shown
    is_drawn = any(is_a(first, module, name) for module, name in _PARTS_OF_FIGURES)
    return bool(is_drawn and pyplot and pyplot.get_fignums())
