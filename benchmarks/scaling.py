"""How the cost of a build grows with the number of reports, of students and of rows."""

import argparse
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import LABPRESS, ROOT, peak_memory, replace_text, run, timed
from report.project.files import experiment_names

Figures = dict[str, float]
BUILD = [*LABPRESS, "build"]
COLUMNS = 30


def reports(folder: Path, count: int) -> Figures:
    """Copies of the starter report, each with data of its own."""
    experiment, data = _starter(folder)
    config = ""
    for number in range(count):
        (folder / f"data/{number}.csv").write_text(data.read_text())
        config += f'[reports.r{number}]\nexperiment = "{experiment}"\n'
        config += f'params.data = "data/{number}.csv"\n'
    (folder / "report.toml").write_text(config)
    figures = _build("cold", folder) | _build("no change", folder)
    replace_text(folder / "data/0.csv", data.read_text().splitlines(keepends=True)[-1], "")
    return figures | _build("edit one", folder)


def roster(folder: Path, count: int) -> Figures:
    experiment, data = _starter(folder)
    students = "".join(f"s{number},Student {number}\n" for number in range(count))
    (folder / "roster.csv").write_text(f"name,authors\n{students}")
    (folder / "report.toml").write_text(
        f'[reports.{experiment}]\neach = "roster.csv"\nparams.data = "data/{data.name}"\n'
    )
    return _build("cold", folder) | {"peak MiB": peak_memory([*BUILD, "--force"], folder)}


def rows(study: str, folder: Path, count: int) -> Figures:
    generator = np.random.default_rng(0)
    x = generator.normal(size=(count, COLUMNS - 1)) + generator.normal(size=(count, 1))
    y = 100 + x @ generator.uniform(size=COLUMNS - 1) + generator.normal(size=count)
    pd.DataFrame(x).add_prefix("x").assign(y=y).round(4).to_csv(folder / "table.csv", index=False)

    given = {"data": "../table.csv", "train": "../table.csv", "target": "y", "x": "x0", "y": "y"}
    taken = given.keys() & _flags(study, folder)
    command = [*LABPRESS, "run", study, *(w for name in taken for w in (f"--{name}", given[name]))]
    for name in ("timed", "watched"):
        (folder / name).mkdir()
    published = folder / "timed/runs" / study / study
    return {
        "seconds": timed(command, folder / "timed")[0],
        "peak MiB": peak_memory(command, folder / "watched"),
        "page KiB": (published / "index.html").stat().st_size / 1024,
        "PDF KiB": (published / f"{study}.pdf").stat().st_size / 1024,
    }


def _flags(study: str, folder: Path) -> list[str]:
    return re.findall(r"(?m)^ +--([\w-]+)", run([*LABPRESS, "run", study, "--help"], folder))


def _starter(folder: Path) -> tuple[str, Path]:
    """Make a new project, and return its experiment and its data."""
    run([*LABPRESS, "new", "."], folder)
    return experiment_names(folder / "experiments")[0], next(folder.glob("data/*.csv"))


def _build(case: str, folder: Path) -> Figures:
    seconds, printed = timed(BUILD, folder)
    return {f"{case}, seconds": seconds, f"{case}, reports built": printed.count(": done")}


def compare(title: str, measure: Callable[[Path, int], Figures], small: int) -> None:
    found = []
    for size in (small, 10 * small):
        with tempfile.TemporaryDirectory() as folder:
            found.append(measure(Path(folder), size))
    print(f"{title:26}{small:>10,}{10 * small:>10,}{'ratio':>8}")
    for name, first in found[0].items():
        second = found[1][name]
        ratio = f"{second / first:.1f}x" if first else ""
        print(f"  {name:24}{round(first, 2):>10,}{round(second, 2):>10,}{ratio:>8}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["reports", "roster", "rows"])
    parser.add_argument("--small", action="store_true", help="a tenth of the sizes, as a trial")
    options = parser.parse_args()
    scale = 1 if options.small else 10
    if options.part in (None, "reports"):
        compare("Reports", reports, scale)
    if options.part in (None, "roster"):
        compare("Students", roster, 2 * scale)
    if options.part in (None, "rows"):
        for study in experiment_names(ROOT / "experiments"):
            compare(f"Rows, {study}", partial(rows, study), 1_000 * scale)


if __name__ == "__main__":
    main()
