"""A report reruns when, and only when, something that it used has changed."""

import os
import random
import shutil
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from conftest import Project

import report

READS_FILE = "def run():\n    return {'text': open('note.txt').read()}\n"


def _published(project):
    return {name: data for name, data in project.files().items() if name != ".labpress-files"}


def edit_unseen(file, content):
    """An edit that keeps the file's size and time."""
    before = file.stat()
    assert len(content) == before.st_size
    file.write_text(content)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_each_kind_of_input_reruns_the_report_that_used_it_and_no_other(project):
    project.write(
        {
            "experiments/file.py": READS_FILE,
            "experiments/folder.py": "import glob\ndef run(): return {'n': len(glob.glob('in/*'))}",
            "experiments/variable.py": "import os\ndef run(): return {'v': os.getenv('LEVEL')}",
            "experiments/helped.py": "from ._sums import N\ndef run(): return {'n': N}",
            "experiments/probe.py": "import os\ndef run(): return {'is': os.path.exists('flag')}",
            "experiments/idle.py": "import itertools\ndef run(): return {'n': 1}",
            "experiments/table.py": "import report as r\nrun = lambda: {'t': r.read_table('t')}",
            "t": "a,b\n1,2\n",
            "experiments/_sums.py": "N = 1",
            "note.txt": "old",
            "in/a": "",
        }
    )
    assert len(project.build()) == 7
    for name in ("note.txt", "t"):
        (project.root / name).touch()
    assert project.build(env={"UNRELATED": "1"}) == {}

    edit_unseen(project.root / "note.txt", "new")
    edit_unseen(project.root / "experiments/_sums.py", "N = 2")
    project.write({"in/b": "", "flag": ""})
    assert project.build(env={"LEVEL": "high"}) == {
        "file": "note.txt changed",
        "folder": "the files in in changed",
        "variable": "the environment variable LEVEL changed",
        "helped": "experiments/_sums.py changed",
        "probe": "flag came or went",
    }
    values = [project.report(name).values for name in ("file", "folder", "variable", "helped")]
    assert values == [{"text": "new"}, {"n": 2}, {"v": "high"}, {"n": 2}]


def test_data_on_the_ram_disk_is_an_input(project):
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as ram:
        note = Path(ram, "note.txt")
        project.write({"experiments/quick.py": READS_FILE.replace("note.txt", note.as_posix())})
        for text in ("old", "new"):
            note.write_text(text)
            project.build()
            assert project.report("quick").values == {"text": text}


def test_links_times_and_the_clock_are_inputs(project):
    newest = "max({}, key=lambda entry: entry.stat().st_mtime).name"
    asks = {
        "link": "open(Path('current').resolve() / 'n').read()",
        "scanned": newest.format("os.scandir('in')"),
        "listed": newest.format("Path('in').iterdir()"),
        "names": "len([*Path('in').glob('*'), *os.walk('in')]), Path('in/a').is_file()",
        "second": "time.strftime('%S')",
        "moment": "datetime.datetime.now().year > 0",
        "stopwatch": "time.perf_counter() > 0, time.strftime('%Y', time.gmtime(0))",
    }
    start = "import datetime, os, time\nfrom pathlib import Path\ndef run(): return "
    project.write(
        {f"experiments/{name}.py": f"{start}{{'v': [{ask}]}}" for name, ask in asks.items()}
    )
    project.write({"v1/n": "1", "v2/n": "2", "in/a": "", "in/b": ""})
    (link := project.root / "current").symlink_to("v1")
    os.utime(project.root / "in/a", (1, 1))
    project.build()

    link.unlink(), link.symlink_to("v2"), os.utime(project.root / "in/b", (0, 0))
    while project.report("second").values["v"] == [time.strftime("%S")]:
        time.sleep(0.05)
    assert project.build().keys() == {"link", "scanned", "listed", "second", "moment"}
    assert [project.report(name).values["v"] for name in ("link", "scanned", "listed")] == [
        ["2"],
        ["a"],
        ["a"],
    ]


def test_a_run_that_asks_for_the_date_runs_again_the_next_day(project, tmp_path):
    asks = {
        "factory": "dataclasses.make_dataclass('D', [('day', 'date', dataclasses.field(default_factory=datetime.date.today))])().day",  # noqa: E501
        "words": "numpy.datetime64('today')",
        "sql": "sqlite3.connect('').execute('select current_date').fetchone()",
        "fixed": "datetime.date(2024, 3, 31).strftime('%d'), logging.getLogger().error('logged')",
    }
    start = "import dataclasses, datetime, logging, numpy, sqlite3\ndef run(): return "
    project.write(
        {f"experiments/{name}.py": f"{start}{{'v': [{ask}]}}" for name, ask in asks.items()}
    )
    tomorrow = """
        import os, time
        now = time.gmtime
        time.gmtime = lambda *at: now(*at or [time.time() + 86400 * int(os.environ["DAYS"])])
        """
    env = {
        "PYTHONPATH": str(Project(tmp_path / "clock").write({"sitecustomize.py": tomorrow}).root)
    }
    project.build(env=env | {"DAYS": "0"})
    assert project.build(env=env | {"DAYS": "1"}).keys() == {"factory", "words", "sql"}


def test_a_file_that_changes_while_it_is_used_is_read_again(project):
    """Another process changes it after it has been fingerprinted, and later puts it back."""
    source = """
        import os, time
        from pathlib import Path
        def run(*, data: Path = Path("a")):
            open("started", "w").close()
            while data.read_text() == "A" and os.environ["WAIT"]:
                time.sleep(0.01)
            return {"text": data.read_text()}
        """
    project.write({"experiments/a.py": source, "a": "A"})
    with ThreadPoolExecutor() as threads:
        building = threads.submit(project.build, env={"WAIT": "1"})
        while not (project.root / "started").exists() and not building.done():
            time.sleep(0.01)
        project.write({"a": "B"})
    reasons = project.write({"a": "A"}).build(env={"WAIT": ""})
    assert reasons == {"a": "a changed while it last ran"}
    assert project.report("a").values == {"text": "A"}


def test_a_font_that_compiled_code_opens_is_an_input(project):
    from matplotlib import get_data_path

    source = "from PIL.ImageFont import *\nrun = lambda: {'font': truetype('f.ttf').getname()[0]}"
    for file, family in (("DejaVuSans", "DejaVu Sans"), ("DejaVuSerif", "DejaVu Serif")):
        shutil.copy(f"{get_data_path()}/fonts/ttf/{file}.ttf", project.root / "f.ttf")
        project.write({"experiments/a.py": source}).build()
        assert project.report("a").values == {"font": family}


def test_readers_written_in_c_are_tracked(project):
    def store(number):
        frame = pd.DataFrame({"n": [number]})
        frame.to_parquet(project.root / "t.parquet")
        frame.to_excel(project.root / "t.xlsx", index=False)
        database.execute("insert into t values (?)", [number])
        database.commit()

    database = sqlite3.connect(project.root / "t.db")
    database.executescript("pragma journal_mode = wal; create table t (n)")
    readers = {
        "sql": ("sqlite3", "sqlite3.connect('t.db').execute('select max(n) from t').fetchone()[0]"),
        "arrow": ("pyarrow.parquet as pq", "pq.read_table('t.parquet')['n'][0].as_py()"),
        "book": (
            "python_calamine as c",
            "c.CalamineWorkbook.from_path('t.xlsx').get_sheet_by_index(0).to_python()[1][0]",
        ),
    }
    for name, (module, read) in readers.items():
        project.write({f"experiments/{name}.py": f"import {module}\nrun = lambda: {{'n': {read}}}"})
    store(1)
    project.build()
    assert project.build() == {}
    store(2)  # with the database still open, this row is in its log alone
    project.build()
    assert [project.report(name).values["n"] for name in readers] == [2, 2, 2]
    database.close()


def test_a_run_with_unknowable_inputs_is_never_reused(project):
    project.write(
        {
            "experiments/process.py": """
                import subprocess, sys
                def run():
                    return {"status": subprocess.call([sys.executable, "-c", ""])}
                """,
            "experiments/network.py": """
                import socket
                def run():
                    with socket.create_server(("127.0.0.1", 0)) as own:
                        socket.create_connection(own.getsockname()).close()
                    return {}
                """,
        }
    )
    project.build()
    reasons = project.build()
    assert "starts a process" in reasons["process"]
    assert "uses the network" in reasons["network"]


def test_a_library_that_appears_or_changes_reruns_its_users(project, tmp_path):
    libraries = Project(tmp_path / "libraries").write({"other.py": ""})
    env = {"PYTHONPATH": str(libraries.root)}
    source = """
        try:
            from extra import N
        except ImportError:
            N = 0
        def run(): return {"n": N}
        """
    project.write({"experiments/a.py": source}).build(env=env)
    for number in (1, 2):
        libraries.write({"extra.py": f"N = {number}"})
        project.build(env=env)
        assert project.report("a").values == {"n": number}


def test_a_run_depends_on_the_installed_version_of_each_library_that_it_imports(project):
    import numpy

    project.write({"experiments/a.py": "import numpy\ndef run(): return {}"}).build()
    assert project.report("a").results["versions"]["numpy"] == numpy.__version__
    record = (project.root / ".labpress/build/reports/a/results/record").read_text()
    assert f"numpy-{numpy.__version__}.dist-info" in record


def test_prose_and_style_edits_rerun_nothing_and_deleted_output_is_restored(project):
    project.write({"experiments/a.py": READS_FILE, "note.txt": "x", "templates/a.md": "One."})
    project.build()
    project.write({"templates/a.md": "Two.", "templates/static/theme.css": "p { color: red }"})
    assert project.build() == {}
    assert "Two." in project.report("a").text
    whole = project.files()
    assert whole["assets/theme.css"] == b"p { color: red }"

    (project.root / "site/a/results.json").unlink()
    assert project.build() == {}
    assert project.files() == whole
    assert project.build("--force") == {"a": "of --force"}


def test_a_large_parameter_from_python_is_judged_by_all_of_its_content(project, monkeypatch):
    source = "def run(table): return {'total': table['n'].sum()}"
    monkeypatch.chdir(project.write({"experiments/a.py": source}).root)
    table = pd.DataFrame({"n": [0] * 5000})
    for middle in (1, 2):  # the middle of a long table is not in its repr
        table.loc[2500, "n"] = middle
        assert report.run("a", {"table": table}, pdf=False).values == {"total": middle}


def test_a_copied_project_reads_its_own_files(project, tmp_path):
    project.write({"experiments/a.py": READS_FILE, "note.txt": "first"}).build()
    copy = Project(shutil.copytree(project.root, tmp_path / "copy"))
    copy.write({"note.txt": "second"}).build()
    assert copy.report("a").values == {"text": "second"}


@pytest.mark.parametrize("seed", [0, 1])
def test_after_any_edits_an_incremental_build_equals_a_clean_one(project, tmp_path, seed):
    choose = random.Random(seed)
    source = """
        import os
        from concurrent.futures import ProcessPoolExecutor
        from pathlib import Path
        from ._shared import FACTOR
        def run(*, shift: int = 0):
            files = sorted(Path("data").glob("*.txt"))
            total = sum(map(int, ProcessPoolExecutor(1).map(Path.read_text, files)))
            Path("written.csv").write_text(str(total + shift))
            newest = max(os.scandir("times"), key=lambda entry: entry.stat().st_mtime).name
            seen = [os.environ.get("MODE"), newest, Path("link").resolve().name]
            return {{"total": FACTOR * total + shift + {}, "seen": seen}}
        """
    edits = [
        lambda n: {f"experiments/{choose.choice('ab')}.py": source.format(n)},
        lambda n: {"experiments/_shared.py": f"FACTOR = {n}"},
        lambda n: {f"data/{choose.choice('xyz')}.txt": str(n)},
        lambda n: {
            f"templates/{choose.choice('ab')}.md": f"{n}, {{{{ results.total }}}} [a](written.csv)"
        },
        lambda n: {"templates/static/theme.css": f"p {{ margin: {n}px }}"},
        lambda n: {"report.toml": f"[reports.r{n % 2}]\nexperiment = 'a'\nparams.shift = {n}"},
    ]
    project.write({f"experiments/{name}.py": source.format(0) for name in "ab"})
    project.write({"experiments/_shared.py": "FACTOR = 1", "data/x.txt": "1"})
    project.write({"times/p": "", "times/q": ""}).build()
    for step in range(4):
        for edit in choose.sample(edits, 2):
            project.write(edit(choose.randrange(10)))
        os.utime(project.root / "times" / choose.choice("pq"), (step, step))
        if choose.random() < 0.5:
            (project.root / "link").unlink(missing_ok=True)
            (project.root / "link").symlink_to(choose.choice(["data", "times"]))
        removable = sorted([*project.root.glob("[dt]*/*.*"), *project.root.glob("*.[ct]*")])
        choose.choice([*removable, project.root / "nothing"]).unlink(missing_ok=True)
        env = {"MODE": choose.choice("pq")}
        skipped = shutil.ignore_patterns(".labpress", "site", "written.csv")
        clean = Project(shutil.copytree(project.root, tmp_path / str(step), True, skipped))
        project.build(env=env)
        clean.build(env=env)
        assert _published(project) == _published(clean)
        assert (project.root / "written.csv").exists()
