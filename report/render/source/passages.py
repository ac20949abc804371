"""What a document is made from: Markdown that knows where it was written, and finished HTML."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from markupsafe import Markup

from report.errors import InputError
from report.render.source import marks


@dataclass(frozen=True)
class Place:
    """A line of a template, or of a cell of the notebook in `notebook_folder`."""

    source: str
    line: int
    notebook_folder: Path | None = None

    @property
    def is_cell(self) -> bool:
        return self.notebook_folder is not None

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}" if self.is_cell else f"{self.source}:{self.line}"

    def error(self, problem: str) -> InputError:
        return InputError(f"{self}: {problem}")

    def warn(self, problem: str) -> None:
        warnings.warn(f"{self}: {problem}", stacklevel=1)

    def object_to(self, problem: str) -> None:
        """Stop a template's build. A notebook, which Jupyter would show, goes on with a warning."""
        if not self.is_cell:
            raise self.error(problem)
        self.warn(problem)


@dataclass(frozen=True)
class Passage:
    """Markdown that is parsed on its own, with the place of each of its lines."""

    text: str
    places: Sequence[Place]

    @classmethod
    def at(cls, text: str, place: Place) -> Self:
        return cls(text, [place] * (text.count("\n") + 1))

    @classmethod
    def cell(cls, text: str, name: str, folder: Path = Path()) -> Self:
        """A Markdown cell, in Jupyter's dialect."""
        lines = marks.without_any(text).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return cls("\n".join(lines), [Place(name, at + 1, folder) for at in range(len(lines))])

    @property
    def is_cell(self) -> bool:
        return self.places[0].is_cell

    def place_of(self, line: int) -> Place:
        return self.places[min(line, len(self.places) - 1)]


@dataclass(frozen=True)
class Ready:
    """A block of HTML that is neither parsed nor checked. Its `text` is for the search."""

    screen: Markup
    paper: Markup
    text: str = ""
    name: str = ""
    """With a name such as fig-x or tbl-x, it is numbered and has its caption."""
    caption: Passage | None = None
