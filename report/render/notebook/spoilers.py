"""Which cells compute with what a solution made, as far as the names in their code tell."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from report.project.notebook import Cell

# These reach a variable, or an earlier output, without naming it.
_SEE_EVERYTHING = {"_", "__", "In", "Out", "eval", "exec", "globals", "locals", "vars", "whos"}
_CHANGE_NOTHING = {*dir(builtins), "display"}
# A method whose value is used is taken to leave its object alone, unless it is one of these.
_CHANGES_OWNER = re.compile(r"fit|partial_fit|train|solve|pop|setdefault")
_FILE_NAME = re.compile(r"[^\n]*\w\.[A-Za-z]\w{0,7}")
_HARMLESS_MAGIC = re.compile(r"(?m)^%(?:%?time +|%time$|(?:matplotlib|config|precision)\b.*)")


@dataclass(frozen=True)
class _Statement:
    """Its global names. The name of a file counts as one."""

    reads: set[str]
    writes: set[str]
    replaces: set[str] = field(default_factory=set)
    """Those of `writes` that keep nothing of their old values."""
    imports: set[str] = field(default_factory=set)
    defines_code: bool = False


def spoilers(cells: Iterable[Cell]) -> set[int]:
    """The numbers of the code cells whose outputs could show an answer."""
    found: set[int] = set()
    answers, modules = set(_SEE_EVERYTHING), set[str]()
    definitions: dict[str, _Statement] = {}
    for cell in cells:
        for statement in _statements(cell.source) if cell.kind == "code" else ():
            modules = (modules - statement.replaces) | statement.imports
            reached = _with_called(statement, definitions)
            follows_an_answer = bool(found) and any(one.reads & answers for one in reached)
            if cell.has_answers or cell.is_withheld or follows_an_answer:
                found.add(cell.number)
                answers |= {name for one in reached for name in one.writes} - modules
            else:
                answers -= statement.replaces
            if statement.defines_code:
                definitions |= dict.fromkeys(statement.writes, statement)
    return found


def _with_called(statement: _Statement, definitions: dict[str, _Statement]) -> list[_Statement]:
    """A function uses its globals when it is called, which may be after a solution set them."""
    reached, seen = [statement], set[str]()
    for one in reached:  # grows as functions are found
        called = (one.reads & definitions.keys()) - seen
        reached += [_body_of(definitions[name]) for name in called]
        seen |= called
    return reached


def _body_of(definition: _Statement) -> _Statement:
    return _Statement(definition.reads, definition.writes - definition.replaces)


def _statements(source: str) -> list[_Statement]:
    try:
        with warnings.catch_warnings(action="ignore"):  # running it gave them already
            return [_read(node) for node in ast.parse(_HARMLESS_MAGIC.sub("", source)).body]
    except (SyntaxError, ValueError, RecursionError):  # IPython's own syntax: any word may count
        words = {*re.findall(r"\w+", source), *re.findall(r"[\w./-]+", source)}
        return [_Statement(words, words - _CHANGE_NOTHING)]


def _read(statement: ast.stmt) -> _Statement:
    top = symtable.symtable(ast.unparse(_OwnScopes().visit(statement)), "cell", "exec")
    symbols, nodes = list(_globals(top)), list(ast.walk(statement))
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    files = {text for text in texts if isinstance(text, str) and _FILE_NAME.fullmatch(text)}
    used = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    bound = {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
    changed = {name for node in nodes for name in _changed_in_place(node)} & (used | bound)
    replaced = _replaced(statement)
    if isinstance(statement, ast.For):
        used -= replaced - _names(statement.iter)
    return _Statement(
        reads=used | changed | files,
        writes=bound | changed | files,
        replaces=replaced,
        imports={symbol.get_name() for symbol in symbols if symbol.is_imported()},
        defines_code=any(isinstance(node, ast.FunctionDef | ast.Lambda) for node in nodes),
    )


class _OwnScopes(ast.NodeTransformer):
    """From Python 3.12 on, only a generator keeps its variables out of the table around it."""

    def visit(self, node: ast.AST) -> ast.AST:
        match node := self.generic_visit(node):
            case ast.ListComp() | ast.SetComp():
                return ast.GeneratorExp(node.elt, node.generators)
            case ast.DictComp():
                item = ast.Tuple([node.key, node.value], ast.Load())
                return ast.GeneratorExp(item, node.generators)
        return node


def _globals(scope: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (symbol for symbol in scope.get_symbols() if symbol.is_global())
    for inner in scope.get_children():
        yield from _globals(inner)


def _replaced(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=[target, *_]) | ast.For(target=target):
            names = (node for node in ast.walk(target) if isinstance(node, ast.Name))
            return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()


def _changed_in_place(node: ast.AST) -> set[str]:
    """As by `a[0] = 1`, `a += 1`, `a.fit(x)` or `train(a)`."""
    match node:
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            return _names(node.value)
        case ast.AugAssign(target=ast.Name(id=name)):
            return {name}
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner))):
            return _names(owner) - _CHANGE_NOTHING
        case ast.Call(func=ast.Attribute(value=owner, attr=name)) if _CHANGES_OWNER.match(name):
            return _names(owner) - _CHANGE_NOTHING
        case ast.Expr(value=ast.Call(func=ast.Name(id=name)) as call) if (
            name not in _CHANGE_NOTHING
        ):
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            return {argument.id for argument in given if isinstance(argument, ast.Name)}
    return set()


def _names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
