"""New projects, and labpress installed away from its repository."""

import subprocess
import sys
import zipfile
from importlib import metadata

from conftest import REPOSITORY, Project

from report import __version__


def test_new_overwrites_nothing(project):
    project.write({"mine/report.toml": "# mine"})
    assert "report.toml already exists" in project.call("new", "mine", status=2).stderr
    assert project.files("mine") == {"report.toml": b"# mine"}
    assert "gd_vs_sgd" in project.call("new", "x", "--from", "gd_vs_sdg", status=2).stderr


def test_a_new_project_pins_its_libraries_and_their_python(project):
    project.call("new", ".")
    files = {name: data.decode(errors="replace") for name, data in project.files(".").items()}
    assert "-c constraints.txt" in files["requirements.txt"].splitlines()
    pins = files["constraints.txt"].splitlines()
    for library in ("numpy", "markupsafe"):  # one of labpress's own, and one that Jinja needs
        assert f"{library}=={metadata.version(library)}" in pins
    assert not [pin for pin in pins if pin.startswith(("labpress", "pytest"))]
    python = f'python-version: "3.{sys.version_info.minor}"'
    assert python in files[".github/workflows/publish.yml"]


def test_a_copied_study_is_the_projects_own_to_edit(project):
    project.call("new", ".", "--from", "gd_vs_sgd")
    for name in ("experiments/gd_vs_sgd/__init__.py", "experiments/_shared/checks.py"):
        source = (project.root / name).read_text("utf-8")
        project.write({name: f"{source}\nprint('edited {name}')\n"})
    assert project.call("build", "--no-pdf").stdout.count("edited experiments/") == 2
    copied = project.files(".").keys()
    assert {"data/boston.csv", "data/licenses/GPL-3.0.txt", "templates/_holdouts.md"} <= copied
    assert not (project.root / "report").exists()


def test_a_new_project_carries_the_same_wheel_as_a_release_and_it_builds(project, tmp_path):
    def content(wheel):
        with zipfile.ZipFile(wheel) as archive:
            names = [name for name in archive.namelist() if name.startswith("report/")]
            return {name: archive.read(name) for name in names}

    build = [sys.executable, "-P", "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    project.call("new", ".")
    (carried,) = project.root.glob(".github/*.whl")
    assert f"./.github/{carried.name}" in (project.root / "requirements.txt").read_text()
    assert content(carried) == content(tmp_path / carried.name)
    about = metadata.PathDistribution(zipfile.Path(carried, f"labpress-{__version__}.dist-info/"))
    assert "GPL-3.0" in about.metadata["License-Expression"]
    assert "GNU GENERAL PUBLIC" in about.read_text("licenses/data/licenses/GPL-3.0.txt")

    zipfile.ZipFile(carried).extractall(tmp_path / "installed")
    empty = Project(tmp_path / "empty").write({"note.txt": ""})
    marked = tmp_path / "installed/report/bundled/templates/static/theme.css"
    marked.write_text("/* installed */")
    empty.build(pdf=True, env={"PYTHONPATH": str(tmp_path / "installed")})
    assert empty.build(pdf=True, env={"PYTHONPATH": str(tmp_path / "installed")}) == {}
    files = empty.files()
    assert files["assets/theme.css"] == b"/* installed */"
    for study in ("gd_vs_sgd", "bias_variance", "housing_ridge"):
        assert files[f"{study}/{study}.pdf"].startswith(b"%PDF")
    assert list(empty.report("gd_vs_sgd").results["inputs"]) == ["data/boston.csv"]
