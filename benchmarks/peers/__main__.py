"""Time labpress and its peers on the same reports, cold and after each kind of edit."""

import argparse
import os
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measure import LABPRESS, peak_memory, replace_text
from benchmarks.peers import documents, install
from benchmarks.peers.freshness import numbers_in, require, text_of
from benchmarks.peers.outline import outline
from benchmarks.peers.preview import preview_time
from benchmarks.peers.projects import EDITED_DATA, edit_data, project_copy, sentence
from benchmarks.peers.tools import Labpress, Nbconvert, Quarto, Tool
from report.project.config import load_project
from report.project.model import Report
from report.results import Results

CASES = ("cold", "no change", "prose edit", "data edit")
Folders = dict[Tool, Path]


def one_round(folders: Folders, reports: Sequence[Report]) -> Iterator[tuple[str, Tool, float]]:
    """Every case with every tool. A peer must show each number that labpress's page shows."""
    ours, first = folders[Labpress()], reports[0]

    def published(report: Report) -> set[str]:
        return numbers_in(text_of(ours / Labpress().outputs(report)[0]))

    def build(
        case: str, affected: Sequence[Report], draft: int
    ) -> Iterator[tuple[str, Tool, float]]:
        for tool, folder in folders.items():
            start = time.perf_counter()
            tool.build(folder, affected)
            yield case, tool, time.perf_counter() - start
            for report in affected:
                expected = published(report) | ({sentence(draft)} if report is first else set())
                for file in tool.outputs(report):
                    require(folder / file, expected)

    yield from build("cold", reports, draft=0)
    yield from build("no change", reports, draft=0)
    for tool, folder in folders.items():
        replace_text(folder / tool.source(first), sentence(0), sentence(1))
    yield from build("prose edit", [first], draft=1)

    readers = [r for r in reports if EDITED_DATA in Results.load(ours / "site" / r.name).inputs]
    before = list(map(published, readers))
    for folder in folders.values():
        edit_data(folder)
    yield from build("data edit", readers, draft=1)
    if list(map(published, readers)) == before:
        raise SystemExit(f"The edit to {EDITED_DATA} changed no number in labpress's pages.")


def compare(quarto: Quarto, original: Path, runs: int) -> None:
    labpress, nbconvert = Labpress(), Nbconvert()
    reports = load_project(original).reports
    with (original / labpress.source(reports[0])).open("a") as template:
        template.write(f"\n{sentence(0)}\n")
    memory = peak_memory([*LABPRESS, "build"], original)
    outlines = {report.name: outline(report, original) for report in reports}
    sources: dict[Tool, dict[str, str]] = {
        labpress: {},
        quarto: {quarto.source(r): documents.quarto_document(outlines[r.name]) for r in reports},
        nbconvert: {nbconvert.source(r): documents.notebook(outlines[r.name]) for r in reports},
    }
    for peer in (quarto, nbconvert):  # to fill the machine's caches, as labpress just has
        with project_copy(original, sources[peer]) as folder:
            peer.build(folder, reports[:1])

    times = defaultdict[tuple[str, Tool], list[float]](list)
    for number in range(1, runs + 1):
        with ExitStack() as copies:
            folders = {t: copies.enter_context(project_copy(original, sources[t])) for t in sources}
            for case, tool, seconds in one_round(folders, reports):
                times[case, tool].append(seconds)
                print(f"Run {number}, {case}, {tool.name}: {seconds:.2f} s", file=sys.stderr)
    previews = []
    for server in (labpress, quarto):
        with project_copy(original, sources[server]) as folder:
            previews.append(preview_time(server, folder, reports[0], runs))

    medians = {case: [statistics.median(times[case, t]) for t in sources] for case in CASES}
    print(f"Seconds, median of {runs}, on {os.cpu_count()} cores")
    print(" " * 12 + "".join(f"{tool.name:>11}" for tool in sources))
    for case, row in (medians | {"preview": previews}).items():
        print(f"{case:12}" + "".join(f"{seconds:11.2f}" for seconds in row))
    print("After an edit, a peer builds only the affected document. With no change, it builds all.")
    print(f"labpress's largest process: {memory:.0f} MiB")
    print(f"preview {previews[1] / previews[0]:.1f}x")
    print(", ".join(f"{case} {min(peers) / ours:.1f}x" for case, (ours, *peers) in medians.items()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, metavar="N")
    runs = parser.parse_args().runs
    if runs < 1:
        parser.error("--runs must be 1 or more")
    install.install_python()
    quarto = install.install_quarto()
    os.environ |= install.variables_for(quarto) | {"OMP_NUM_THREADS": "1"}
    with project_copy() as original:
        compare(Quarto(quarto), original, runs)


if __name__ == "__main__":
    main()
