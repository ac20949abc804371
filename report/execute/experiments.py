"""The package that experiments are imported from: the project's own, then the bundled ones."""

from pathlib import Path

from report.project.files import layers

__path__ = [str(folder) for folder in layers(Path.cwd(), "experiments")]
