"""Experiments that use compiled libraries are cached, and rerun when those read a changed file."""

import sqlite3
from contextlib import closing

import duckdb
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from conftest import Project

READERS = {
    "polars": (
        "import polars as pl",
        """pl.read_csv('{}/a.csv')['n'][0]
        pl.scan_parquet('{}/parts/*.parquet').collect()['n'][0]
        pl.sql("select n from read_csv('{}/b.csv')").collect()['n'][0]""",
    ),
    "duckdb": (
        "import duckdb",
        """duckdb.sql("from '{}/a.csv'").fetchall()[0][0]
        duckdb.execute('select n from read_parquet(?)', ['{}/parts/*.parquet']).fetchall()[0][0]
        duckdb.read_csv('{}/b.csv').fetchall()[0][0]
        duckdb.connect('views.duckdb', read_only=True).sql('from stored').fetchall()[0][0]""",
    ),
    "pyarrow": (
        "import pyarrow as pa",
        """pa.ipc.RecordBatchFileReader('{}/t.arrow').read_all()['n'][0].as_py()
        int(pa.OSFile('{}/a.csv').read()[2:])""",
    ),
    "sqlite": (
        "import sqlite3",
        """sqlite3.connect(':memory:').executescript("/**/ attach '{}/t.db' as b").execute('select n from t').fetchall()[0][0]""",  # noqa: E501
    ),
    "lightgbm": (
        "import lightgbm",
        """round(lightgbm.Booster(model_file='{}/lightgbm.txt').predict([[0]])[0])""",
    ),
    "xgboost": (
        "import xgboost",
        """round(xgboost.Booster(model_file='{}/xgboost.json').inplace_predict([[0]])[0])""",
    ),
}
INPUTS = {
    "polars": {"a.csv", "b.csv", "one.parquet"},
    "duckdb": {"a.csv", "b.csv", "one.parquet", "viewed.csv", "views.duckdb"},
    "pyarrow": {"a.csv", "t.arrow"},
    "sqlite": {"t.db"},
    "lightgbm": {"lightgbm.txt"},
    "xgboost": {"xgboost.json"},
}
ONLY_COMPUTES = """
    import altair, duckdb, great_tables, lightgbm, numba, numpy as np, pandas as pd, plotly.express
    import seaborn, statsmodels.formula.api as smf, xgboost

    @numba.njit
    def seeded_draw():
        np.random.seed(0)
        return np.random.random()

    def run():
        frame = pd.DataFrame({"x": [0.0, 1, 2, 3], "y": [1.0, 3, 5, 7]})
        lightgbm.LGBMRegressor(n_estimators=1, verbose=-1).fit(frame[["x"]], frame.y)
        xgboost.XGBRegressor(n_estimators=1).fit(frame[["x"]], frame.y)
        altair.Chart(frame).mark_point().to_dict()
        plotly.express.line(frame, "x", "y").to_json()
        great_tables.GT(frame).as_raw_html()
        seaborn.lineplot(frame, x="x", y="y")
        return {
            "slope": round(smf.ols("y ~ x", frame).fit().params["x"], 6),
            "sum": duckdb.sql("select sum(y) from frame").fetchall()[0][0],
            "draw": seeded_draw(),
        }
    """


def store(folder, n):
    frame = pd.DataFrame({"n": [n]})
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    for name in ("a.csv", "b.csv", "viewed.csv"):
        frame.to_csv(folder / name, index=False)
    frame.to_parquet(folder / "parts/one.parquet")
    frame.to_feather(folder / "t.arrow")
    with closing(sqlite3.connect(folder / "t.db")) as database:
        frame.to_sql("t", database, if_exists="replace")
    x, y = np.zeros((4, 1)), np.full(4, n)
    lightgbm.train({"verbose": -1}, lightgbm.Dataset(x, y), 1).save_model(folder / "lightgbm.txt")
    xgboost.train({}, xgboost.DMatrix(x, y), 1).save_model(folder / "xgboost.json")


def test_what_compiled_libraries_read_is_tracked(project):
    store(project.root / "data", 1)
    with duckdb.connect(project.root / "views.duckdb") as database:
        database.execute(f"create view stored as from '{project.root}/data/viewed.csv'")
    for name, (imports, lines) in READERS.items():
        reads = ", ".join(line.strip().format("data") for line in lines.splitlines())
        project.write(
            {f"experiments/with_{name}.py": f"{imports}\ndef run(): return {{'n': [{reads}]}}"}
        )
    project.build()
    assert project.build() == {}
    for name, files in INPUTS.items():
        assert {
            file.rpartition("/")[2] for file in project.report(f"with_{name}").results["inputs"]
        } == files
    store(project.root / "data", 2)
    project.build()
    assert {n for name in READERS for n in project.report(f"with_{name}").values["n"]} == {2}

    project.write({"data/parts/notes.txt": ""})
    assert project.build() == dict.fromkeys(
        ["with_duckdb", "with_polars"], "the files in data/parts changed"
    )


def test_computing_and_drawing_with_the_usual_libraries_is_cached(project):
    project.write({"experiments/a.py": ONLY_COMPUTES}).build()
    draw = np.random.RandomState(0).random()
    assert project.report("a").values == {"slope": 2, "sum": 16, "draw": draw}
    assert project.build() == {}


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    sources = {
        "wrapper": "import watchfiles",
        "through": "import trustme",
        "computed": "import duckdb; duckdb.sql(\"from read_csv('a' || '.csv')\")",
        "settled": "import subprocess; TEXT = subprocess.check_output(['cat', 'a.csv'], text=True)",
    }
    project = Project(tmp_path_factory.mktemp("unseen"))
    for name, source in sources.items():
        project.write(
            {f"experiments/{name}.py": f"TEXT = ''\n{source}\ndef run(): return {{'t': TEXT}}"}
        )
    listed = "".join(f"[reports.{name}]\n" for name in sources)
    project.write({"a.csv": "n\n1\n", "report.toml": listed + "inputs = ['a.csv']"}).build()
    return project


def test_where_a_read_cannot_be_seen_the_reason_names_what_the_user_imported(unseen):
    reasons = unseen.build()
    assert reasons.keys() == {"wrapper", "through", "computed"}
    assert reasons["wrapper"].startswith("it uses watchfiles, whose reads cannot be seen")
    assert reasons["through"].startswith("it uses trustme (through c")
    assert reasons["computed"].startswith("it gives read_csv in duckdb a computed name")


def test_declared_inputs_settle_it(unseen):
    assert unseen.write({"a.csv": "n\n2\n"}).build()["settled"] == "a.csv changed"
    assert unseen.report("settled").values == {"t": "n\n2\n"}
