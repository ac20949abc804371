"""What the user's code imports, read from its source without running it."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from report.project.files import layers

EXPERIMENTS_PACKAGE = "report.execute.experiments"


class Import(NamedTuple):
    """`import module`, or `from module import names`. A relative module keeps its dots."""

    module: str
    names: tuple[str, ...] = ()

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


def import_folders(root: Path) -> list[Path]:
    """Where the user's own modules are looked for by their plain names."""
    return [root / "experiments", root, root / "src"]


@cache
def parsed(source: str | bytes) -> ast.Module:
    """Empty where it is not Python, which whoever runs it will report."""
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.parse(source)
    return ast.Module([], [])


def all_imports(source: str | bytes) -> list[Import]:
    return list(_imports(ast.walk(parsed(source))))


def leading_imports(source: str | bytes) -> tuple[list[Import], bool]:
    """Those that are sure to run before any code that could affect them, and whether none does."""
    found: list[Import] = []
    for statement in parsed(source).body:
        if not _only_defines(statement):
            return found, False
        found += _imports([statement])
    return found, True


def experiment_file(experiment: str, root: Path) -> Path | None:
    return next(_module_files([experiment], layers(root, "experiments")), None)


def own_files(experiment: str, root: Path) -> list[Path]:
    """The experiment's Python files, and the user's modules that they import."""
    files = list(_module_files([experiment], layers(root, "experiments")))
    if files and files[0].name == "__init__.py":
        files += sorted(set(files[0].parent.rglob("*.py")) - {files[0]})
    for file in files:  # grows as helpers are found
        for wanted in all_imports(file.read_bytes()):
            files += [found for found in _files_for(wanted, file, root) if found not in files]
    return files


def first_imports(experiment: str, root: Path) -> list[Import]:
    """The leading imports of libraries, in the experiment and in the helpers that it leads with."""
    found: list[Import] = []
    visited: set[Path] = set()

    def visit(file: Path) -> bool:
        visited.add(file)
        leading, only_defines = leading_imports(file.read_bytes())
        for wanted in leading:
            if not (own := _files_for(wanted, file, root)):
                found.append(wanted)
            if not all(helper in visited or visit(helper) for helper in own):
                return False
        return only_defines

    if start := experiment_file(experiment, root):
        visit(start)
    return found


def _imports(nodes: Iterable[ast.AST]) -> Iterator[Import]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (Import(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield Import(module, tuple(alias.name for alias in node.names))


def _only_defines(statement: ast.AST) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.FunctionDef() | ast.ClassDef() | ast.Pass():
            return True
        case ast.Expr(value=ast.Constant()) | ast.AnnAssign(target=ast.Name()):
            return True
        case ast.Assign(targets=targets):
            return all(isinstance(target, ast.Name | ast.Tuple) for target in targets)
        case ast.If(body=body, orelse=otherwise):
            return all(map(_only_defines, [*body, *otherwise]))
    return False


def _files_for(wanted: Import, importer: Path, root: Path) -> list[Path]:
    """The user's files that this import runs."""
    if wanted.package == "report":  # in labpress's own repository it lies beside the experiments
        return []
    dotted = wanted.module.lstrip(".")
    folders = import_folders(root)
    if level := len(wanted.module) - len(dotted):
        folders = list(importer.parents[level - 1 : level])
        if set(folders) & set(both := layers(root, "experiments")):
            folders = both
    parts = dotted.split(".") if dotted else []
    paths = [parts, *([*parts, name] for name in wanted.names)]
    return list(dict.fromkeys(file for path in paths for file in _module_files(path, folders)))


def _module_files(parts: list[str], folders: list[Path]) -> Iterator[Path]:
    """The file of each package on the way to a module, and then its own."""
    for part in parts:
        candidates = (f for at in folders for f in (at / part / "__init__.py", at / f"{part}.py"))
        if file := next(filter(Path.is_file, candidates), None):
            yield file
            folders = [file.with_suffix("") if file.stem == part else file.parent]
        else:
            folders = [at / part for at in folders]
