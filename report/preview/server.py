"""A web server for one folder, whose pages reload when a build ends."""

import io
import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from report.errors import InputError, LabpressError
from report.render.pdf.jobs import COMBINED

USUAL_PORT = 8000
_HOSTS = ("127.0.0.1", "localhost")
_NEWS = "/.labpress/news"
_POLL_SECONDS = 25
_SCRIPT = Path(__file__).with_name("reload.js").read_text("utf-8")
_BLANK = (
    '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>labpress</title>'
    '<link rel="icon" href="data:,"><body>'
)


@dataclass(frozen=True)
class News:
    """`version` changes with the site, and `reloads` when more than the pages' HTML does."""

    version: str = ""
    reloads: str = ""
    error: str = ""
    is_building: bool = True
    address: str = _NEWS

    @property
    def stamp(self) -> str:
        """What a page sends back, to ask for any later news."""
        return f"{self.version}-{int(self.is_building)}"

    @property
    def as_json(self) -> str:
        return json.dumps(vars(self) | {"stamp": self.stamp}).replace("<", "\\u003c")


class Server(ThreadingTCPServer):
    allow_reuse_address = os.name != "nt"  # where it would let two servers share a port
    daemon_threads = True
    request_queue_size = 64  # a connection that finds the queue full is retried a second later

    def __init__(self, site: Path, port: int | None, pdf: Callable[[str], bytes | None]) -> None:
        self.site, self.pdf = site, pdf
        self.news = News()
        self._has_news = threading.Condition()
        for candidate in (USUAL_PORT, 0) if port is None else (port,):
            with suppress(OSError, OverflowError):
                super().__init__(("127.0.0.1", candidate), _Handler)
                return
        raise InputError(f"Port {port} cannot be used. Choose another with --port.")

    def announce_start(self) -> None:
        with self._has_news:
            self.news = replace(self.news, is_building=True)
            self._has_news.notify_all()

    def announce_end(self, changed: list[str], error: str) -> None:
        """Tell the open pages how a build ended, and whether they would look any different."""
        version = os.urandom(8).hex()
        only_text = all(name.endswith((".html", "/search-index.js")) for name in changed)
        with self._has_news:
            if not only_text or error != self.news.error or not self.news.version:
                self.news = News(version, version, error)
            elif changed:
                self.news = replace(self.news, version=version)
            self.news = replace(self.news, is_building=False)
            self._has_news.notify_all()

    def news_after(self, stamp: str) -> News:
        with self._has_news:
            self._has_news.wait_for(lambda: self.news.stamp != stamp, _POLL_SECONDS)
            return self.news


class _Handler(SimpleHTTPRequestHandler):
    server: Server

    def __init__(self, request: Any, address: Any, server: Server) -> None:
        self.path = ""
        with suppress(ConnectionError):
            super().__init__(request, address, server, directory=str(server.site))

    def send_head(self) -> Any:
        # Any other host name means that a foreign page has pointed its own at this machine.
        if self.headers.get("Host", "localhost").partition(":")[0] not in _HOSTS:
            return self.send_error(HTTPStatus.FORBIDDEN)
        news = self.server.news
        if self.path.startswith(_NEWS):
            news = self.server.news_after(self.path.partition("?")[2])
            return self._send(HTTPStatus.OK, "application/json", news.as_json.encode())
        name = self.translate_path(self.path)
        file = Path(name, "index.html") if name.endswith("/") else Path(name)
        if "\0" in name or file.name.startswith("."):
            return self.send_error(HTTPStatus.NOT_FOUND)
        if file.suffix == ".html":
            return self._send_page(file, news)
        site = self.server.site
        if file in (site / file.stem / f"{file.stem}.pdf", site / COMBINED):
            return self._send_pdf(file, news)
        del self.headers["If-Modified-Since"]  # two builds can share a second
        return super().send_head()

    def end_headers(self) -> None:
        # Fonts never change, and fetching them again would slow every reload.
        is_font = self.path.startswith("/assets/fonts/")
        self.send_header("Cache-Control", "max-age=600" if is_font else "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send_page(self, file: Path, news: News) -> io.BytesIO:
        status = HTTPStatus.OK
        try:
            page = file.read_bytes()
        except OSError:
            may_come = news.error or news.is_building
            page = f"{_BLANK}{'' if may_come else 'There is no such page.'}".encode()
            status = HTTPStatus.OK if news.error else HTTPStatus.NOT_FOUND
        script = f"<script>{{const news = {news.as_json};\n{_SCRIPT}}}</script>"
        return self._send(status, "text/html; charset=utf-8", page + script.encode())

    def _send_pdf(self, file: Path, news: News) -> io.BytesIO:
        try:
            if pdf := self.server.pdf(file.stem):
                return self._send(HTTPStatus.OK, "application/pdf", pdf)
        except (LabpressError, OSError) as error:
            news = replace(self.server.news, error=str(error))
        return self._send_page(file, news)

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> io.BytesIO:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return io.BytesIO(content)
