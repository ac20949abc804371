"""Every link and image in a report: checked, and its page or file found."""

import io
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urlsplit
from xml.etree import ElementTree

from report.errors import nearest
from report.render.document.labels import Labels
from report.render.document.outline import slug
from report.render.source.nodes import Node
from report.render.source.templates import FOLDER
from report.results import Json

_ADDRESSED_BY = {"a": "href", "img": "src"}
_SITE_FILES = ("", "..", "assets", "index.html", "history.html", "all.pdf")


class _Unusable(Exception):
    """Why an address cannot stand."""


@dataclass
class Links:
    """Where a report's addresses may lead, and which of those places it has used."""

    own: Collection[str] = ()
    """The files that the report publishes."""
    pages: Mapping[str, str] = field(default_factory=dict)
    """The reports that it may link to, each with the file that it is made from."""
    written: Path | None = None
    """The folder that holds this report's own copy of each file that its experiment wrote."""
    typed: Collection[str] = ()
    """The text of its templates."""
    is_handout: bool = False
    pasted: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """The data address of each picture that a notebook holds, by its cell's name and its own."""

    used: set[str] = field(default_factory=set)
    attached: dict[str, Path] = field(default_factory=dict)
    to_pages: list[Json] = field(default_factory=list)

    def resolve(self, root: Node, labels: Labels) -> None:
        for node in root.walk():
            named = [node.attrs.get("id"), node.attrs.get("name") if node.tag == "a" else None]
            labels.anchors.update(filter(None, named))
        for node in root.walk("link", "image", "tag"):
            key = _ADDRESSED_BY.get(node.tag)
            if key not in node.attrs:
                continue
            try:
                node.attrs[key] = self._resolved(node, node.attrs[key], labels)
            except _Unusable as problem:
                node.place.object_to(str(problem))
                _disarm(node, key)

    def _resolved(self, node: Node, written: str, labels: Labels) -> str:
        try:
            address = urlsplit(written)
        except ValueError:
            raise _Unusable(f"{unquote(written)} is not a valid address.") from None
        path, is_remote = unquote(address.path), bool(address.scheme or address.netloc)
        if address.scheme == "attachment":
            return self._pasted(node, unquote(written.partition(":")[2]))
        if node.tag == "img" and is_remote and address.scheme != "data":
            raise _Unusable(
                f"The image {unquote(written)} is on another site. "
                "Save it in the project, so that the report needs none."
            )
        if is_remote:
            return written
        if path in self.own:
            self.used.add(path)
            return written
        if node.tag == "img":
            return self._image(node, path)
        if not path:
            return _anchor(unquote(address.fragment), labels) if address.fragment else written
        fragment = f"#{address.fragment}" if address.fragment else ""
        return self._link(node, path, address) + fragment

    def _pasted(self, node: Node, name: str) -> str:
        if (node.place.source, name) not in self.pasted:
            raise _Unusable(f'No picture named "{name}" is attached to the cell.')
        return self.pasted[node.place.source, name]

    def _image(self, node: Node, path: str) -> str:
        file = self._file(node, path)
        if not file:
            raise _Unusable(f'The image "{path}" has no file.')
        if not _is_picture(file.read_bytes()):
            raise _Unusable(f'The image "{path}" is damaged, or not PNG, JPEG, GIF, WebP or SVG.')
        return self._attach(file)

    def _link(self, node: Node, path: str, address: SplitResult) -> str:
        if page := self._page_made_from(node, path):
            self._note_page(node, page, address)
            return f"../{quote(page)}/index.html"
        is_typed = node.place.is_cell or any(path in unquote(text) for text in self.typed)
        if not node.place.is_cell and path.startswith(("../", "/")):
            if is_typed and path.startswith("../"):
                self._check_page(node, path, address)
            return address._replace(fragment="").geturl()
        file = self._file(node, path)
        if not file:
            raise _Unusable(f'The link "{path}" has no file. A web address starts with https://.')
        if self._may_hold_answers(file):
            raise _Unusable(f'The link "{path}" leads to the source of no report that is listed.')
        # Or else a cell of data could have any file on the machine published.
        if not is_typed:
            raise _Unusable(f'The link "{path}" must be written out in the template.')
        return self._attach(file)

    def _page_made_from(self, node: Node, path: str) -> str | None:
        named = {os.path.abspath(candidate) for candidate in _candidates(node, path)}
        pages = [name for name, source in self.pages.items() if os.path.abspath(source) in named]
        if len(pages) > 1 and Path(path).stem not in pages:
            choices = " or ".join(f"../{name}/" for name in pages)
            raise _Unusable(f'Several reports are made from "{path}". Link to {choices}.')
        return Path(path).stem if len(pages) > 1 else next(iter(pages), None)

    def _check_page(self, node: Node, path: str, address: SplitResult) -> None:
        name, _, file = path.removeprefix("../").partition("/")
        if name in _SITE_FILES or not self.pages:
            return
        if name not in self.pages:
            raise _Unusable(f'The link "{path}" leads to no report. {nearest(name, self.pages)}')
        if file in ("", "index.html"):
            self._note_page(node, name, address)

    def _note_page(self, node: Node, name: str, address: SplitResult) -> None:
        anchor = unquote(address.fragment)
        self.to_pages.append({"report": name, "anchor": anchor, "place": str(node.place)})

    def _file(self, node: Node, path: str) -> Path | None:
        for candidate in _candidates(node, path):
            within = Path(os.path.relpath(candidate))
            is_outside = within.parts[:1] == ("..",)
            if self.written and not is_outside and os.path.isfile(self.written / within):
                return self.written / within
            if os.path.isfile(candidate):
                return candidate
        return None

    def _may_hold_answers(self, file: Path) -> bool:
        """A template is never published as it is, and a notebook not in a handout."""
        folders = (os.path.realpath(folder).casefold() for folder in file.resolve().parents)
        is_template = (
            file.suffix.lower() == ".md" and os.path.realpath(FOLDER).casefold() in folders
        )
        return is_template or (self.is_handout and file.suffix.lower() == ".ipynb")

    def _attach(self, file: Path) -> str:
        name = f"files/{file.name}"
        while name in self.own or self.attached.setdefault(name, file) != file:
            name = name.replace("files/", "files/_", 1)
        return quote(name)


def _candidates(node: Node, path: str) -> list[Path]:
    """A notebook may be a stranger's, so it reaches no hidden or outside file."""
    folder = node.place.notebook_folder
    if not path or "\0" in path:
        return []
    if folder is None:
        return [Path(path), Path(FOLDER, path)]
    file = Path(os.path.abspath(folder / path))
    homes = [home for home in (Path.cwd(), folder.absolute()) if file.is_relative_to(home)]
    is_open = any(not _is_hidden(file.relative_to(home)) for home in homes)
    return [folder / path] if is_open else []


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _anchor(name: str, labels: Labels) -> str:
    if name not in labels.anchors:
        label = labels.find(name) or labels.find(slug(name))
        if not label:
            raise _Unusable(
                f"The link #{name} leads nowhere. {nearest(name, sorted(labels.anchors))}"
            )
        name = label.anchor
    return f"#{quote(name, safe=':')}"


def _disarm(node: Node, key: str) -> None:
    """Leave the words of a link, or the description of an image."""
    if node.kind != "tag":
        node.become("group", node.children)
    elif node.tag == "img":
        node.kind, node.content = "text", node.attrs.get("alt", "")
    else:
        del node.attrs[key]


def _is_picture(content: bytes) -> bool:
    from PIL import Image

    try:
        if content.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
            return ElementTree.fromstring(content).tag.endswith("svg")
        Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP"]).load()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False
    return True
