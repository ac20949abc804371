"""The package that experiments are imported from: the project's own, then the bundled ones."""

from pathlib import Path

from report.project.files import layers
from report.workers.context import current_context

_root = context.root if (context := current_context()) else Path.cwd()
__path__ = [str(folder) for folder in layers(_root, "experiments")]
