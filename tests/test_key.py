"""What the marker's key holds."""

import json

import pandas as pd
import pytest

from report.render.site.jobs import CollectKey
from report.results import Results, save_table

ROWS = {
    "ann": ({"rate": 0.051255, "n": 9}, {"payment": 540.12, "path": [at / 3 for at in range(30)]}),
    "bo": ({"rate": 0.05, "n": 9}, {"payment": 125_400.5, "path": [], "_hint": 1}),
    "cy": ({"rate": 0.04, "n": 9}, {"payment": 98_000.25, "path": [[1.5, 2], [3, 4]]}),
}


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    places = {name: tmp_path_factory.mktemp(name) for name in ROWS}
    for at, (name, (params, values)) in enumerate(ROWS.items()):
        tables = {
            "fit": save_table(
                places[name], "fit", ["name", "slope"], [["a", "b"], [at, 1234.5678]]
            ),
            "sample": save_table(places[name], "sample", ["x"], [list(range(500))]),
        }
        Results(params, values, tables).save(places[name])
    folder = tmp_path_factory.mktemp("key")
    CollectKey({}, places, {name: f"hw-{name}" for name in ROWS}).perform(folder)
    return folder


def printed(columns, part="cells"):
    return {column["head"]: column[part] for column in columns}


def test_the_page_has_the_digits_that_a_marker_needs(key):
    cells = printed(Results.load(key).values["_shown"]["columns"])
    assert list(cells) == ["name", "rate", "payment", "path", "fit", "sample"]
    assert cells["rate"] == ["0.051255", "0.050000", "0.040000"]
    assert cells["payment"] == ["540.12", "125,400.50", "98,000.25"]
    assert cells["path"][0].endswith("9.33333, 9.66667")
    assert cells["path"][2] == "(1.5, 2.0), (3, 4)"


def test_the_file_holds_a_list_whole(key):
    cell = pd.read_csv(key / "tables/key.csv")["path"][0]
    assert json.loads(cell) == ROWS["ann"][1]["path"]


def test_a_short_table_is_an_answer_and_a_long_one_is_linked(key):
    shown = Results.load(key).values["_shown"]
    [(name, columns)] = shown["answers"]
    assert (name, printed(columns)["slope"][:2]) == ("fit", ["0.0000", "1234.5678"])
    stacked = pd.read_csv(key / "tables/key-fit.csv")
    assert stacked.values.tolist()[2:4] == [["bo", "a", 1], ["bo", "b", 1234.5678]]
    assert printed(shown["columns"], "links")["sample"][1] == "../hw-bo/tables/sample.csv"
