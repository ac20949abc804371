"""Time labpress and its peers on the same reports, cold and after each kind of edit."""

import argparse
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable

from benchmarks.peers import install, samples, studies
from benchmarks.peers.tools import Labpress, Nbconvert, Quarto, Timing, Tools

CASES = (*studies.BUILDS, "figure edit", "notebook", "preview")


def timings(tools: Tools, cases: list[str], runs: int) -> Iterable[Timing]:
    if any(case in cases for case in (*studies.BUILDS, "preview")):
        yield from studies.timings(tools, cases, runs)
    if "figure edit" in cases:
        yield from samples.figure_edits(tools, runs)
    if "notebook" in cases:
        yield from samples.notebook_builds(tools, runs)


def compare(tools: Tools, cases: list[str], runs: int) -> None:
    times = {case: defaultdict[str, list[float]](list) for case in CASES if case in cases}
    for case, tool, seconds in timings(tools, cases, runs):
        if case in times:
            times[case][tool.name].append(seconds)
            print(f"{case}, {tool.name}: {seconds:.2f} s", file=sys.stderr)

    print(f"Seconds, median of {runs}, on {os.cpu_count()} cores")
    print(" " * 12 + "".join(f"{tool.name:>11}" for tool in tools))
    gains = {}
    for case, by_tool in times.items():
        ours, *peers = row = [statistics.median(seconds) for seconds in by_tool.values()]
        print(f"{case:12}" + "".join(f"{seconds:11.2f}" for seconds in row))
        gains[case] = f"{case} {min(peers) / ours:.1f}x"
    print("After an edit, a peer builds only the affected document. With no change, it builds all.")
    if "preview" in gains:
        print(gains.pop("preview"))
    if gains:
        print(", ".join(gains.values()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, metavar="N")
    parser.add_argument(
        "--case", action="append", choices=CASES, help="time only this; it can be repeated"
    )
    parser.add_argument("--unattended", action="store_true", help="run labpress as cron would")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    install.install_python()
    install.use_this_checkout()
    quarto = install.install_quarto()
    os.environ |= install.variables_for(quarto) | {"OMP_NUM_THREADS": "1"}
    labpress = Labpress(subprocess.DEVNULL if options.unattended else os.openpty()[1])
    compare(Tools(labpress, Quarto(quarto), Nbconvert()), options.case or [*CASES], options.runs)


if __name__ == "__main__":
    main()
