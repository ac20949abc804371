"""A web server for one folder, whose pages reload when a build ends."""

import io
import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from report.errors import InputError

USUAL_PORT = 8000
_NEWS = "/.labpress/news"
_SCRIPT = Path(__file__).with_name("reload.js").read_text("utf-8")
_BLANK = '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>labpress</title><body>'


class Server(ThreadingHTTPServer):
    def __init__(self, site: Path, port: int | None, make_pdfs: Callable[[], object]) -> None:
        self.site, self.make_pdfs = site, make_pdfs
        self.news = {"version": "", "error": ""}
        self.has_news = threading.Condition()
        for candidate in (USUAL_PORT, 0) if port is None else (port,):
            with suppress(OSError):
                super().__init__(("127.0.0.1", candidate), _Handler)
                return
        raise InputError(f"Port {port} cannot be used. Choose another with --port.")

    def announce(self, error: str) -> None:
        with self.has_news:
            self.news = {"version": os.urandom(8).hex(), "error": error}
            self.has_news.notify_all()


class _Handler(SimpleHTTPRequestHandler):
    server: Server

    def __init__(self, request: Any, address: Any, server: Server) -> None:
        with suppress(ConnectionError):
            super().__init__(request, address, server, directory=str(server.site))

    def send_head(self) -> Any:
        with self.server.has_news:
            self.server.has_news.wait_for(lambda: self.server.news["version"])
        # Any other host name means that a foreign page has pointed its own at this machine.
        if self.headers.get("Host", "localhost").partition(":")[0] not in (
            "127.0.0.1",
            "localhost",
        ):
            return self.send_error(HTTPStatus.FORBIDDEN)
        if self.path.startswith(_NEWS):
            return self._send_news(self.path.partition("?")[2])
        del self.headers["If-Modified-Since"]  # two builds can share a second
        name = self.translate_path(self.path)
        file = Path(name, "index.html") if name.endswith("/") else Path(name)
        if "\0" in name or file.name.startswith("."):
            return self.send_error(HTTPStatus.NOT_FOUND)
        if file.suffix == ".html":
            return self._send_page(file)
        if file.name == f"{file.parent.name}.pdf" and not file.exists():
            self.server.make_pdfs()
        return super().send_head()

    def end_headers(self) -> None:
        # Fonts never change, and fetching them again would slow every reload.
        self.send_header("Cache-Control", "max-age=600" if "/fonts/" in self.path else "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send_page(self, file: Path) -> Any:
        news = self.server.news
        exists = file.is_file()
        page = file.read_text("utf-8") if exists else f"{_BLANK}There is no such page."
        state = json.dumps(news | {"source": _NEWS}).replace("<", "\\u003c")
        found = exists or news["error"]
        content = f"{page}<script>{{const news = {state};\n{_SCRIPT}}}</script>"
        return self._send(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND, "text/html", content)

    def _send_news(self, known: str) -> Any:
        """Answers as soon as there is a version other than the one that the page knows."""
        with self.server.has_news:
            self.server.has_news.wait_for(lambda: self.server.news["version"] != known, timeout=25)
        return self._send(HTTPStatus.OK, "text/plain", self.server.news["version"])

    def _send(self, status: HTTPStatus, kind: str, text: str) -> io.BytesIO:
        content = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return io.BytesIO(content)
