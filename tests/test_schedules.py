"""Building with nobody watching: URLs, guards, the history and verify."""

import json
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import REPOSITORY, page_text

from report.publish.history import read_entries

SAMPLE = (REPOSITORY / "tests/samples/history-1.jsonl").read_bytes()
FILES = {
    "report.toml": """
        [site]
        history = "history.jsonl"

        [reports.a]
        params.data = "level.txt"
        expect = { level = { min = 1, max = 5 } }
        """,
    "experiments/a.py": """
        from pathlib import Path
        def run(*, data: Path):
            return {"level": float(data.read_text()), "_private": str(data.suffix)}
        """,
    "level.txt": "2",
}


class Gauge(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def gauge():
    with HTTPServer(("127.0.0.1", 0), Gauge) as server:
        server.status, server.body, server.asked = 200, b"2", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def levels(project):
    lines = (project.root / "history.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line)["reports"]["a"]["level"] for line in lines]


def test_a_url_through_good_data_bad_data_and_an_outage(project, gauge):
    address = f"http://me:hunter2@127.0.0.1:{gauge.server_port}/level.txt?token=${{TOKEN}}"
    project.write(FILES | {"report.toml": FILES["report.toml"].replace("level.txt", address)})
    env = {"TOKEN": "hunter2", "no_proxy": "127.0.0.1"}
    project.build(env=env)
    assert project.build(env=env) == {}
    assert gauge.asked == ["/level.txt?token=hunter2"] * 2
    gauge.body = b"3"
    project.build(env=env)
    good = project.files()
    assert list(project.report("a").results["inputs"]) == [
        f"http://127.0.0.1:{gauge.server_port}/level.txt"
    ]

    messages = []
    for gauge.status, gauge.body in [(200, b"9"), (200, b"nan"), (200, b"broken"), (404, b"3")]:
        messages.append(project.refused("--quiet", status=1, env=env))
        assert project.files() == good
    assert "level is 9.0, above the expected max of 5" in messages[0]
    assert "level is missing" in messages[1]
    assert "404" in messages[3]
    assert levels(project) == [2, 3]
    stored = [*good.values(), (project.root / "history.jsonl").read_bytes()]
    assert not any(b"hunter2" in text for text in [*stored, *map(str.encode, messages)])


def test_a_guard_is_checked_even_when_the_result_is_cached(project):
    project.write(FILES).build()
    project.write({"report.toml": FILES["report.toml"].replace("{ level", "{ levl")})
    assert 'levl is missing. Did you mean "level"?' in project.refused(status=1)


def test_a_stored_history_opens_whole_and_is_only_added_to(project):
    torn = SAMPLE + b'{"format": 1, "ti'
    project.write(FILES | {"history.jsonl": torn})
    assert "damaged" in project.call("build", "--no-pdf").stderr
    project.build()
    stored = (project.root / "history.jsonl").read_bytes()
    assert stored.startswith(torn + b"\n")
    added = json.loads(stored.removeprefix(torn))
    assert (added["format"], added["reports"]) == (1, {"a": {"level": 2}})
    text = page_text(project.root / "site/history.html")
    assert all(part in text for part in ("2026-11-03", "level 1.25 1.75", "level 1.75 2", "Köln"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SAMPLE.replace(b'"format": 1', b'"format": 2'), "newer labpress"),
        (b"x,y\n", "not a history"),
    ],
)
def test_a_file_that_is_no_known_history_is_left_alone(project, content, message):
    assert message in project.write(FILES | {"history.jsonl": content}).refused()
    assert (project.root / "history.jsonl").read_bytes() == content


def test_damage_to_one_line_of_a_history_spares_the_others(tmp_path):
    choose = random.Random(0)
    first, second = SAMPLE.splitlines(keepends=True)
    for _ in range(500):
        start, end = sorted(choose.sample(range(13, len(second)), 2))
        (tmp_path / "h").write_bytes(
            first + second[:start] + choose.randbytes(2) + second[end:] + first
        )
        entries = read_entries(tmp_path / "h", lambda _: None)
        assert entries[0] == entries[-1] == json.loads(first)


def test_verify_names_what_differs_and_changes_nothing(project):
    table = "import pandas\ndef run(): return {'t': pandas.Series([open('level.txt').read()])}"
    project.write(FILES | {"experiments/b.py": table})
    project.write({"report.toml": FILES["report.toml"] + "[reports.b]"}).build()
    assert "matches" in project.call("verify").stdout
    before = project.write({"level.txt": "4"}).files(".")
    found = project.call("verify", status=1).stderr
    assert "a: level is published as 2.0, and is now 4.0" in found
    assert "b: tables/t.csv differs" in found
    assert project.files(".") == before
