"""The time from saving a prose edit until a preview server answers with the new page."""

import http.client
import socket
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

from benchmarks.measure import replace_text
from benchmarks.peers.projects import sentence
from benchmarks.peers.tools import Labpress, Quarto

PATIENCE, SETTLING = 180, 2


def preview_times(tool: Labpress | Quarto, folder: Path, report: str, runs: int) -> list[float]:
    port = _free_port()
    command, page = tool.preview(report, port)
    silent = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=silent, stderr=silent) as server:
        try:
            _time_until_served(port, page, sentence(0))
            times = []
            for draft in range(runs + 1):
                time.sleep(SETTLING)
                replace_text(folder / tool.source(report), sentence(draft), sentence(draft + 1))
                times.append(_time_until_served(port, page, sentence(draft + 1)))
        finally:
            server.terminate()
    return times[1:]  # the first edit warms the server up


def _time_until_served(port: int, page: str, words: str) -> float:
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < PATIENCE:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        with suppress(OSError, http.client.HTTPException), closing(connection):
            connection.request("GET", f"/{page}")
            if words.encode() in connection.getresponse().read():
                return time.perf_counter() - start
        time.sleep(0.01 + elapsed / 50)  # seldom enough to leave the cores to the build
    raise SystemExit(f'The preview on port {port} never showed "{words}"')


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
