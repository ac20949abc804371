"""What a function's code does and which names it reaches, whatever its comments and layout."""

import dis
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from types import CodeType

_GLOBAL = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS", "STORE_GLOBAL", "DELETE_GLOBAL"}
_MEMBER = {"LOAD_ATTR", "LOAD_METHOD"}
_PADDING = {"NOP", "EXTENDED_ARG"}
_NAME = re.compile(r"[^\W\d]\w*")
# Libraries look up the names in a model's formula or in SQL among their caller's globals.
_FORMULA_OR_SQL = re.compile(r"(?is)~|\bselect\b.*\bfrom\b|^\s*from\b")
_QUERY_VARIABLE = re.compile(rf"@({_NAME.pattern})")


@dataclass(frozen=True)
class Key:
    """The text in square brackets, as in CONFIG["seed"]."""

    text: str


Path = tuple[str, *tuple[str | Key, ...]]


@dataclass(frozen=True)
class Outline:
    steps: tuple[object, ...]
    paths: tuple[Path, ...]
    """Each global that it uses, with the attributes and items that it takes straight from it."""
    imports: tuple[tuple[str, tuple[str, ...], int], ...]
    """Each import's module, names and number of dots."""
    names: frozenset[str]


@cache
def outline(code: CodeType) -> Outline:
    found = [step for step in dis.get_instructions(code) if step.opname not in _PADDING]
    inner = [outline(value) for value in code.co_consts if isinstance(value, CodeType)]
    paths: list[Path] = []
    imports = []
    for at, step in enumerate(found):
        if step.opname in _GLOBAL:
            paths.append((str(step.argval), *_members(found[at + 1 :])))
        elif step.opname == "IMPORT_NAME":
            imports.append((step.argval, found[at - 1].argval or (), found[at - 2].argval))
        elif step.opcode in dis.hasconst and isinstance(step.argval, str):
            paths += [(name,) for name in names_in_text(step.argval)]
    shape = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_varnames)
    return Outline(
        steps=(*shape, code.co_exceptiontable, *map(_step, found)),
        paths=(*paths, *(path for part in inner for path in part.paths)),
        imports=(*imports, *(wanted for part in inner for wanted in part.imports)),
        names=frozenset(code.co_names).union(*(part.names for part in inner)),
    )


def names_in_text(text: str) -> Iterator[str]:
    yield from (_NAME if _FORMULA_OR_SQL.search(text) else _QUERY_VARIABLE).findall(text)


def _members(steps: Sequence[dis.Instruction]) -> Iterator[str | Key]:
    later = iter(steps)
    for step in later:
        is_text = step.opname == "LOAD_CONST" and isinstance(step.argval, str)
        if step.opname in _MEMBER:
            yield step.argval
        elif is_text and _takes_an_item(next(later)):
            yield Key(step.argval)
        else:
            return


def _takes_an_item(step: dis.Instruction) -> bool:
    return step.opname == "BINARY_SUBSCR" or (step.opname, step.argrepr) == ("BINARY_OP", "[]")


def _step(step: dis.Instruction) -> tuple[str, object]:
    if isinstance(step.argval, CodeType):
        return step.opname, outline(step.argval).steps
    is_named = step.opcode in dis.hasconst or step.opcode in dis.hasname
    return step.opname, repr(_ordered(step.argval)) if is_named else step.arg


def _ordered(constant: object) -> object:
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
