"""labpress serve, through the real command and Chromium."""

import http.client
import io
import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pypdf
import pytest
from browser import chromium, write_files
from conftest import COMMAND

EXPERIMENT = """
from pathlib import Path

def run(*, near: Path, far: Path, scale: int = 1):
    return {"total": scale * (int(near.read_text()) + int(far.read_text()))}
"""
TEMPLATE = "# Sum\n\nThe total is {{ results.total }}.\n\n" + "Filler with $x^2$.\n\n" * 100
CONFIG = """
[site]
history = "history.jsonl"
[reports.sum.params]
near = "data/near.txt"
far = "../outside/far.txt"
"""
FILES = {
    "report.toml": CONFIG,
    "experiments/sum.py": EXPERIMENT,
    "templates/sum.md": TEMPLATE,
    "data/near.txt": "1",
    "../outside/far.txt": "20",
}


@dataclass
class Served:
    root: Path
    process: subprocess.Popen
    port: int

    def get(self, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as reply:
            return reply.status, reply.read()

    def wait_for(self, text):
        until(lambda: text.encode() in self.get("/sum/")[1])


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def serving(folder, files, *flags):
    root = folder / "project"
    write_files(root, files)
    command = [*COMMAND, "serve", "--port", "0", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=root, **pipes) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())
            yield Served(root, process, int(address[1]))
        finally:
            process.terminate()


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            found += [link.parent.name] if link.readlink() == folder else []
    return found


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served"), FILES) as running:
        yield running


@pytest.fixture
def served(server):
    """The shared server, with its project as it began."""
    write_files(server.root, FILES)
    server.wait_for("The total is 21.")
    return server


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def test_prose_is_replaced_in_place_and_ends_as_a_fresh_page_would(served, page):
    page.goto(f"http://127.0.0.1:{served.port}/sum/")
    page.evaluate("scrollTo(0, 1500); window.isSamePage = true")
    longer = f"{TEMPLATE}An *ending*.\n\nAnd $y$."
    for text, is_done in [
        (longer, "text.includes('An ending.')"),
        (longer.replace("An *ending*.", ""), "!text.includes('An ending.')"),
    ]:
        write_files(served.root, {"templates/sum.md": text})
        page.wait_for_function(f"(text => {is_done})(document.body.innerText)")
    assert page.evaluate("[window.isSamePage, scrollY]") == [True, 1500]
    patched = page.inner_html("body")
    page.reload()
    assert page.inner_html("body") == patched


def test_a_new_table_or_style_reloads_the_page_at_the_same_place(served, page):
    page.goto(f"http://127.0.0.1:{served.port}/sum/")
    page.evaluate("scrollTo(0, 1500)")
    write_files(served.root, {"templates/sum.md": f"{TEMPLATE}| Rank |\n|--|\n| 2 |\n| 1 |\n"})
    page.get_by_role("button", name="Rank").wait_for()
    write_files(served.root, {"templates/static/theme.css": "body { cursor: help; }"})
    page.wait_for_function("getComputedStyle(document.body).cursor === 'help' && scrollY === 1500")


@pytest.mark.parametrize(
    ("name", "text", "total"),
    [
        ("experiments/sum.py", EXPERIMENT.replace(" + ", " * "), 20),
        ("report.toml", f"{CONFIG}scale = 2", 42),
        ("data/near.txt", "5", 25),
        ("../outside/far.txt", "70", 71),
    ],
    ids=["code", "settings", "data", "outside data"],
)
def test_a_file_saved_by_renaming_is_rebuilt(served, name, text, total):
    draft = served.root / f"{name}~"
    draft.write_text(text)
    draft.replace(served.root / name)
    served.wait_for(f"The total is {total}.")


def test_an_error_shows_over_the_last_good_page_until_it_is_mended(served, page):
    page.goto(f"http://127.0.0.1:{served.port}/sum/")
    write_files(served.root, {"data/near.txt": "</script><b>one"})
    page.get_by_role("alert").get_by_text("'</script><b>one'").wait_for()
    assert "The total is 21." in page.inner_text("main")
    write_files(served.root, {"data/near.txt": "1"})
    page.get_by_role("alert").wait_for(state="detached")


def test_a_failed_first_build_shows_and_ends_when_its_input_arrives(tmp_path, page):
    (tmp_path / "outside").mkdir()
    files = {name: text for name, text in FILES.items() if "far" not in name}
    with serving(tmp_path, files) as served:
        page.goto(f"http://127.0.0.1:{served.port}/")
        assert "far.txt" in page.get_by_role("alert").inner_text()
        write_files(tmp_path, {"outside/far.txt": "30"})
        page.get_by_text("The total is 31.").wait_for()


def test_a_pdf_is_made_from_the_latest_text_when_it_is_asked_for(served):
    for word in ("First", "Second"):
        write_files(served.root, {"templates/sum.md": f"# Sum\n\n{word} draft."})
        served.wait_for(f"{word} draft.")
        assert b'href="sum.pdf"' in served.get("/sum/")[1]
        pdf = pypdf.PdfReader(io.BytesIO(served.get("/sum/sum.pdf")[1]))
        assert f"{word} draft." in pdf.pages[0].extract_text()


def test_the_combined_pdf_is_made_when_it_is_asked_for(served):
    config = CONFIG.replace("[site]", "[site]\ncombined_pdf = true")
    write_files(served.root, {"report.toml": config, "templates/sum.md": "# Sum\n\nShort."})
    assert served.get("/all.pdf")[1].startswith(b"%PDF")


def test_a_pdf_whose_guard_fails_is_not_served(served):
    guard = "[reports.sum.expect]\ntotal = { max = 20 }"
    write_files(served.root, {"report.toml": CONFIG + guard})
    answer = served.get("/sum/sum.pdf")[1]
    assert not answer.startswith(b"%PDF")
    assert re.search(rb'"error": "[^\n]*total', answer)


def test_a_roster_outside_the_project_is_watched(served):
    roster = CONFIG.replace(
        "[reports.sum.p", '[reports.sum]\neach = "../class/a.csv"\n[reports.sum.p'
    )
    write_files(served.root, {"../class/a.csv": "name,scale\nx,2\n", "report.toml": roster})
    until(lambda: b"The total is 42." in served.get("/sum-x/")[1])
    write_files(served.root, {"../class/a.csv": "name,scale\nx,3\n"})
    until(lambda: b"The total is 63." in served.get("/sum-x/")[1])


ENDLESS = EXPERIMENT.replace(
    "    return",
    """    stuck = near.read_text() == "1" and scale == 1
    with open("../starts", "a") as starts:
        starts.write("x")
    while stuck:
        __import__("time").sleep(0.05)
    return""",
)


def start_endless_run(served):
    starts = served.root / "../starts"
    starts.write_text("")
    write_files(served.root, {"experiments/sum.py": ENDLESS})
    until(starts.read_text)
    return starts


@pytest.mark.parametrize(
    ("name", "text", "total"),
    [
        ("experiments/sum.py", EXPERIMENT.replace(" + ", " * "), 20),
        ("report.toml", f"{CONFIG}scale = 2", 42),
        ("data/near.txt", "5", 25),
    ],
    ids=["code", "settings", "data"],
)
def test_a_save_cancels_the_run_that_it_makes_obsolete(served, name, text, total):
    start_endless_run(served)
    write_files(served.root, {name: text})
    served.wait_for(f"The total is {total}.")


def test_a_run_shows_as_building_and_outlives_saves_that_do_not_concern_it(served, page):
    page.goto(f"http://127.0.0.1:{served.port}/sum/")
    starts = start_endless_run(served)
    page.get_by_text("Building…").wait_for()
    write_files(served.root, {"templates/sum.md": f"{TEMPLATE}New.", "experiments/sum.py": ENDLESS})
    time.sleep(2.5)
    assert starts.read_text() == "x"
    write_files(served.root, {"experiments/sum.py": EXPERIMENT})
    page.get_by_text("New.").wait_for()
    page.get_by_text("Building…").wait_for(state="detached")


def test_a_notebook_is_previewed_and_its_endless_cell_can_be_mended(tmp_path):
    def saved(prose, code):
        cells = [{"cell_type": "markdown", "source": prose}, {"cell_type": "code", "source": code}]
        return {"experiments/sum.ipynb": json.dumps({"nbformat": 4, "cells": cells})}

    endless = "import time\nopen('../../begun', 'w').close()\ntime.sleep(600)"
    with serving(tmp_path, saved("First.", endless)) as served:
        until((tmp_path / "begun").exists)
        assert b'"is_building": true' in served.get("/sum/")[1]
        write_files(served.root, saved("First.", "111 * 111"))
        served.wait_for("12321")
        write_files(served.root, saved("Second.", "111 * 111"))
        served.wait_for("Second.")


def test_only_the_site_is_served_and_nothing_is_published(served):
    assert served.get("/sum/results.json")[0] == 200
    for path in ["/report.toml", "/../../report.toml", "/.labpress-files", "/assets/", "/a/a.pdf"]:
        assert served.get(path)[0] == 404
    assert served.get("/", Host="elsewhere.invalid")[0] == 403
    assert not {"site", "history.jsonl"} & set(os.listdir(served.root))


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="needs Linux's list of sockets")
def test_it_listens_on_loopback_alone(served):
    listening = rf"(\w+):{served.port:04X} 0+:0000 0A"
    assert re.findall(listening, Path("/proc/net/tcp").read_text()) == ["0100007F"]


def test_an_experiment_that_writes_into_the_project_does_not_loop(tmp_path):
    counting = """
import os, subprocess
from pathlib import Path

def run():
    subprocess.run(["true"])  # so that no result is ever reused
    runs = int(Path("runs.txt").read_text()) + 1
    for name in ("runs.txt", "notes.md", "scratch.tmp"):
        Path(name).write_text(str(runs))
    os.remove("scratch.tmp")
    return {"total": runs}
"""
    files = {"experiments/sum.py": counting, "templates/sum.md": TEMPLATE, "runs.txt": "0"}
    with serving(tmp_path, files) as served:
        # The second run is owed to an input that changed during the first.
        served.wait_for("The total is 2.")
        time.sleep(1.5)
        assert (served.root / "runs.txt").read_text() == "2"
        write_files(served.root, {"runs.txt": "100"})
        until(lambda: int((served.root / "runs.txt").read_text() or 0) > 100)


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs Linux's list of processes")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_even_during_a_build(tmp_path, stop):
    stuck = "import time\ndef run():\n    open('begun', 'w').close()\n    time.sleep(600)\n"
    with serving(tmp_path, {"experiments/sum.py": stuck}) as served:
        until((served.root / "begun").exists)
        assert len(processes_in(served.root)) > 1
        served.process.send_signal(stop)
        assert served.process.communicate(timeout=60)[1] == ""
        assert served.process.returncode == 0
        until(lambda: not processes_in(served.root))


def test_a_port_in_use_is_named(labpress):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = labpress("serve", "--port", port)
    assert done.returncode == 2
    assert f"Port {port} cannot be used" in done.stderr
