"""An experiment behaves as the same code does in a script."""

import os
import pty
import select
import subprocess
import sys

import pytest
from conftest import COMMAND, Project

EXPERIMENTS = {
    "pools": """
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
        from pathlib import Path
        from joblib import Parallel, delayed

        def read(name):
            return Path("data", name).read_text()

        def run():
            found = {"joblib": Parallel(2)([delayed(read)("joblib")])[0]}
            for method in ("fork", "spawn", "forkserver"):
                pool = ProcessPoolExecutor(1, multiprocessing.get_context(method))  # never closed
                found[method] = pool.submit(read, method).result()
            found["thread"] = ThreadPoolExecutor().submit(read, "thread").result()
            return found
        """,
    "ending": """
        import atexit, sys, threading, time
        unclosed = open("unflushed.txt", "w")

        def late():
            time.sleep(0.2)
            open("thread.txt", "w").write("joined")

        def run():
            unclosed.write("flushed")
            atexit.register(lambda: open("atexit.txt", "w").write("called"))
            threading.Thread(target=late).start()
            with open("stdout.txt", "w") as sys.stdout:
                print("redirected")
            return {}
        """,
    "hooks": """
        import datetime, os, pickle, shutil, tempfile, time
        class Holder:
            stat, clock = os.stat, time.localtime
        def run():
            with tempfile.TemporaryDirectory() as folder:
                copy = shutil.copy2("link", folder, follow_symlinks=False)
                is_link = os.path.islink(copy)
            os.chdir("data")
            return {
                "is_link": is_link,
                "size": Holder().stat("thread").st_size,
                "year": Holder().clock(0).tm_year,
                "pickles": [pickle.loads(pickle.dumps(f)) is f for f in (os.stat, time.time)],
                "is_a_date": type(datetime.date.today()) is datetime.date,
            }
        """,
    "heavy": "import scipy.spatial\ndef run(): return {}",
    "light": """
        import sys, numpy
        def run(): return {"has": sorted({"scipy", "pandas"} & set(sys.modules))}
        """,
    "first": """
        import os
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        import numpy, threadpoolctl
        def run(): return {"threads": threadpoolctl.threadpool_info()[0]["num_threads"]}
        """,
    "cores": """
        import numpy, threadpoolctl
        def run(): return {"threads": threadpoolctl.threadpool_info()[0]["num_threads"]}
        """,
    "figures": """
        import matplotlib.pyplot as plt
        def run():
            tight, axes = plt.subplots()
            tight.colorbar(axes.imshow([[0, 1]]))
            tight.tight_layout()
            adjusted, axes = plt.subplots()
            adjusted.subplots_adjust(left=0.5)
            axes.set_title("a \\N{LONG RIGHTWARDS ARROW} b")
            return {"left": axes.get_position().x0, "tight": tight, "adjusted": adjusted}
        """,
    "package": "from tools.sums import TOTAL\ndef run(): return {'total': TOTAL}",
    "once": "open('imports.txt', 'a').write('x')\ndef run(*, n: int = 1): return {}",
}
READERS = ("joblib", "fork", "spawn", "forkserver", "thread")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("plain"))
    project.write({f"experiments/{name}.py": source for name, source in EXPERIMENTS.items()})
    project.write({f"data/{name}": "old" for name in READERS})
    project.write({"src/tools/__init__.py": "", "src/tools/sums.py": "TOTAL = 7"})
    (project.root / "link").symlink_to("data/thread")
    project.build()
    return project


def test_pools_work_and_what_their_workers_read_is_tracked(built):
    assert built.report("pools").values == dict.fromkeys(READERS, "old")
    assert set(built.report("pools").results["inputs"]) == {f"data/{name}" for name in READERS}
    assert built.build() == {}
    built.write({"data/joblib": "new"})
    assert built.build() == {"pools": "data/joblib changed"}
    assert built.report("pools").values["joblib"] == "new"


def test_an_experiment_ends_as_a_script_does(built):
    expected = {
        "unflushed": "flushed",
        "thread": "joined",
        "atexit": "called",
        "stdout": "redirected\n",
    }
    assert {name: (built.root / f"{name}.txt").read_text() for name in expected} == expected


def test_watched_functions_behave_as_they_always_do(built):
    expected = {
        "is_link": True,
        "size": 3,
        "year": 1970,
        "pickles": [True, True],
        "is_a_date": True,
    }
    assert built.report("hooks").values == expected


def test_no_experiment_finds_what_another_imported(built):
    assert built.report("light").values == {"has": []}


def test_numerical_libraries_get_the_threads_that_they_would_in_a_script(built):
    code = "import numpy, threadpoolctl as t; print(t.threadpool_info()[0]['num_threads'])"
    plain = int(subprocess.check_output([sys.executable, "-c", code]))
    assert built.report("cores").values == {"threads": plain}
    assert built.report("first").values == {"threads": 1}


def test_a_figure_can_be_arranged_as_in_a_script(built):
    assert built.report("figures").values == {"left": 0.5}
    assert "figures: warning" not in built.call("build", "--no-pdf").stderr


def test_a_package_in_src_imports(built):
    assert built.report("package").values == {"total": 7}


def test_the_top_of_a_module_runs_once(built):
    assert (built.root / "imports.txt").read_text() == "x"


def test_the_debugger_works_at_a_terminal_under_run_and_a_build_says_so(project):
    project.write(
        {"experiments/a.py": "def run():\n    n = 6\n    breakpoint()\n    return {'n': n}"}
    )
    ours, theirs = pty.openpty()
    command = [*COMMAND, "run", "a", "--no-pdf"]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    run = subprocess.Popen(command, cwd=project.root, env=os.environ | {"CI": "true"}, **streams)
    os.close(theirs)
    screen = b""
    try:
        for awaited, typed in [(b"(Pdb)", b"p n * 7\nc\n"), (b"Published", b"")]:
            while awaited not in screen:
                assert select.select([ours], [], [], 20)[0], screen
                screen += os.read(ours, 1000)
            os.write(ours, typed)
    finally:
        run.kill(), run.wait(), os.close(ours)
    assert b"42" in screen
    assert "labpress run" in project.refused(status=1)


def test_libraries_are_known_where_the_prefix_is_listed_as_a_site(project, tmp_path):
    """There the first of site.getsitepackages() is the prefix, and scikit-learn loads a DLL."""
    as_on_windows = """
        import site, sys
        listed = site.getsitepackages()
        site.getsitepackages = lambda: [sys.prefix, *listed]
        """
    loads_a_library = """
        import ctypes, numpy
        from sklearn import _distributor_init as start
        loader = "ctypes.CDLL('libm.so.6')"
        def run():
            eval(compile(loader, start.__file__, "eval"), vars(start) | {"ctypes": ctypes})
            return {}
        """
    env = {
        "PYTHONPATH": str(
            Project(tmp_path / "windows").write({"sitecustomize.py": as_on_windows}).root
        )
    }
    project.write({"experiments/a.py": loads_a_library}).build(env=env)
    assert "numpy" in project.report("a").results["versions"]
    assert project.build(env=env) == {}


def test_at_a_terminal_hosts_stay_warm_and_nothing_goes_stale(project):
    source = "import os\ndef run(): return {{'n': {}, 'host': os.getppid(), 'v': os.getenv('V')}}"
    ours, terminal = pty.openpty()

    def build(n, **variables):
        project.write({"experiments/a.py": source.format(n)})
        env = os.environ | {"CI": ""} | variables
        command = [*COMMAND, "build", "--no-pdf", "--quiet"]
        subprocess.run(command, cwd=project.root, stdin=terminal, env=env, timeout=60)
        return project.report("a").values

    def is_alive(host):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(host)], capture_output=True).stdout
        return state.strip()[:1] not in (b"", b"Z")

    first = build(1)
    assert build("1 / 0") == first
    assert build(2) == first | {"n": 2}
    other = build(3, V="set")
    assert other["v"] == "set" and other["host"] != first["host"]
    in_ci = build(4, CI="true")
    assert [is_alive(run["host"]) for run in (first, other, in_ci)] == [False, True, False]
    os.killpg(os.getpgid(other["host"]), 9)
    os.close(ours), os.close(terminal)


def test_buffered_output_and_finalisers_are_not_lost_where_no_file_was_written(project):
    project.write(
        {
            "experiments/buffered.py": """
                import io, sys
                sys.stdout = io.TextIOWrapper(io.BufferedWriter(io.FileIO(1, "w", closefd=False)))
                def run(): return {"printed": print("still in the buffer")}
                """,
            "experiments/final.py": """
                class Session:
                    def __del__(self): print("closed at exit")
                SESSION = Session()
                def run(): return {}
                """,
            "experiments/temporary.py": """
                import tempfile
                FILE = tempfile.NamedTemporaryFile(dir="scratch")
                def run(): return {}
                """,
            "scratch/kept": "",
        }
    )
    printed = project.call("build", "--no-pdf").stdout
    found = ["still in the buffer" in printed, "closed at exit" in printed]
    assert (found, os.listdir(project.root / "scratch")) == ([True, True], ["kept"])
