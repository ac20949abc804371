"""What labpress adds to users' code: beside plain Python, and beside joblib.Memory."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import LABPRESS, run, timed

RUNS = 3
HEAVY = {
    "matrix products": """
import numpy as np
def run():
    a = np.random.default_rng(0).random((4000, 4000))
    return {"sum": sum(float((a @ a)[0, 0]) for _ in range(8))}
""",
    "boosting": """
from sklearn.datasets import make_regression
from sklearn.ensemble import HistGradientBoostingRegressor
def run():
    x, y = make_regression(200_000, 50, random_state=0)
    model = HistGradientBoostingRegressor(max_iter=600, early_stopping=False)
    return {"r2": model.fit(x, y).score(x, y)}
""",
    "n_jobs=2": """
from sklearn.datasets import make_regression
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_score
def run():
    x, y = make_regression(3000, 20, random_state=0)
    model = RandomForestRegressor(random_state=0)
    return {"r2": cross_val_score(model, x, y, cv=6, n_jobs=2).mean()}
""",
}
HITS = """
import timeit
import joblib, numpy as np, pandas as pd, report

def takes(frame):
    return frame.shape

def gives(rows):
    return pd.DataFrame(np.random.default_rng(0).random((rows, 10)))

def run():
    rows, seconds = 1_250_000, {}
    for function, argument in ((takes, gives(rows)), (gives, rows)):
        both = report.cached(function), joblib.Memory("memory", verbose=0).cache(function)
        seconds[function.__name__] = [
            min(timeit.repeat(lambda: cached(argument), number=1, repeat=8)[1:]) for cached in both
        ]
    return seconds
"""


def project_of(source: str, folder: str) -> Path:
    (Path(folder) / "experiments").mkdir()
    (Path(folder) / "experiments/work.py").write_text(source)
    return Path(folder)


def beside_plain_python(name: str, source: str) -> None:
    plain = [sys.executable, "-c", "from experiments.work import run; run()"]
    build = [*LABPRESS, "build", "--no-pdf", "--force"]
    with tempfile.TemporaryDirectory() as folder:
        root = project_of(source, folder)
        pairs = [(timed(build, root)[0], timed(plain, root)[0]) for _ in range(RUNS)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"{name}: {ours / theirs:.2f} times plain Python ({ours:.1f} s, {theirs:.1f} s)")


def beside_joblib() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run([*LABPRESS, "build", "--no-pdf"], root := project_of(HITS, folder))
        found = json.loads((root / "site/work/results.json").read_bytes())["values"]
    for verb, (ours, theirs) in found.items():
        print(
            f"a hit that {verb} a 100 MB frame: {theirs / ours:.1f} times as fast as joblib.Memory "
            f"({ours * 1e3:.0f} ms, {theirs * 1e3:.0f} ms)"
        )


if __name__ == "__main__":
    for name, source in HEAVY.items():
        beside_plain_python(name, source)
    beside_joblib()
