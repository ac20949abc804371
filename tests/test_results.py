"""What experiments may return, and the files that it becomes."""

import csv
import dataclasses
import math
import random
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from conftest import Project
from matplotlib import rcParams
from matplotlib.figure import Figure

import report
from report.execute.results.displays import save_display
from report.execute.results.saving import save_results
from report.results import SavedResults, save_table, table_rows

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
        left.set(xlabel="cost $a_$", title="$5 and $10", ylabel="\ue123")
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


def test_warnings_from_drawing_are_passed_on(everything):
    assert "Glyph 57635" in everything.first.stderr
    assert '"../axes" and "figure" are one figure' in everything.first.stderr


def test_run_must_return_a_dict(project):
    assert (
        "must return a dict" in project.write({"experiments/a.py": "run = lambda: [1]"}).refused()
    )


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

    def text():
        return "".join(choose.choices("'=+-@ \t\r\n\",;a1.é", k=choose.randint(0, 4)))

    def number():
        return choose.choice([choose.uniform(-1, 1) * 10 ** choose.randint(-30, 30), 2**70, 3])

    def look_alike():
        return choose.choice(["", "5", "-1.5", "True", "inf", "1e+30", 5, True, -math.inf])

    for _ in range(300):
        makers = choose.choices([text, number, look_alike], k=choose.randint(1, 3))
        columns = [[choose.choice([make(), make(), None]) for _ in range(6)] for make in makers]
        table = save_table(tmp_path, "t", [f"{text()}{at}" for at in range(len(makers))], columns)
        rows = [tuple(row.values()) for row in table_rows(tmp_path, table)]
        assert repr(rows) == repr(list(zip(*columns, strict=True)))


def test_signs_stay_as_they_are_in_a_csv_and_formulas_do_not(tmp_path):
    harmless, risky = ["+", "-", "+/-", "+3", "-1.5%", "A+"], ["-A1", "+1+cmd|x", "=1", " @x"]
    table = save_table(tmp_path, "t", ["text"], [harmless + risky])
    found = pd.read_csv(tmp_path / table["file"], dtype=str).text.tolist()
    assert found == harmless + [f"'{text}" for text in risky]


def saved(folder, **returned):
    save_results(folder, returned).save(folder)
    return SavedResults(folder)


def test_a_crosstab_keeps_both_axis_names_and_long_ids_their_digits(tmp_path):
    people = pd.DataFrame({"sex": list("ffm"), "smoker": ["no", "yes", "no"]})
    ids = pd.Series([2**60 + 1, None], dtype="Int64", name="id")
    results = saved(tmp_path, counts=pd.crosstab(people.sex, people.smoker), ids=ids)
    back = results.table("counts").set_index("sex")
    pd.testing.assert_frame_equal(back, pd.crosstab(people.sex, people.smoker))
    assert results.table("ids").id[0] == 2**60 + 1


def test_polars_arrow_duckdb_and_arrays_become_tables(tmp_path):
    import duckdb
    import polars
    import pyarrow

    data = {"n": [1, 2], "text": ["5", ""]}
    tables = {"polars": polars.DataFrame(data), "lazy": polars.LazyFrame(data)}
    tables |= {"arrow": pyarrow.table(data), "duck": duckdb.from_arrow(pyarrow.table(data))}
    results = saved(tmp_path, **tables, matrix=np.array([[1, 2], [3, 4]]))
    assert [results.table(key).to_dict("list") for key in tables] == [data] * 4
    assert results.table("matrix").to_dict("list") == {"0": [1, 3], "1": [2, 4]}
    assert results.values == {"matrix": [[1, 2], [3, 4]]}


def test_a_dataclass_with_a_figure_keeps_its_numbers(tmp_path):
    fit = dataclasses.make_dataclass("Fit", ["rmse", "figure"])(0.25, Figure())
    results = save_results(tmp_path, {"fit": fit})
    assert (results.values, list(results.figures)) == ({"fit": {"rmse": 0.25}}, ["fit.figure"])


def test_money_in_labels_stays_money_and_maths_is_drawn(tmp_path):
    money = ["$5 and $10", "$5-$10", "cost_a ($) by cost_b ($)", "5$ or 6$", "$$", "$a_$"]
    maths = [r"mean $\pm$1 SD", "$x$2", r"$ \alpha $", "$0.5$"]
    axes = Figure().subplots()
    axes.bar(money + maths, 1)
    axes.set_title(maths[0])
    saved(tmp_path, bars=axes)
    svg = ElementTree.parse(tmp_path / "figures/bars.svg")
    texts = ["".join(text.itertext()) for text in svg.iterfind(".//{*}text")]
    assert [text for text in texts if "$" in text] == money
    assert sum("±" in text for text in texts) == 2


def test_long_lines_are_rasterised_in_pieces(tmp_path):
    """A line that overflows Agg takes half a minute to draw, so this asks for the setting."""
    axes, pieces = Figure().subplots(), set()
    axes.plot(np.arange(50_000))
    axes.xaxis.set_major_formatter(lambda *_: pieces.add(rcParams["agg.path.chunksize"]) or "")
    saved(tmp_path, line=axes)
    assert 0 < max(pieces) < 50_000
    assert "<image" in (tmp_path / "figures/line.svg").read_text()


class Remote:
    def _repr_html_(self):
        return '<script src="https://example.org/map.js"></script>'


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: {"model": random.Random()}, '"fit.model" holds a random.Random, which'),
        (lambda: pd.DataFrame({"a": [b"x"]}), '"fit" cannot be published. It holds a bytes'),
        (lambda: math.factorial(2000), "over 4,300 digits"),
        (lambda: [Figure().subplots()] * 2, '"fit.0" and "fit.1" are the same Axes'),
        (lambda: report.File("../model.bin", b""), "no plain name"),
        (lambda: report.File("a.txt", "text"), "holds bytes, not str"),
        (lambda: [report.File("a", b""), report.File("A", b"")], 'Another file is named "A"'),
        (Remote, "loads https://example.org/map.js from elsewhere"),
    ],
)
def test_what_cannot_be_published_is_refused_by_key_and_cause(tmp_path, make, message):
    with pytest.raises(report.InputError, match=re.escape(message)):
        saved(tmp_path, fit=make())


@pytest.mark.parametrize(
    "bundle",
    [
        {
            "application/vnd.plotly.v1+json": {
                "data": [{"type": "choropleth", "locations": ["FRA"]}]
            }
        },
        {"application/vnd.plotly.v1+json": {"data": [{"type": "scattermap"}]}},
        {"application/vnd.vegalite.v5+json": {"layer": [{"data": {"url": "data/cars.json"}}]}},
        {"text/html": "<iframe srcdoc='&lt;img src=&quot;//example.org/a.png&quot;&gt;'>"},
    ],
)
def test_a_display_that_needs_another_site_is_marked_and_not_saved(tmp_path, bundle):
    assert save_display(tmp_path, "out", bundle, {})["kind"] == "remote"
    assert not list(tmp_path.iterdir())
