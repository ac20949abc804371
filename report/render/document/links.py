"""Every link and image in a report: checked, and its file found."""

import html
import io
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit
from xml.etree import ElementTree

from report.errors import nearest
from report.render.source.templates import mistake, sources

_ADDRESS = re.compile(r"""(<(a|img)\s(?:[^>]*?\s)?(?:href|src)=)(["'])(.*?)\3""", re.IGNORECASE)


@dataclass
class Links:
    """`own` are the report's published files. Files of the project that it uses are collected."""

    own: set[str]
    used: set[str] = field(default_factory=set)
    attached: dict[str, Path] = field(default_factory=dict)

    def resolve(self, body: str) -> str:
        anchors = set(map(html.unescape, re.findall(r"""\sid=["']([^"']*)""", body)))
        return _ADDRESS.sub(lambda found: self._resolved(found, anchors), body)

    def _resolved(self, found: re.Match[str], anchors: set[str]) -> str:
        written, is_image = unquote(html.unescape(found[4])), found[2].lower() == "img"
        try:
            address = urlsplit(html.unescape(found[4]))
        except ValueError:
            raise mistake(written, f"{written} is not a valid address.") from None
        path = unquote(address.path)
        if is_image and address.scheme != "data" and (address.scheme or address.netloc):
            problem = "is on another site. Save it in the project, so that the report needs none."
            raise mistake(written, f"The image {written} {problem}")
        if address.scheme or address.netloc:
            return found[0]
        if not path and not is_image:
            if address.fragment and written[1:] not in anchors:
                hint = nearest(written[1:], sorted(anchors))
                raise mistake(written, f"The link {written} leads nowhere. {hint}")
            return found[0]
        if path in self.own:
            self.used.add(path)
            return found[0]
        if not is_image and path.startswith(("../", "/")):  # another page of the site
            return found[0]
        return f'{found[1]}"{quote(self._attach(path, is_image))}"'

    def _attach(self, path: str, is_image: bool) -> str:
        file = next(
            (file for file in (Path(path), Path("templates", path)) if file.is_file()), None
        )
        if not file:
            raise mistake(path, f'The {"image" if is_image else "link"} "{path}" has no file.')
        if is_image and not _is_picture(file.read_bytes()):
            raise mistake(
                path, f'The image "{path}" is damaged, or not PNG, JPEG, GIF, WebP or SVG.'
            )
        # Or else a cell of data could have any file on the machine published.
        if not is_image and not any(path in unquote(text) for text in sources.values()):
            raise mistake(path, f'The link "{path}" must be written out in the template.')
        name = f"files/{file.name}"
        while self.attached.setdefault(name, file) != file:
            name = name.replace("files/", "files/_", 1)
        return name


def _is_picture(content: bytes) -> bool:
    from PIL import Image

    try:
        if content.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
            return ElementTree.fromstring(content).tag.endswith("svg")
        Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP"]).load()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False
    return True
