"""A cached call is reused when, and only when, running it would give the same."""

import pickle
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from textwrap import dedent

import pytest
from conftest import REPOSITORY

import report

STUDY = '''
    import report
    from pathlib import Path
    from . import _tools

    POWER = 2

    def scale(n):
        return 10 * n

    @report.cached
    def fit(data: Path, seed: int):
        """A model."""
        return scale(int(data.read_text())) ** POWER + _tools.shift(seed)

    def run(*, seeds: int = 2):
        return {"fits": [fit(Path("data/n"), seed) for seed in range(seeds)], "colour": "red"}
    '''
TOOLS = "def shift(n): return n\ndef unused(): return 1\n"


def calls(project, *arguments, env=None):
    """Each call that ran, with its reason."""
    done = project.call(*(arguments or ["build"]), "--no-pdf", env=env)
    return re.findall(r"(\w+\(.*?\)) is running, because (.*)", done.stdout)


def edit(project, file, old, new):
    text = (project.root / file).read_text()
    assert old in text
    return project.write({file: text.replace(old, new)})


def test_a_call_runs_again_only_for_what_it_reaches_and_says_why(project):
    project.write({"experiments/a.py": STUDY, "experiments/_tools.py": TOOLS, "data/n": "1"})
    assert [call for call, _ in calls(project)] == [f"fit(data=data/n, seed={n})" for n in (0, 1)]

    edit(project, "experiments/a.py", '"red"', '"blue"')
    edit(project, "experiments/a.py", '"""A model."""', '"""A better model."""\n    # A comment.')
    assert calls(edit(project, "experiments/_tools.py", "return 1", "return 2")) == []
    assert project.report("a").values == {"fits": [100, 101], "colour": "blue"}

    for file, old, new, reason, first in [
        ("experiments/a.py", "10 * n", "3 * n", "scale changed", 9),
        ("experiments/a.py", "POWER = 2", "POWER = 3", "POWER changed", 27),
        ("experiments/_tools.py", "return n", "return n + 5", "shift changed", 32),
        ("data/n", "1", "2", "data/n changed", 221),
    ]:
        assert {why for _, why in calls(edit(project, file, old, new))} == {reason}
        assert project.report("a").values["fits"][0] == first

    assert calls(edit(project, "data/n", "2", "1")) == []
    assert project.report("a").values["fits"] == [32, 33]
    assert [call for call, _ in calls(project, "run", "a", "--seeds", "3")] == [
        "fit(data=data/n, seed=2)"
    ]
    assert {why for _, why in calls(project, "build", "--force")} == {"of --force"}


def test_a_reused_result_is_the_same_argument_as_a_fresh_one():
    import numpy as np

    from report.cache.calls.contents import Contents

    def digest(value):
        return Contents(print).digest(value)

    fresh = np.ma.array([1.0, 2.0], mask=[0, 1])  # as in the results of a grid search
    assert digest(pickle.loads(pickle.dumps(fresh))) == digest(fresh)
    assert digest(np.ma.array([1.0, 2.0], mask=[1, 0])) != digest(fresh)


def test_outside_a_build_it_is_a_plain_call():
    assert report.cached(max) is max


EFFECTS = """
    import dataclasses, functools, logging, os, random, sys, threading, uuid, warnings
    from pathlib import Path
    import numpy as np, pandas as pd, report

    SEEN, LIMIT, LOCK = [], 1, threading.Lock()
    logging.basicConfig()

    @report.cached
    def talks():
        print("printed"); logging.warning("logged"); warnings.warn("warned")
        os.makedirs("out", exist_ok=True); Path("out/model").write_text("weights")

    @report.cached
    def seeds_itself():
        np.random.seed(1)
        return np.random.rand()

    @report.cached
    def draws(): return random.random()

    @report.cached
    def draws_from(generator): return generator.random()

    @report.cached
    def unseeded(): return np.random.default_rng().random()

    @report.cached
    def names(): return uuid.uuid4()

    @report.cached
    def appends(items): items.append(1)

    @report.cached
    def counts(): SEEN.append(1)

    @report.cached
    def locks():
        with LOCK: return 1

    @report.cached
    def hands_back(items): return {"items": items}

    @report.cached
    def filters(frame): return frame.query("n > @LIMIT")

    @functools.cache
    def load(): return Path("data/n").read_text() + os.getenv("UNIT", "")

    @report.cached
    def loaded(): return load()

    @dataclasses.dataclass
    class Model:
        rate: float
        @report.cached
        def fit(self): return Model(self.rate * self.factor)
        @property
        def factor(self): return 2

    def adder(n):
        @report.cached
        def add(m): return n + m
        return add

    def run():
        talks(); counts(); locks(); load(); appends(items := [])
        found = {"own": [seeds_itself(), np.random.rand()]}
        random.seed(0); generator = np.random.default_rng(0)
        hands_back(items)["items"].append(2)
        return found | {
            "global": [draws(), draws(), random.random()],
            "given": [draws_from(generator), draws_from(generator), generator.random()],
            "differ": unseeded() != unseeded() and names() != names(),
            "changed": [items, SEEN],
            "rows": len(filters(pd.DataFrame({"n": [1, 2, 3], "name": list("abc")}))),
            "loaded": loaded(),
            "rate": Model(3).fit().rate,
            "sums": [adder(1)(1), adder(2)(1)],
        }
    """


def test_a_reuse_leaves_the_experiment_where_a_run_would(project):
    import numpy as np

    plain = random.Random(0)
    expected = {
        "own": list(np.random.RandomState(1).rand(2)),
        "global": [plain.random() for _ in range(3)],
        "given": list(np.random.default_rng(0).random(3)),
        "differ": True,
        "changed": [[1, 2], [1]],
        "rows": 2,
        "loaded": "1",
        "rate": 6,
        "sums": [2, 3],
    }
    first = project.write({"experiments/a.py": EFFECTS, "data/n": "1"}).call("build", "--no-pdf")
    assert project.report("a").values == expected
    assert "appends(items=…) is not kept, because it changes one of its arguments" in first.stdout
    assert "counts() is not kept, because it changes SEEN" in first.stdout

    shutil.rmtree(project.root / "out")
    again = project.call("build", "--no-pdf")
    assert set(re.findall(r"(\w+)\(.*is running", again.stdout)) == {
        "appends",
        "counts",
        "locks",
        "names",
        "unseeded",
    }
    assert project.report("a").values == expected
    assert (project.root / "out/model").read_text() == "weights"
    assert "printed\n" in again.stdout and "logged" in again.stdout and "warned" in again.stderr

    edit(project, "experiments/a.py", "[], 1,", "[], 2,")
    edit(project, "experiments/a.py", "return 2", "return 5").write({"data/n": "2"}).build()
    assert project.report("a").values == expected | {"rows": 1, "rate": 15, "loaded": "2"}
    project.build(env={"UNIT": "m"})
    assert project.report("a").values["loaded"] == "2m"


AT_A_DISTANCE = """
    import functools, os, pickle, shutil
    from pathlib import Path
    import duckdb, numpy as np, pandas as pd, report

    N, QUERIES = {n}, ["n < @N"]
    duckdb.sql(f"create table numbers as select {{N}}")
    pd.DataFrame.number = lambda frame: N
    np.number_of = functools.wraps(np.sum)(lambda: N)

    @pd.api.extensions.register_series_accessor("own")
    class Own:
        def __init__(self, series): self.number = N

    class Base: pass
    class Model(Base):
        def predict(self): return helper()

    @functools.singledispatch
    def by_kind(value): return 0
    by_kind.register(int, lambda value: N)

    def helper(): return N
    def write_folds(count):
        shutil.rmtree("folds", ignore_errors=True); os.mkdir("folds")
        for fold in range(count): Path(f"folds/{{fold}}").touch()

    CALLS = {{
        "table": lambda: duckdb.sql("from numbers").fetchall()[0][0],
        "query": lambda: len(pd.DataFrame({{"n": range(5)}}).query(QUERIES[0])),
        "method": lambda: pd.DataFrame().number(),
        "function": lambda: np.number_of(),
        "accessor": lambda: pd.Series([0]).own.number,
        "subclass": lambda: Base.__subclasses__()[0]().predict(),
        "pickle": lambda: pickle.loads(Path("model").read_bytes()).predict(),
        "dispatch": lambda: by_kind(0),
    }}

    def run():
        Path("model").write_bytes(pickle.dumps(Model()))
        found = {{name: report.cached(call)() for name, call in CALLS.items()}}
        report.cached(write_folds)(N)
        report.cached(lambda: shutil.copy("model", "copy"))()
        with pd.option_context("display.precision", N):
            found["digits"] = report.cached(lambda: pd.Series([1 / 3]).to_string().count("3"))()
        return found | {{"folds": len(os.listdir("folds"))}}
    """


def test_a_call_depends_on_what_it_reaches_through_libraries_and_pickles(project):
    for n in (1, 2, 1):
        project.write({"experiments/a.py": AT_A_DISTANCE.format(n=n)})
        ran = calls(project)
        values = project.report("a").values
        assert values == dict.fromkeys(values, n) and len(values) == 10
    assert len(ran) == 1  # only the one that uses DuckDB's shared tables is never kept
    assert project.call("build", "--no-pdf").stdout.startswith("Up to date")


def test_a_call_depends_only_on_the_settings_that_it_takes(project):
    source = """
        import logging, report, types
        CONFIG = {"model": {"depth": 1, "title": "old"}}
        PATHS = types.SimpleNamespace(folds=2, title="old")
        class Training:
            rate, title = 3, "old"
            @classmethod
            def label(cls): return cls.title
        @report.cached
        def fit():
            logging.basicConfig(filename="run.log")
            return [CONFIG["model"]["depth"], PATHS.folds, Training.rate]
        @report.cached
        def titles(): return [CONFIG["model"].get("title"), Training.label()]
        def run(): return {"found": fit() + titles()}
        """
    project.write({"experiments/a.py": source}).build()
    assert [call for call, _ in calls(edit(project, "experiments/a.py", '"old"', '"new"'))] == [
        "titles()"
    ]
    assert calls(edit(project, "experiments/a.py", "= 3,", "= 4,"))[0] == (
        "fit()",
        "Training.rate changed",
    )
    assert project.report("a").values == {"found": [1, 2, 4, "new", "new"]}


def test_each_call_learns_what_a_pools_worker_did_for_it(project):
    source = """
        import report
        from pathlib import Path
        from joblib import Parallel, delayed
        def save(n): Path("saved").write_text(str(n))
        @report.cached
        def saves(n): Parallel(2)(delayed(save)(n) for _ in range(4))
        @report.cached
        def after(): return 1
        @report.cached
        def loads(_): return Parallel(2)([delayed(Path("by worker").read_text)()])[0]
        def unseeded():
            import numpy
            numpy.random.default_rng()
        def run():
            found = [saves(n) or Path("saved").read_text() for n in range(4)]
            Parallel(2)([delayed(unseeded)()])
            Parallel(2)(delayed(Path("by worker").write_text)("old") for _ in range(50))
            return {"found": found, "loaded": [*map(loads, range(4))], "after": after()}
        """
    project.write({"experiments/a.py": source}).build()
    assert calls(edit(project, "experiments/a.py", "def run", "# A comment.\ndef run")) == []
    assert project.report("a").values["found"] == list("0123")
    assert "after()" not in dict(calls(edit(project, "experiments/a.py", '"old"', '"new"')))
    assert project.report("a").values["loaded"] == ["new"] * 4


def test_a_files_options_must_reach_read_table_if_only_in_a_reused_call(project):
    source = """
        import report
        from pathlib import Path
        @report.cached
        def load(data): return list(report.read_table(data))
        def run(*, data: Path): return {"names": load(data)}
        """
    settings = '[reports.a]\nparams.data = { file = "n.csv", header = 2 }'
    project.write({"experiments/a.py": source, "n.csv": "a,b\nc,d\n1,2", "report.toml": settings})
    project.build()
    assert calls(edit(project, "experiments/a.py", "names", "columns")) == []
    assert project.report("a").values == {"columns": ["c", "d"]}
    edit(project, "experiments/a.py", "read_table(data)", "read_table(str(data))")
    assert "options of data had no effect" in project.call("build", "--no-pdf", status=2).stderr


def test_two_reports_that_need_a_call_at_once_compute_it_once(project):
    shared = "import report, time\n@report.cached\ndef slow():\n    time.sleep(0.5)\n    return 7"
    source = "from ._shared import slow\ndef run(): return {'n': slow()}"
    project.write(
        {"experiments/_shared.py": shared, "experiments/a.py": source, "experiments/b.py": source}
    )
    assert len(calls(project)) == 1
    assert project.report("a").values == project.report("b").values == {"n": 7}


def test_the_cache_keeps_to_its_limit_and_survives_a_kill_and_damage(project):
    source = """
        import os, report
        @report.cached
        def block(n): return bytes([n]) * 300_000
        def run(*, first: int = 0, dies: bool = False):
            found = [block(n)[-1] for n in range(first, first + 2)]
            if dies: os.kill(os.getpid(), 9)
            return {"found": found}
        """
    limit, folder = {"LABPRESS_CACHE_GB": "0.001"}, project.root / ".labpress/calls"
    project.write({"experiments/a.py": source}).call("run", "a", "--dies", "--no-pdf", status=1)
    assert calls(project, "run", "a") == []
    assert len(calls(project, "run", "a", "--first", "2", env=limit)) == 2
    entries = list(folder.rglob("*.call"))
    assert len(entries) >= 2 and sum(file.stat().st_size for file in entries) <= 10**6
    for file in entries:
        file.write_bytes(file.read_bytes().replace(b"\x03" * 9, b"\x09" * 9))
    project.write({"report.toml": "[reports.a]\nparams.first = 2"})
    assert calls(project) == [("block(n=3)", "its entry in the cache cannot be read")]
    assert project.report("a").values == {"found": [2, 3]}


PARALLEL = """
    import contextlib, os, report
    from joblib import Parallel, delayed, parallel_config

    @report.cached
    def fit(seed):
        return int(open("data/n").read()) + 10 * seed, os.getpid()

    def run(*, seeds: int = 2, cluster: str = ""):
        if cluster:
            from distributed import Client
            client = Client(cluster)
        with parallel_config("dask" if cluster else "loky"):
            fits, processes = zip(*Parallel(2)(delayed(fit)(seed) for seed in range(seeds)))
        return {"fits": fits, "elsewhere": os.getpid() not in processes}
    """


def test_under_joblib_a_further_seed_fits_one_model(project):
    project.write({"experiments/a.py": PARALLEL, "data/n": "1"})
    assert len(calls(project)) == 2
    project.write({"report.toml": "[reports.a]\nparams.seeds = 3"})
    assert [call for call, _ in calls(project)] == ["fit(seed=2)"]
    assert len(calls(project.write({"data/n": "2"}))) == 3
    assert project.report("a").values == {"fits": [2, 12, 22], "elsewhere": True}


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler and a worker that labpress did not start, in another folder."""
    start = """
import asyncio, distributed
async def serve():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    async with distributed.Scheduler(**local) as scheduler:
        async with distributed.Worker(scheduler.address, nthreads=2, **local):
            print(scheduler.address, flush=True)
            await scheduler.finished()
asyncio.run(serve())
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([sys.executable, "-c", start], cwd=tmp_path, **pipes) as process:
        yield process.stdout.readline().strip()
        process.kill()


def test_on_a_dask_cluster_that_outlives_an_edit(project, cluster):
    source = PARALLEL.replace('open("data/n")', 'open(os.path.dirname(__file__) + "/../data/n")')
    project.write({"experiments/a.py": source, "data/n": "1"})
    run = ["run", "a", "--cluster", cluster]
    assert len(calls(project, *run)) == 2
    assert [call for call, _ in calls(project, *run, "--seeds", "3")] == ["fit(seed=2)"]
    edit(project, "experiments/a.py", "10 * seed", "20 * seed")
    assert {why for _, why in calls(project, *run)} == {"its code changed"}
    assert project.report("a", "runs/a").values == {"fits": [1, 21], "elsewhere": True}


@pytest.mark.parametrize("seed", [0])
def test_after_any_edits_a_cached_build_equals_plain_python(project, seed):
    source = dedent("""
        import os, random, report, helpers
        from pathlib import Path
        TABLE = {{"k": [{}]}}
        class Scale:
            by = {}
            def __call__(self, n): return n * self.by + {}
        @report.cached
        def inner(n, extra={}):
            from helpers import LATE
            return n + extra + LATE + sum(int(f.read_text()) for f in Path("data").iterdir())
        @report.cached
        def outer(step, n):
            return step(inner(n)) + helpers.twice(TABLE["k"][0]) + random.randrange(99)
        def run():
            random.seed({})
            found = [outer(Scale(), n) for n in range({} + 1)] + [outer(lambda n: n + {}, 0)]
            return {{"found": found, "next": random.random()}}
        """)
    choose, numbers = random.Random(seed), [0] * 11
    for _ in range(8):
        numbers[choose.randrange(len(numbers))] = choose.randrange(3)
        numbers[choose.randrange(len(numbers))] = choose.randrange(3)
        late, factor, file, content = numbers[7:]
        helpers = f"LATE = {late}\ndef twice(n): return n * {factor} + 1"
        project.write(
            {"experiments/a.py": source.format(*numbers), "experiments/helpers.py": helpers}
        )
        project.write({f"data/{file}": str(content), "report.toml": "[reports.a]"}).build()
        script = "import sys; sys.path.append('experiments'); import a; print(a.run())"
        plain = subprocess.check_output(
            [sys.executable, "-B", "-c", script], cwd=project.root, text=True
        )
        assert str(project.report("a").values) == plain.strip()


def test_the_how_to_runs_only_the_calls_that_it_says(project):
    page = (REPOSITORY / "docs/how-to/slow-experiments.md").read_text("utf-8")
    project.write(dict(re.findall(r"(?s)`(\S+)`:\n\n```\w+\n(.*?)```", page)))
    edit(project, "experiments/model.py", "30_000", "200")
    assert Counter(call.partition("(")[0] for call, _ in calls(project)) == {
        "prepare": 1,
        "score": 15,
    }
    assert "has the highest mean AUC" in project.report("compare").text

    edit(project, "experiments/compare.py", "tab:blue", "tab:red")
    edit(project, "report.toml", '"statsmodels" }', '"statsmodels", seeds = 6 }')
    assert [call for call, _ in calls(project)] == ["score(library=statsmodels, x=…, y=…, seed=5)"]
