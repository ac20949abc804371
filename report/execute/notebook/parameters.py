"""A notebook's parameters: the assignments in its cells tagged "parameters"."""

import ast
import datetime
import re
import typing
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report.errors import InputError
from report.execute.signature import Parameter, Signature
from report.project.notebook import Code

_PLAIN_KINDS = (bool, int, float, str, list, tuple, dict)
_MADE_BY = {"Path": Path, "date": datetime.date}
_TYPE_NAMES = vars(typing) | {"Path": Path, "date": datetime.date, "datetime": datetime}
_MAGIC = re.compile(r"(?m)^[%!]")


@dataclass(frozen=True)
class _Assignment:
    name: str
    value: ast.expr
    annotation: ast.expr | None


def signature_of(notebook: Path, cells: Iterable[Code]) -> Signature:
    """Nothing is run, so a default that has to be computed is given as its source."""
    parameters = {}
    for cell in (cell for cell in cells if "parameters" in cell.tags):
        try:
            for found in _assignments(cell.source):
                parameters[found.name] = _parameter(found, cell.source)
        except (SyntaxError, NameError, AttributeError) as error:
            problem = f'the cell tagged "parameters" cannot be read: {error}'
            raise InputError(f"{notebook.name}: {problem}.") from None
    return Signature(notebook.name, "", parameters, takes_any=False)


def with_values(source: str, expressions: Mapping[str, str]) -> str:
    """The cell with these in place of its defaults, so that what it derives from them follows."""
    lines = source.encode().split(b"\n")  # the columns of a syntax tree count bytes
    for found in reversed(list(_assignments(source))):
        if found.name in expressions:
            first, last = found.value.lineno - 1, (found.value.end_lineno or 0) - 1
            before = lines[first][: found.value.col_offset]
            after = lines[last][found.value.end_col_offset :]
            lines[first : last + 1] = [before + expressions[found.name].encode() + after]
    return b"\n".join(lines).decode()


def _assignments(source: str) -> Iterator[_Assignment]:
    for statement in ast.parse(_MAGIC.sub("#", source)).body:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                yield _Assignment(name, value, None)
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
                yield _Assignment(name, value, annotation)


def _parameter(found: _Assignment, source: str) -> Parameter:
    kind: Any
    try:
        default = ast.literal_eval(found.value)
        kind = type(default) if isinstance(default, _PLAIN_KINDS) else Any
    except (ValueError, TypeError):
        default = ast.unparse(found.value)
        kind = _MADE_BY.get(default.partition("(")[0].rpartition(".")[2], Any)
    if found.annotation:
        kind = eval(ast.unparse(found.annotation), dict(_TYPE_NAMES))
    last_line = source.encode().split(b"\n")[(found.value.end_lineno or 0) - 1]
    comment = last_line[found.value.end_col_offset :].decode().partition("#")[2]
    return Parameter(kind, default, comment.strip())
