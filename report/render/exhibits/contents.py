"""An exhibit, and what each kind of them holds."""

from dataclasses import dataclass, field

from markupsafe import Markup

from report.render.exhibits.catalogue import Stored
from report.results import Json


@dataclass(frozen=True)
class Panel:
    """One result in a figure. Its caption is Markdown."""

    stored: Stored
    caption: str = ""

    @property
    def texts(self) -> list[str]:
        return [self.stored.entry.get("tex", ""), self.caption]


@dataclass(frozen=True)
class Figure:
    panels: list[Panel]
    width: str = ""


@dataclass(frozen=True)
class Table:
    """The part of a table that is in view: its own `layout`, or `cells` under Markdown `heads`."""

    stored: Stored
    heads: dict[str, str]
    rows: int
    cells: dict[str, list[str]] = field(default_factory=dict)
    numeric: frozenset[str] = frozenset()
    layout: list[Json] = field(default_factory=list)
    has_chosen_columns: bool = False
    chosen_rows: int | None = None
    links_the_rest: bool = True

    @property
    def all_rows(self) -> int:
        return int(self.stored.entry["rows"])

    @property
    def all_columns(self) -> int:
        return len(self.heads if self.has_chosen_columns else self.stored.entry["columns"])


@dataclass(frozen=True)
class Listing:
    code: Markup


@dataclass(frozen=True)
class Exhibit:
    """Its caption is Markdown."""

    key: str
    caption: str
    content: Figure | Table | Listing

    @property
    def kind(self) -> str:
        return type(self.content).__name__.lower()

    @property
    def texts(self) -> list[str]:
        """All of its Markdown, in reading order."""
        match self.content:
            case Figure(panels):
                return [*(text for panel in panels for text in panel.texts if text), self.caption]
            case Table(heads=heads, layout=[]):
                return [self.caption, *heads.values()]
        return [self.caption]

    @property
    def searchable(self) -> str:
        """The words that it shows besides those."""
        match self.content:
            case Table(cells=cells, layout=layout):
                rows = zip(*cells.values(), strict=True)
                return " ".join([*(cell for row in rows for cell in row), words_of(layout)])
            case Listing(code):
                return code.striptags()
        return ""

    @property
    def picture(self) -> Json | None:
        """The entry of a picture that can stand for the report on the index."""
        for panel in self.content.panels if isinstance(self.content, Figure) else []:
            if (entry := panel.stored.entry).get("width"):
                is_inverted = entry["kind"] == "plot" and not entry["colour_scale"]
                about = {"file": panel.stored.file, "colour_scale": not is_inverted}
                return {"description": ""} | entry | about
        return None


def words_of(layout: list[Json]) -> str:
    def pieces(block: Json) -> list[str]:
        columns = block.get("columns", [])
        return [block.get("html", ""), *(cell for c in columns for cell in c["heads"] + c["cells"])]

    return Markup(" ".join(piece for block in layout for piece in pieces(block))).striptags()
