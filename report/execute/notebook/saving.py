"""Outputs as the entries of outputs.json, with their pictures and HTML in files."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from report.execute.notebook.outputs import Output
from report.execute.results.displays import save_display
from report.results import Json

_SAVED_FIGURE = "application/vnd.labpress.figure+json"
_TEXTS = {"text/markdown": "markdown", "text/latex": "latex", "text/plain": "value"}


class Saver:
    """An entry has a `kind`, its `content`, and the number of the cell that last wrote it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._counts = Counter[int]()

    def bundle_of(self, shown: object, cell: int) -> Json | None:
        """A figure is drawn at once, as the notebook may go on to change it."""
        module = sys.modules.get("matplotlib.figure")
        if not module or not isinstance(shown, module.Figure):
            return None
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
        return next(
            ((kind, str(bundle[mime])) for mime, kind in _TEXTS.items() if mime in bundle), None
        )

    def _new_stem(self, cell: int) -> str:
        self._counts[cell] += 1
        return f"cell-{cell}-{self._counts[cell]}"
