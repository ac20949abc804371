"""Imports point one way, and the engine knows no study."""

import re
import subprocess
import sys

from conftest import REPOSITORY

# Each part may import only from the rows above its own.
LAYERS = [
    {"deferral", "errors", "fonts", "results"},
    {"inputs"},
    {"project"},
    {"tracking"},
    {"workers"},
    {"cache"},
    {"execute", "render", "publish"},
    {"schedule", "stages"},
    {"pipeline"},
    {"api", "preview"},
    {"cli"},
    {"__init__", "__main__"},
]
SOURCES = {file: file.read_text("utf-8") for file in (REPOSITORY / "report").rglob("*.py")}


def test_imports_point_only_downward():
    depth = {part: at for at, parts in enumerate(LAYERS) for part in parts}
    for file, text in SOURCES.items():
        own = file.relative_to(REPOSITORY / "report").parts[0].removesuffix(".py")
        for used in re.findall(r"(?m)^ *from report(?:\.| import )(?!__version__)(\w+)", text):
            assert used == own or depth[used] < depth[own], f"{file} imports {used}"


def test_the_engine_names_no_study():
    studies = [folder.name for folder in (REPOSITORY / "experiments").glob("[a-z]*")]
    assert len(studies) == 3
    assert not [file for file, text in SOURCES.items() if any(name in text for name in studies)]


def test_the_command_and_the_renderer_load_no_numerical_library():
    code = "import sys, report.cli, report.render.document.page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "report.pipeline" in loaded
    assert not {"numpy", "pandas", "matplotlib", "sklearn"}.intersection(loaded)
