"""Whatever happens to a build, the site is whole and nothing of the user's is lost."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest
from conftest import COMMAND

import report
from report.workers import pool as workers

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits")
EXPERIMENT = "def run():\n    return {{'n': {}}}\n"
WAITS = """
    import os, time
    def run():
        open("started", "w").write(str(os.getpid()))
        while not os.path.exists("go"):
            time.sleep(0.02)
        return {"n": 2}
    """


@pytest.fixture
def built(project):
    project.write({"experiments/a.py": EXPERIMENT.format(1)}).build()
    return project


def start(project):
    command = [*COMMAND, "build", "--no-pdf"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=project.root, **pipes)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def with_patch(project, patch):
    """Build in a process in which `patch` has run first."""
    code = f"{patch}\nimport sys, report.cli\nsys.exit(report.cli.main(['build', '--no-pdf']))"
    return subprocess.run([sys.executable, "-c", code], cwd=project.root, capture_output=True)


def test_a_failing_experiment_shows_its_own_line_and_leaves_the_site(built):
    before = built.files()
    source = "import json\ndef run():\n    print('so far')\n    return json.loads('{')\n"
    built.write({"experiments/a.py": EXPERIMENT.format(2), "experiments/b.py": source})
    done = built.call("build", "--no-pdf", status=1)
    assert 'File "experiments/b.py", line 4' in done.stderr
    assert "JSONDecodeError" in done.stderr
    assert "decoder.py" not in done.stderr
    assert "so far" in done.stdout
    assert built.files() == before


@pytest.mark.parametrize("death", ["os._exit(0)", "os.abort()", "os.kill(os.getppid(), 9)"])
@pytest.mark.skipif(not workers.FORKS, reason="the worker's parent is the build itself")
def test_a_crashed_worker_fails_the_build_and_the_next_one_completes(built, death):
    before = built.files()
    built.write({"experiments/a.py": f"import os\ndef run():\n    {death}\n    os._exit(0)"})
    assert "worker process ended" in built.refused(status=1)
    assert built.files() == before
    built.write({"experiments/a.py": EXPERIMENT.format(2)}).build()
    assert built.report("a").values == {"n": 2}


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_build_leaves_the_site_and_no_process(built, stop):
    before = built.files()
    build = start(built.write({"experiments/a.py": WAITS}))
    started = built.root / "started"
    until(lambda: started.exists() and started.read_text())
    build.send_signal(getattr(signal, stop))
    assert "Traceback" not in build.communicate()[1]
    assert build.returncode != 0
    state = ["ps", "-o", "stat=", "-p", started.read_text()]
    until(lambda: subprocess.run(state, capture_output=True).stdout.strip()[:1] in (b"", b"Z"))
    assert built.files() == before
    built.write({"go": ""}).build()
    assert built.report("a").values == {"n": 2}


@posix_only
def test_a_full_disk_leaves_the_site(built):
    before = built.files()
    built.write({"experiments/a.py": "def run():\n    return {'n': 'x' * 500_000}"})
    in_workers = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))"
    while_publishing = """
import shutil
def copyfile(source, target):
    open(target, "w").write("half")
    raise OSError(28, "No space left on device")
shutil.copyfile = copyfile
"""
    for patch, cause in ((in_workers, b"too large"), (while_publishing, b"No space left")):
        done = with_patch(built, patch)
        assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
        assert b"Traceback" not in done.stderr
        assert built.files() == before
    built.build()
    assert len(built.report("a").values["n"]) == 500_000


def test_a_damaged_cache_is_rebuilt(built):
    before, choose = built.files(), random.Random(0)
    for damage in (lambda raw: raw[: len(raw) // 2], lambda raw: raw.replace(b"1", b"7")):
        for file in sorted((built.root / ".labpress").rglob("*")):
            if file.is_file() and choose.random() < 0.7:
                file.write_bytes(damage(file.read_bytes()))
        (built.root / "site/a/results.json").unlink()
        built.build()
        assert built.files() == before


def test_a_second_build_waits_for_the_first(built):
    first = start(built.write({"experiments/a.py": WAITS}))
    until((built.root / "started").exists)
    second = start(built)
    assert "Waiting" in second.stdout.readline()
    built.write({"go": ""})
    for build in (first, second):
        build.communicate()
        assert build.returncode == 0
    assert built.report("a").values == {"n": 2}


def test_only_files_that_labpress_wrote_are_removed(built):
    built.write({"site/CNAME": "example.org", "site/a/notes.txt": "mine", "outside.txt": "mine"})
    manifest = built.root / "site/.labpress-files"
    manifest.write_text(
        manifest.read_text().replace('"files": {', '"files": {"../outside.txt": [],')
    )
    built.write({"report.toml": "[reports.b]\nexperiment = 'a'"}).build()
    kept = {name for name in built.files() if not name.startswith(("assets", ".", "b/."))}
    assert kept == {"CNAME", "a/notes.txt", "b/index.html", "b/results.json", "index.html"}
    assert (built.root / "outside.txt").exists()


def test_a_foreign_file_is_not_overwritten(built):
    built.write({"www/index.html": "my home page"})
    assert "index.html is in the way" in built.refused("--out", "www")
    assert built.files("www") == {"index.html": b"my home page"}


def test_a_site_changed_by_hand_is_replaced_only_when_asked(built):
    before = built.write({"site/index.html": "mine"}).files()
    assert "index.html has been changed since labpress wrote it" in built.refused()
    assert built.files() == before
    built.build("--overwrite")
    assert b"a/index.html" in built.files()["index.html"]


def test_another_project_or_command_leaves_the_site_alone(built):
    before = built.write({"other/experiments/b.py": EXPERIMENT.format(2)}).files()
    assert "another project" in built.refused("--project", "other", "--out", "site")
    assert "another project" in built.call("run", "a", "--out", "site", status=2).stderr
    assert "cannot go in templates/" in built.refused("--out", "templates/static")
    assert built.files() == before


def test_a_history_that_cannot_be_written_leaves_the_site(built):
    before = built.write({"experiments/a.py": EXPERIMENT.format(2), "taken": ""}).files()
    assert "Cannot write" in built.refused("--history", "taken/history.jsonl", status=1)
    assert built.files() == before


def test_no_pdf_leaves_no_old_pdf(built):
    built.build(pdf=True)
    assert "a/a.pdf" in built.files()
    built.write({"templates/a.md": "Newer."}).build()
    assert not any(b".pdf" in data for name, data in built.files().items() if "fonts" not in name)
    assert "a/a.pdf" not in built.files()


def test_builds_work_where_processes_cannot_fork(project, monkeypatch):
    monkeypatch.setattr(workers, "FORKS", False)
    project.write({"experiments/a.py": "import os\ndef run(): return {'parent': os.getppid()}"})
    site = report.build(project.root, pdf=False)
    assert site.reports["a"].values == {"parent": os.getpid()}
    assert report.build(project.root, pdf=False).changed == []
