"""Imports point one way, and the engine knows no study."""

import subprocess
import sys

import pytest
from conftest import REPOSITORY

from report.project.imports import all_imports

# Each part may import only from the rows above its own.
LAYERS = [
    {"errors", "__version__"},
    {"fonts", "results"},
    {"inputs"},
    {"project"},
    {"tracking"},
    {"workers"},
    {"cache"},
    {"execute", "render", "publish"},
    {"stages", "schedule"},
    {"pipeline"},
    {"api", "preview"},
    {"cli"},
    {"__init__", "__main__"},
]
DEPTH = {part: at for at, parts in enumerate(LAYERS) for part in parts}
SOURCES = {
    file.relative_to(REPOSITORY).with_suffix("").parts: file.read_text("utf-8")
    for file in (REPOSITORY / "report").rglob("*.py")
}


def upward_imports(module, source):
    for wanted in all_imports(source):
        name = wanted.module.lstrip(".")
        dots = len(wanted.module) - len(name)
        path = [*(module[:-dots] if dots else ()), *filter(None, name.split("."))]
        for used in (path[1:2] or wanted.names or ["__init__"]) if path[0] == "report" else []:
            if used != module[1] and DEPTH.get(used, len(LAYERS)) >= DEPTH[module[1]]:
                yield used


def test_imports_point_only_downward():
    found = {module: list(upward_imports(module, source)) for module, source in SOURCES.items()}
    assert {module: used for module, used in found.items() if used} == {}


@pytest.mark.parametrize(
    "source",
    ["import report.cli", "from report import cli", "from ..cli import main", "from .. import cli"],
)
def test_every_spelling_of_an_upward_import_is_seen(source):
    assert list(upward_imports(("report", "inputs", "grid"), f"def f():\n {source}")) == ["cli"]


def test_the_engine_names_no_study():
    studies = [folder.name for folder in (REPOSITORY / "experiments").glob("[a-z]*")]
    assert len(studies) == 3
    assert not [file for file, text in SOURCES.items() if any(name in text for name in studies)]


def test_the_command_and_the_renderer_load_no_numerical_library():
    code = "import sys, report.cli, report.render.document.page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "report.pipeline" in loaded
    assert not {"numpy", "pandas", "matplotlib", "sklearn"}.intersection(loaded)
