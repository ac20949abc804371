"""What a notebook's cells print and display, in the order in which a reader would see it."""

import base64
import mimetypes
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

from report.results import Json

_LOCAL_PICTURE = re.compile(
    r"""(?i)(<img\b[^<>]*?\ssrc=["'])([^"':<>]{1,250}\.(?:png|jpe?g|gif|svg|webp))(?=["'])"""
)


@dataclass
class Output:
    """`bundle` holds the output in each of its MIME types. Printed text and errors have none."""

    written_by: int
    bundle: Json = field(default_factory=dict)
    metadata: Json = field(default_factory=dict)
    display_id: str | None = None
    printed: str = ""
    error: str = ""


class Outputs:
    """Each code cell's outputs, by the cell's number. `terminal` is where they no longer go."""

    def __init__(self, printed: BinaryIO, terminal: int) -> None:
        self.terminal = terminal
        self.by_cell: dict[int, list[Output]] = {}
        self._printed, self._taken = printed, 0
        self.cell = 0
        self._clears_at_next_output = False

    def begin(self, cell: int) -> None:
        self.cell, self.by_cell[cell] = cell, []
        self._clears_at_next_output = False

    def display(self, bundle: Json, metadata: Json, display_id: str | None = None) -> None:
        self.take_printed()
        self._add(Output(self.cell, _with_pictures(bundle), metadata, display_id))

    def update(self, bundle: Json, metadata: Json, display_id: str | None) -> None:
        for outputs in self.by_cell.values():
            for at, output in enumerate(outputs):
                if display_id and output.display_id == display_id:
                    outputs[at] = Output(self.cell, _with_pictures(bundle), metadata, display_id)

    def fail(self, error: str) -> None:
        self._add(Output(self.cell, error=error))

    def clear(self, wait: bool) -> None:
        self.take_printed()
        self._clears_at_next_output = wait
        if not wait:
            self.by_cell[self.cell].clear()

    def take_printed(self) -> None:
        _flush()
        self._printed.seek(self._taken)
        if text := self._printed.read():
            self._taken += len(text)
            self._add(Output(self.cell, printed=text.decode(errors="replace")))

    def _add(self, output: Output) -> None:
        if self._clears_at_next_output:
            self.by_cell[self.cell].clear()
            self._clears_at_next_output = False
        self.by_cell[self.cell].append(output)


@contextmanager
def recording() -> Iterator[Outputs]:
    """Takes over the descriptors, and so also hears compiled code and child processes."""
    originals = {stream: os.dup(stream) for stream in (1, 2)}
    with tempfile.TemporaryFile("a+b", buffering=0) as printed:
        _flush()
        for stream in originals:
            os.dup2(printed.fileno(), stream)
        try:
            yield Outputs(printed, originals[1])
        finally:
            _flush()
            for stream, original in originals.items():
                os.dup2(original, stream)
                os.close(original)


def _with_pictures(bundle: Json) -> Json:
    """HTML may name a picture beside the notebook, which Jupyter would have served."""

    def embedded(found: re.Match[str]) -> str:
        if not (file := Path(unquote(found[2]))).is_file():
            return found[0]
        content = base64.b64encode(file.read_bytes()).decode()
        return f"{found[1]}data:{mimetypes.guess_type(file)[0]};base64,{content}"

    html = bundle.get("text/html")
    return bundle | {"text/html": _LOCAL_PICTURE.sub(embedded, html)} if html else bundle


def _flush() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()
