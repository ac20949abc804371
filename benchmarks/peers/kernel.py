"""What a peer's cells call: a study's results, shown as labpress shows them."""

import inspect
import re
import shutil
import sys
import warnings
from functools import cache
from importlib import import_module
from pathlib import Path

from report.execute.results.saving import apply_style, save_results
from report.render.language.language import Language
from report.results import Json, table_rows

language = Language()


def escaped(text: str) -> str:
    return re.sub(r"([\\`*_$<>\[\]|@#~^])", r"\\\1", text)


class Markdown(str):
    def _repr_markdown_(self) -> str:
        return str(self)


def text(value: object) -> Markdown:
    return Markdown(escaped(language.show(value)))


def tex(value: object) -> Markdown:
    return Markdown(language.show(value).replace("%", r"\%").replace("\xa0", " "))


class Study:
    """Runs an experiment and saves its results, with labpress's style and rasterising."""

    def __init__(self, name: str, params: Json) -> None:
        self._folder, self._package = Path(f"{name}-out"), f"experiments.{name}"
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        apply_style()
        with warnings.catch_warnings(action="ignore"):  # or a notebook would print them
            returned = import_module(self._package).run(**params)
            self._results = save_results(self._folder, returned)
        self.values = self._results.values
        self.rows = cache(self._rows)

    def table(self, key: str, heads: Json, formats: Json, count: int) -> Markdown:
        rows = self.rows(key)[:count]
        columns = []
        for name, head in heads.items():
            values = [row[name] for row in rows]
            style = language.column_style(name, values)
            cells = [
                language.formatted(v, formats[name]) if name in formats else style(v)
                for v in values
            ]
            # Pandoc shares out a table's width by the length of these rules.
            rule = "-" * min(max(map(len, [head, *cells])), 40)
            has_numbers = any(isinstance(value, int | float) for value in values)
            columns.append(
                [head, f"-{rule}:" if has_numbers else f":{rule}-", *map(escaped, cells)]
            )
        return Markdown("\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)))

    def listing(self, name: str) -> Markdown:
        own = (module for key, module in list(sys.modules.items()) if key.startswith(self._package))
        function = next(vars(module)[name] for module in own if name in vars(module))
        return Markdown(f"```python\n{inspect.getsource(function)}```")

    def _rows(self, key: str) -> list[Json]:
        return list(table_rows(self._folder, self._results.tables[key]))
