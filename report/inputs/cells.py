"""A table as columns of text, read with no numerical library."""

from pathlib import Path

from report.inputs.grid import read_bytes, read_grid
from report.inputs.layout import Layout, find_table
from report.inputs.options import Options


def read_cells(path: Path, options: Options) -> Layout:
    return find_table(path.name, read_grid(path.name, read_bytes(path), options.sheet))
