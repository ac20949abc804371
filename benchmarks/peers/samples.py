"""The cases on the documents in samples/: a slow study whose plot is edited, and a notebook."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measure import replace_text
from benchmarks.peers.documents import notebook_of, quarto_of
from benchmarks.peers.freshness import published_numbers, require
from benchmarks.peers.projects import folder_with
from benchmarks.peers.tools import Timing, Tool, Tools, timed_build

_CODE = re.compile(r"(?s)```python\n(.*?)\n```")
_FIRST_COLOUR = "navy"
_TEMPLATE = '{{ results.finding }}\n\n{{ figure("curve") }}\n'
_LAST_CELL = '\n```python\nprint(run()["finding"])\n```\n'


def figure_edits(tools: Tools, runs: int) -> Iterator[Timing]:
    """Each tool has built the study once. Then the colour of its curve changes, again and again."""
    report = "training"
    sample = _sample(report)
    prose, *pieces = _CODE.split(sample)
    for_peers = re.sub(r"(?m)^(import report|@report\.cached)\n", "", sample) + _LAST_CELL
    for_quarto = for_peers.replace("```python", "```{python}")
    code: dict[Tool, tuple[str, str]] = {
        tools.labpress: (f"experiments/{report}.py", "\n".join(pieces)),
        tools.quarto: (tools.quarto.source(report), quarto_of(for_quarto)),
        tools.nbconvert: (tools.nbconvert.source(report), notebook_of(_CODE.split(for_peers))),
    }
    template = {tools.labpress.source(report): prose + _TEMPLATE}
    with ExitStack() as stack:
        folders = {t: stack.enter_context(folder_with(dict([code[t]]) | template)) for t in tools}
        for tool, folder in folders.items():
            tool.build(folder, [report])
        colour = _FIRST_COLOUR
        for run in range(runs):
            before, colour = colour, f"#{run + 1:03}aaa"
            for tool, folder in folders.items():
                replace_text(folder / code[tool][0], before, colour)
                yield timed_build("figure edit", tool, folder, [report])
                expected = published_numbers(folders[tools.labpress], report) | {colour}
                for file in tool.outputs(report):
                    require(folder / file, expected)


def notebook_builds(tools: Tools, runs: int) -> Iterator[Timing]:
    """The same file for all, in a new folder each time. The first round only fills disk caches."""
    report = "homework"
    files = {f"{report}.ipynb": notebook_of(_CODE.split(_sample(report)))}
    for run in range(runs + 1):
        with ExitStack() as stack:
            folders = {tool: stack.enter_context(folder_with(files)) for tool in tools}
            for tool, folder in folders.items():
                start = time.perf_counter()
                tool.build_notebook(folder, report)
                if run:
                    yield Timing("notebook", tool, time.perf_counter() - start)
                expected = published_numbers(folders[tools.labpress], report) | {"load_digits"}
                for file in tool.outputs(report):
                    require(folder / file, expected)


def _sample(name: str) -> str:
    return (Path(__file__).with_name("samples") / f"{name}.md").read_text("utf-8")
