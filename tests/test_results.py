"""What experiments may return, and the files that it becomes."""

import csv
import random
import runpy

import pytest
from conftest import Project

import report
from report.results import save_table, table_rows

EVERYTHING = """
    import datetime, warnings
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    def run():
        print("working")
        warnings.warn("few rows")
        sales = pd.DataFrame({"shop": ["a", "a", "b"], "n": [1, 2, 4]})
        figure, (left, _) = plt.subplots(1, 2)
        left.scatter(np.arange(5000), np.arange(5000))
        left.set(xlabel="cost $a_$", title="$5 and $10")
        return {
            "scalars": [np.float32(0.5), np.int64(3), np.bool_(True), np.nan, pd.NA, -np.inf],
            "matrix": np.eye(2, dtype=int),
            "days": [datetime.date(2024, 3, 1), pd.Timestamp("2024-03-01 10:30"), pd.NaT],
            "items": {1: {"deep": (1, 2)}, "table": sales},
            "series": sales.groupby("shop").n.sum(),
            "levels": sales.groupby("shop").agg(["min", "max"]),
            "risky": pd.DataFrame({"=h": ["=1+1", "@x", "<b>", None], "a*b*": [0.1 + 0.2, -1, 2, 3]}),
            "../axes": left,
            "figure": figure,
        }
    """  # noqa: E501


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("everything"))
    project.write({"experiments/a.py": EVERYTHING})
    project.first = project.call("build", "--no-pdf")
    return project


def test_values_become_strict_json(everything):
    assert everything.report("a").values == {
        "scalars": [0.5, 3, True, None, None, "-Infinity"],
        "matrix": [[1, 0], [0, 1]],
        "days": ["2024-03-01", "2024-03-01T10:30:00", None],
        "items": {"1": {"deep": [1, 2]}},
    }


def test_tables_keep_their_index_and_header_levels(everything):
    published = everything.report("a")
    assert published.table("series").to_dict("list") == {"shop": ["a", "b"], "n": [3, 4]}
    assert list(published.table("levels")) == ["shop", "n min", "n max"]
    assert list(published.table("items.table")) == ["shop", "n"]


def test_text_is_no_formula_in_a_csv_and_no_markup_in_a_page_or_figure(everything):
    published = everything.report("a")
    with (published.folder / "tables/risky.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    assert rows[:3] == [["'=h", "a*b*"], ["'=1+1", "0.30000000000000004"], ["'@x", "-1.0"]]
    assert "=h a*b* =1+1 0.3 @x −1.0 <b> 2.0 —" in published.text
    svg = (published.folder / "figures/figure.svg").read_text()
    assert ">cost $a_$<" in svg
    assert ">$5 and $10<" in svg


def test_dense_marks_are_rasterised_and_keys_stay_in_their_folder(everything):
    figures = everything.report("a").results["figures"]
    assert len(list((everything.root / "site/a/figures").iterdir())) == len(figures) == 2
    assert (everything.root / "site/a" / figures["../axes"]["file"]).stat().st_size < 100_000


def test_prints_are_shown_and_warnings_are_repeated_while_they_hold(everything):
    assert "working" in everything.first.stdout
    assert "a: warning: few rows" in everything.first.stderr
    assert "a: warning: few rows" in everything.call("build", "--no-pdf").stderr
    quiet = everything.call("build", "--no-pdf", "--quiet")
    assert quiet.stdout + quiet.stderr == ""


@pytest.mark.parametrize(
    ("returned", "message"),
    [("{'fit': {'model': object()}}", '"fit.model" holds a'), ("[1]", "must return a dict")],
)
def test_anything_else_is_an_error_that_names_its_key(project, returned, message):
    assert message in project.write({"experiments/a.py": f"run = lambda: {returned}"}).refused()


def test_an_experiments_own_matplotlib_settings_win_over_the_style(project):
    source = """
        def run():
            import matplotlib as mpl
            mpl.rcParams["lines.linewidth"] = 7
            import matplotlib.pyplot
            return {"width": mpl.rcParams["lines.linewidth"], "size": mpl.rcParams["font.size"]}
        """
    project.write({"experiments/a.py": source, "templates/static/figures.mplstyle": "font.size: 5"})
    project.build()
    assert project.report("a").values == {"width": 7, "size": 5}


def test_reports_share_no_random_state_and_may_raise_their_own_input_errors(project):
    source = "import numpy.random\ndef run(): return {'draw': numpy.random.random()}"
    project.write({"experiments/a.py": source, "experiments/b.py": source}).build()
    assert project.report("a").values != project.report("b").values
    own = "import report\nclass Own(report.InputError): ...\ndef run(): raise Own('Too few.')"
    assert project.write({"experiments/a.py": own}).refused() == "labpress: a: Too few.\n"


def test_models_that_need_scipys_deferred_parts_give_what_plain_python_gives(project):
    source = """
        import numpy as np
        from sklearn import covariance, isotonic, linear_model, metrics, preprocessing

        def run():
            x = np.random.default_rng(0).normal(size=(60, 2))
            y = x[:, 0] + x[:, 1] ** 2
            models = [linear_model.LogisticRegression(solver=s) for s in ("lbfgs", "newton-cg")]
            models += [linear_model.HuberRegressor(), linear_model.QuantileRegressor(alpha=0)]
            found = [model.fit(x, y > 1).coef_ for model in models] + [
                preprocessing.SplineTransformer().fit_transform(x),
                preprocessing.PowerTransformer().fit_transform(x),
                covariance.MinCovDet(random_state=0).fit(x).covariance_,
                metrics.roc_auc_score(y > 1, x[:, 0]),
                isotonic.check_increasing(x[:, 0], y),
            ]
            return {"sums": [float(np.abs(item).sum()) for item in found]}
        """
    project.write({"experiments/a.py": source}).build()
    plain = runpy.run_path(project.root / "experiments/a.py")["run"]()
    assert project.report("a").values["sums"] == pytest.approx(plain["sums"], rel=1e-9)


def test_the_api_runs_one_report_and_raises_on_bad_input(project, monkeypatch):
    source = "import pandas\ndef run(n: int): return {'n': n, 't': pandas.Series(['=a'], name='s')}"
    monkeypatch.chdir(project.write({"experiments/a.py": source}).root)
    published = report.run("a", {"n": 4}, pdf=False)
    assert (published.values, published.pdf) == ({"n": 4}, None)
    assert published.table("t").to_dict("list") == {"s": ["=a"]}
    with pytest.raises(report.InputError, match="whole number"):
        report.run("a", {"n": "four"})


def test_any_table_comes_back_from_its_csv_unchanged(tmp_path):
    choose = random.Random(0)
    for _ in range(200):
        texts = [
            "".join(choose.choices("'=+-@ \t\r\n\",;a1.é", k=choose.randint(1, 4)))
            for _ in range(9)
        ]
        numbers = [
            choose.choice([None, choose.uniform(-1, 1) * 10 ** choose.randint(-30, 30)])
            for _ in texts
        ]
        table = save_table(tmp_path, "t", ["text", "number"], [texts, numbers])
        rows = [tuple(row.values()) for row in table_rows(tmp_path, table)]
        assert rows == list(zip(texts, numbers, strict=True))
