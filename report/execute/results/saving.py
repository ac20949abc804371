"""Writing what an experiment returned."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from report.execute.results.values import Sorter
from report.results import Results, file_stems


def apply_style() -> None:
    from report.execute.results import figures

    figures.apply_style()


def save_results(folder: Path, returned: Mapping[str, Any]) -> Results:
    sorter = Sorter()
    results = Results(values=sorter.sort(returned))
    stems = file_stems([*sorter.tables, *sorter.figures])
    for key, table in sorter.tables.items():
        from report.execute.results import tables

        results.tables[key] = tables.save(folder, stems[key], key, table)
    if sorter.figures:
        from report.execute.results import figures

        results.figures.update(figures.save_all(folder, sorter.figures, stems))
    return results
