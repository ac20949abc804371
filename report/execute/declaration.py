"""The `run` of an experiment without its body, where that can be had without running the rest."""

import ast
import builtins
import copy
import sys
from pathlib import Path

from report.project.imports import all_imports, experiment_file, parsed

_LIGHT = sys.stdlib_module_names | {"report"}


def declaration_of(experiment: str, root: Path) -> ast.Module | None:
    """A module with the same parameters, or None if they depend on code that has to run."""
    file = experiment_file(experiment, root)
    return _declaration(file.read_bytes()) if file else None


def _declaration(source: bytes) -> ast.Module | None:
    statements = parsed(source).body
    match [statement for statement in statements if "run" in _bound_by(statement)]:
        case [ast.FunctionDef(decorator_list=[]) as run] if not _imports_all(source):
            stub = copy.copy(run)
        case _:
            return None
    docstring = ast.get_docstring(stub, clean=False)
    stub.body, stub.returns = [ast.Expr(ast.Constant(docstring))], None

    kept: list[ast.stmt] = [
        s for s in statements if isinstance(s, ast.ImportFrom) and s.module == "__future__"
    ]
    names = _used_by(stub.args)
    for name in names:  # grows as constants lead to others
        match [statement for statement in statements if name in _bound_by(statement)]:
            case [] if hasattr(builtins, name) or name == "__file__":
                pass
            case [statement] if _is_light_import(statement) or _is_constant(statement):
                kept.append(statement)
                names += [used for used in _used_by(statement) if used not in names]
            case _:
                return None
    body = [statement for statement in statements if statement in kept]
    return ast.fix_missing_locations(ast.Module([*body, stub], []))


def _imports_all(source: bytes) -> bool:
    return any("*" in wanted.names for wanted in all_imports(source))


def _bound_by(statement: ast.stmt) -> set[str]:
    """The names that it binds, or that it may change by calling a method or setting a member."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        match node:
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
            case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name=name):
                names.add(name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(id=name)))):
                names.add(name)
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
                names.add(name)
    return names


def _used_by(node: ast.AST) -> list[str]:
    """Those in an annotation that is written as text count too."""
    quoted = [
        parsed(inner.annotation.value)
        for inner in ast.walk(node)
        if isinstance(inner, ast.arg)
        and isinstance(inner.annotation, ast.Constant)
        and isinstance(inner.annotation.value, str)
    ]
    found = (inner for tree in (node, *quoted) for inner in ast.walk(tree))
    return [inner.id for inner in found if isinstance(inner, ast.Name)]


def _is_light_import(statement: ast.stmt) -> bool:
    is_import = isinstance(statement, ast.Import | ast.ImportFrom)
    return is_import and all(
        wanted.package in _LIGHT and "read_table" not in wanted.names
        for wanted in all_imports(ast.unparse(statement))
    )


def _is_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign | ast.AnnAssign)
