"""What a peer's cells call: a study's results, shown as labpress shows them."""

import os
import re
import shutil
import warnings
from functools import cache
from importlib import import_module
from pathlib import Path

from report.execute.results import figures, tables
from report.execute.results.values import Sorter
from report.project.files import experiment_sources
from report.render.exhibits.listings import source_of
from report.render.language import numbers
from report.render.source.literal import as_tex, literal
from report.results import Json, table_rows
from report.workers.pool import JOBS_VARIABLE


def escaped(text: str) -> str:
    return re.sub(r"([\\`*_$<>\[\]|@#~^])", r"\\\1", text)


class Markdown(str):
    def _repr_markdown_(self) -> str:
        return str(self)


def text(value: object) -> Markdown:
    return Markdown(escaped(numbers.show(value)))


def tex(value: object) -> Markdown:
    return Markdown(as_tex(str(literal(value))))


class Study:
    """Runs an experiment and saves its figures, with labpress's style and rasterising."""

    def __init__(self, name: str, experiment: str, params: Json) -> None:
        self._folder, self._experiment, self._sorted = Path(f"{name}-out"), experiment, Sorter()
        figures.apply_style()
        with warnings.catch_warnings(action="ignore"):  # or a notebook would print them
            returned = import_module(f"experiments.{experiment}").run(**params)
        self.values = self._sorted.sort(returned)
        self.rows = cache(self._rows)
        self._folder.mkdir(exist_ok=True)

    def save_figures(self, keys: list[str]) -> None:
        os.environ[JOBS_VARIABLE] = "1"  # a kernel has threads, so it must not fork
        shutil.rmtree(self._folder / "figures", ignore_errors=True)
        shown = {key: self._sorted.figures[key] for key in keys}
        figures.save_all(self._folder, shown, {key: key for key in keys})

    def table(self, key: str, heads: Json, formats: Json, count: int) -> Markdown:
        rows = self.rows(key)[:count]
        columns = []
        for name, head in heads.items():
            values = [row[name] for row in rows]
            style = numbers.column_style(name, values)
            cells = [
                numbers.formatted(v, formats[name]) if name in formats else style(v) for v in values
            ]
            # Pandoc shares out a table's width by the length of these rules.
            rule = "-" * min(max(map(len, [head, *cells])), 40)
            rule = f"-{rule}:" if any(map(numbers.is_number, values)) else f":{rule}-"
            columns.append([head, rule, *map(escaped, cells)])
        return Markdown("\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)))

    def listing(self, name: str) -> Markdown:
        code = source_of(name, code_of(self._experiment, Path()), self._experiment)
        return Markdown(f"```python\n{code}\n```")

    def _rows(self, key: str) -> list[Json]:
        saved = tables.save(self._folder, key, key, self._sorted.tables[key])
        return list(table_rows(self._folder, saved))


def code_of(experiment: str, root: Path) -> dict[str, str]:
    files = experiment_sources(experiment, root)
    return {file.relative_to(root).as_posix(): file.read_text("utf-8") for file in files}
