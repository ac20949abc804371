"""The cases on the three studies, which the peers get as documents made from the templates."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measure import LABPRESS, peak_memory, replace_text
from benchmarks.peers import documents
from benchmarks.peers.freshness import published_numbers, require
from benchmarks.peers.outline import outline
from benchmarks.peers.preview import preview_times
from benchmarks.peers.projects import EDITED_DATA, edit_data, project_copy, sentence
from benchmarks.peers.tools import Timing, Tool, Tools, timed_build

BUILDS = ("cold", "no change", "prose edit", "data edit")


def timings(tools: Tools, cases: list[str], runs: int) -> Iterator[Timing]:
    with project_copy() as original:
        config = tomllib.loads((original / "report.toml").read_text("utf-8"))["reports"]
        reports = list(config)
        with (original / tools.labpress.source(reports[0])).open("a") as template:
            template.write(f"\n{sentence(0)}\n")
        memory = peak_memory([*LABPRESS, "build"], original)
        print(f"labpress's largest process: {memory:.0f} MiB", flush=True)

        sources: dict[Tool, dict[str, str]] = {tool: {} for tool in tools}
        for report in reports:
            made = outline(report, config[report].get("params", {}), original)
            sources[tools.quarto][tools.quarto.source(report)] = documents.quarto_document(made)
            sources[tools.nbconvert][tools.nbconvert.source(report)] = documents.notebook(made)
        for peer in (tools.quarto, tools.nbconvert):  # to fill the machine's caches, as we just did
            with project_copy(original, sources[peer]) as folder:
                peer.build(folder, reports[:1])

        for _ in range(runs if any(case in cases for case in BUILDS) else 0):
            with ExitStack() as copies:
                folders = {
                    t: copies.enter_context(project_copy(original, sources[t])) for t in tools
                }
                yield from _one_round(folders, reports, cases)
        for server in (tools.labpress, tools.quarto) if "preview" in cases else ():
            with project_copy(original, sources[server]) as folder:
                for seconds in preview_times(server, folder, reports[0], runs):
                    yield Timing("preview", server, seconds)


def _one_round(folders: dict[Tool, Path], reports: list[str], cases: list[str]) -> Iterator[Timing]:
    """Each case with every tool, labpress first. A peer must show each of its numbers."""
    ours, first, draft = next(iter(folders.values())), reports[0], 0

    def build(case: str, affected: Sequence[str]) -> Iterator[Timing]:
        for tool, folder in folders.items():
            yield timed_build(case, tool, folder, affected)
            for report in affected:
                edited = {sentence(draft)} if report == first else set()
                for file in tool.outputs(report):
                    require(folder / file, published_numbers(ours, report) | edited)

    yield from build("cold", reports)
    if "no change" in cases:
        yield from build("no change", reports)
    if "prose edit" in cases:
        draft = 1
        for tool, folder in folders.items():
            replace_text(folder / tool.source(first), sentence(0), sentence(draft))
        yield from build("prose edit", [first])
    if "data edit" in cases:
        records = {r: (ours / "site" / r / "results.json").read_text("utf-8") for r in reports}
        readers = [report for report in reports if f'"{EDITED_DATA}"' in records[report]]
        before = [published_numbers(ours, report) for report in readers]
        for folder in folders.values():
            edit_data(folder)
        yield from build("data edit", readers)
        if [published_numbers(ours, report) for report in readers] == before:
            raise SystemExit(f"The edit to {EDITED_DATA} changed no number in labpress's pages.")
