"""Writing what an experiment returned."""

import shutil
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from report.errors import InputError
from report.execute.failures import users_code
from report.execute.results.adapters import PLOT, figure_of, is_a
from report.execute.results.values import Sorter
from report.results import Results, file_stems


def apply_style() -> None:
    from report.execute.results import figures

    figures.apply_style()


def save_results(folder: Path, returned: Mapping[str, Any]) -> Results:
    sorter = Sorter()
    results = Results(values=sorter.sort(returned))
    stems = file_stems(sorter.set_aside)
    repeats = _repeats(
        {key: v for key, (adapter, v) in sorter.set_aside.items() if adapter is PLOT}
    )
    piles = {"tables": results.tables, "figures": results.figures, "downloads": results.files}
    for key, (adapter, value) in sorter.set_aside.items():
        if key in repeats:  # a second layout would shift it
            first = results.figures[repeats[key]]
            entry = first | {"file": f"figures/{stems[key]}.svg"}
            shutil.copyfile(folder / first["file"], folder / entry["file"])
        else:
            failure = f'The result "{key}" cannot be published'
            try:
                with users_code(failure):
                    entry = adapter.save(folder, stems[key], value)
            except InputError as error:
                raise InputError(f"{failure}. {error}") from None
        piles[entry["file"].partition("/")[0]][key] = entry
    return results


def _repeats(plots: Mapping[str, Any]) -> dict[str, str]:
    """For each plot whose figure an earlier result holds too, that result's key."""
    first_on_figure: dict[int, str] = {}
    first_as_object: dict[int, str] = {}
    repeats = {}
    for key, plot in plots.items():
        twin = first_as_object.setdefault(id(plot), key)
        if twin != key and is_a(plot, "matplotlib.axes", "Axes"):
            raise InputError(
                f'The results "{twin}" and "{key}" are the same Axes, so each would show both '
                "plots. Call plt.figure() before each plot, or give each its own ax=."
            )
        if (first := first_on_figure.setdefault(id(figure_of(plot)), key)) != key:
            repeats[key] = first
            message = f'The results "{first}" and "{key}" are one figure, and each shows all of it.'
            warnings.warn(message, stacklevel=1)
    return repeats
