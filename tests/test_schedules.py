"""Building with nobody watching: URLs, guards, the history and verify."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from report.publish.verify import differences
from report.results import Results, save_table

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


def test_verify_names_what_differs_and_changes_nothing(project):
    table = "import pandas\ndef run(): return {'t': pandas.Series([open('level.txt').read()])}"
    project.write(FILES | {"experiments/b.py": table})
    project.write({"report.toml": FILES["report.toml"] + "[reports.b]"}).build()
    assert "matches" in project.call("verify").stdout
    before = project.write({"level.txt": "4"}).files(".")
    found = project.call("verify", status=1).stderr
    assert "a: level is published as 2.0, and is now 4.0" in found
    assert "b: tables/t.csv, row 1, column" in found
    assert "is published as '2', and is now '4'" in found
    assert project.files(".") == before


def results_in(folder, values, column):
    folder.mkdir(parents=True)
    table = save_table(folder, "t", ["x"], [column])
    Results(values=values, tables={"t": table}).save(folder)
    return folder


def test_verify_allows_for_last_digits_and_measures_a_real_difference(tmp_path):
    results_in(tmp_path / "site/a", {"v": 0.3, "w": [1.0, 0.0], "n": 10**12}, [0.3, 2.0, 4.0])
    alike = {"v": 0.1 + 0.2, "w": [1.0, 1e-17], "n": 10**12}
    fresh = results_in(tmp_path / "alike", alike, [0.1 + 0.2, 2.0, 4.0])
    assert list(differences({"a": fresh}, tmp_path / "site")) == []
    other = {"v": 0.3, "w": [1.0, 0.5], "n": 10**12 + 1}
    fresh = results_in(tmp_path / "other", other, [0.3, 2.01, 5.0])
    assert list(differences({"a": fresh}, tmp_path / "site")) == [
        "a: w[1] is published as 0.0, and is now 0.5 (+0.5)",
        "a: n is published as 1000000000000, and is now 1000000000001 (+1, or +1e-10%)",
        'a: tables/t.csv, row 3, column "x" is published as 4.0, and is now 5.0 (+1, or +25%); '
        "2 cells of tables/t.csv differ",
    ]
