"""read_table on files as people save them."""

import csv
import gzip
import io
import os
import pickle
import random
import re
import subprocess
import sys
import tomllib
import warnings
import zipfile
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from pandas.testing import assert_frame_equal

from report import InputError, read_table

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HOMES = pd.DataFrame(
    {
        "town": ["Zürich", "Genève", "Bern, old town", 'The "Rocks"', "None"],
        "area": [120.5, 88.25, 1043.75, np.nan, 64.0],
        "price": [1250000, 830000, 2640500, 515000, 990],
        "rate": [1.234, -0.035, 5.125, 2.5, 0.0],
    }
)
ROWS = [list(HOMES), *HOMES.astype(object).where(HOMES.notna(), None).to_numpy().tolist()]
XY = {"x": [1, 2, 3], "y": [1.5, 2.5, 4.0]}
XY_ROWS = [list(XY), *zip(*XY.values(), strict=True)]
ENGINES = {"xlsx": "openpyxl", "ods": "odf"}


@pytest.fixture
def read(tmp_path):
    def read(content, name="homes.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **options)

    return read


def delimited(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def column(*cells, separator=","):
    return delimited([("id", "v"), *enumerate(cells)], separator)


def workbook(kind="xlsx", **sheets):
    file = io.BytesIO()
    if kind == "xls":
        book = xlwt.Workbook()
        for title, rows in sheets.items():
            sheet = book.add_sheet(title)
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    sheet.write(down, across, cell)
        book.save(file)
    else:
        with pd.ExcelWriter(file, engine=ENGINES[kind]) as writer:
            for title, rows in sheets.items():
                padded = pd.DataFrame([dict(enumerate(row)) for row in rows])
                padded.to_excel(writer, sheet_name=title, header=False, index=False)
    return file.getvalue()


def sheet(rows, *merges, **cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    for merge in merges:
        book.active.merge_cells(merge)
    book.save(file)
    return file.getvalue()


def with_zeros(table):
    return table.astype(object).where(table.notna(), 0).to_dict("list")


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_real_files_agree_with_pandas(shared):
    for path in shared.glob("*/*.csv"):
        expected = pd.read_csv(path, keep_default_na=False, na_values=["", "NA"])
        assert_frame_equal(read_table(path), expected, rtol=1e-12)
    assert read_table(shared / "course/train.pkl").shape == (8000, 2)


def test_any_mix_of_habits_gives_the_clean_table(read):
    rng = random.Random(1)
    titles = [["Homes"], ["Homes, 2024"], ["Year:", 2024], ["# by hand", "in May"], [], [2024]]
    for _ in range(250):
        group, mark = rng.choice([",.", ".,", " ,", "\xa0,", "'.", ("", "."), ("", ",")])
        money = rng.choice(["{}", "${}", "{} €", "£ {}", "EUR {}"])
        marks = str.maketrans({",": group, ".": mark})
        rows = [ROWS[0]] + [
            [town, *("" if n is None else f"{n:,}".translate(marks) for n in numbers)]
            for town, *numbers in ROWS[1:]
        ]
        for row in rows[1:]:
            row[2] = money.format(row[2])
        if rng.random() < 0.3:
            rows = [[at or "", *row] for at, row in enumerate(rows)]
        left, right = [""] * rng.randrange(3), [""] * rng.randrange(3)
        rows = [left + row + right for row in rows]
        rows.insert(rng.randrange(len(rows)), [""] * rng.randrange(6))
        rows = rng.sample(titles, rng.randrange(4)) + rows + rng.choice([[], [["Source: me"]]])
        text = delimited(
            rows,
            rng.choice(",;\t|"),
            lineterminator=rng.choice(["\n", "\r\n", "\r", "\r\r\n"]),
            quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        )
        encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* seems to be in cp1252")
            assert_frame_equal(read(text.encode(encoding)), HOMES, check_exact=True, obj=text)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_may_start_away_from_its_first_cell(read, kind):
    rows = [["Homes"], [], *([None, None, *row] for row in ROWS)]
    content = workbook(kind, notes=[["Read me"], ["Sales only"]], sales=rows)
    assert_frame_equal(read(content, f"HOMES.{kind.upper()}"), HOMES, check_exact=True)


def test_several_tables_need_a_sheet(read):
    content = workbook(old=ROWS[:3], new=ROWS)
    with pytest.raises(InputError, match='several sheets: "old", "new"'):
        read(content)
    with pytest.raises(InputError, match='Did you mean "new"'):
        read(content, sheet="neww")
    assert_frame_equal(read(content, sheet="new"), HOMES)


def test_a_failed_formula_is_reported_with_its_row(read):
    rows = [[], ["x", "y"], [1, "#N/A"], [2, "#DIV/0!"], [3, "#DIV/0!"], [4, 0.5]]
    with pytest.raises(InputError, match='row 4, column "y": "#DIV/0!"'):
        read(workbook(data=rows))


def test_stored_numbers_do_not_take_the_mark_of_typed_ones(read):
    rows = [["stored", "typed", "day"], [1.234, "1,5", date(2024, 2, 1)], [2.345, "2,5", None]]
    table = read(workbook(data=rows))
    assert table.iloc[0].tolist() == [1.234, 1.5, datetime(2024, 2, 1)]


@pytest.mark.parametrize("cell", ["B5000", "Z5000", "Z3"])
def test_a_far_off_cell_does_not_join_the_table(read, cell):
    with pytest.warns(UserWarning, match=f"row {cell[1:]}.*380"):
        assert read(sheet(XY_ROWS, **{cell: 380})).to_dict("list") == XY


@pytest.mark.parametrize(("letters", "row"), [("AZ", 700_000), ("XFD", 1_048_576)])
def test_a_cell_too_far_off_is_refused_before_the_sheet_is_loaded(read, monkeypatch, letters, row):
    monkeypatch.setattr("report.inputs.formats.workbooks.CalamineWorkbook", None)
    with pytest.raises(InputError, match=f"row {row} and column {letters}.*limit"):
        read(sheet(XY_ROWS, **{f"{letters}{row}": "note"}))


def test_an_old_workbook_is_refused_as_early(read, monkeypatch):
    monkeypatch.setattr("report.inputs.formats.workbooks.CalamineWorkbook", None)
    with pytest.raises(InputError, match="row 65536 and column IV"):
        read(workbook("xls", data=[*XY_ROWS, *[[]] * 65_531, [None] * 255 + ["note"]]))


def test_a_far_off_cell_with_only_a_format_does_no_harm(read):
    book, file = openpyxl.load_workbook(io.BytesIO(sheet(XY_ROWS))), io.BytesIO()
    book.active["AZ700000"].number_format = "0.00"
    book.save(file)
    assert read(file.getvalue()).to_dict("list") == XY


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_merged_cells_and_two_header_rows_come_back_from_pandas(read, kind):
    index = pd.MultiIndex.from_arrays([list("NNS"), list("abc")], names=["region", "town"])
    heads = pd.MultiIndex.from_product([["Rain", "Sun"], ["min", "max"]])
    numbers = np.arange(12).reshape(3, 4)

    def saved(frame):
        frame.to_excel(file := io.BytesIO(), engine=ENGINES[kind])
        return read(file.getvalue())

    assert saved(pd.DataFrame({"v": [1, 2, 3]}, index))["region"].tolist() == list("NNS")
    table = saved(pd.DataFrame(numbers, list("abc"), heads))
    assert list(table) == ["Rain min", "Rain max", "Sun min", "Sun max"]
    assert table.to_numpy().tolist() == numbers.tolist()


def test_a_merged_title_is_no_heading_and_a_merged_number_is_mentioned(read):
    rows = [["Weather"], ["site", "Rain", None], [None, "min", "max"], ["A", 1, 5], ["B", 2]]
    with pytest.warns(UserWarning, match='row 4: the number "5" is merged'):
        table = read(sheet(rows, "A1:C1", "A2:A3", "B2:C2", "C4:C5"))
    assert table.to_dict("list") == {"site": ["A", "B"], "Rain min": [1, 2], "Rain max": [5, 5]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "town,mm\nOslo,4\nSan Luis Obispo,\n",
            {"town": ["Oslo", "San Luis Obispo"], "mm": [4, 0]},
        ),
        ("film,n\nUp,4\nAlien: Covenant,\n", {"film": ["Up", "Alien: Covenant"], "n": [4, 0]}),
        (f"id\n7\n{2**60}\nNA\n{2**60 + 1}\n", {"id": [7, 2**60, 0, 2**60 + 1]}),
        ("id\n007\n12\n", {"id": ["007", "12"]}),
        ('k\tv\na\t"so\nb\t"on"\nc\tend"\n', {"k": ["a", "b", "c"], "v": ['"so', "on", 'end"']}),
        ("3\n1.5\n\n2\n", {"column 1": [3, 1.5, 0, 2]}),
        (",v\n1990,5\n1991,6\n", {"column 1": [1990, 1991], "v": [5, 6]}),
        (";;v\na;x;5\na;y;6\n", {"column 1": ["a", "a"], "column 2": ["x", "y"], "v": [5, 6]}),
        (
            "k,R,,S,\n,a,b,a,b\nx,1,2,3,4\n",
            {"k": ["x"], "R a": [1], "R b": [2], "S a": [3], "S b": [4]},
        ),
    ],
)
def test_no_data_is_dropped_or_merged(read, text, expected):
    assert with_zeros(read(text)) == expected


def test_a_series_under_its_properties_is_read(read):
    about = "Title,Prices\nCode,AB12\nUnit,\nReleased,15-10-2024\nNotes,\n"
    periods = [f"{year} Q{quarter}" for year in range(2020, 2024) for quarter in (1, 2, 3, 4)]
    with pytest.warns(UserWarning, match="left out rows 2 to 5"):
        table = read(about + "".join(f"{period},{at}\n" for at, period in enumerate(periods)))
    assert table.to_dict("list") == {"Title": periods, "Prices": list(range(16))}


def test_spaces_and_tabs_may_line_up_the_same_columns(read):
    table = read('18.0   8   3504.\t"a b"\n25.0   ?   2046.\t"c"\n', header=False)
    assert table.fillna(0).to_numpy().tolist() == [[18, 8, 3504, "a b"], [25, 0, 2046, "c"]]
    with pytest.raises(InputError, match=r"row 2.*differ in length"):
        read("1.5  2.5  3.5\n 4.5  5.5\n" * 3, header=False)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["Новосибирск", "Самара"]),
        (
            "cp932",
            ["東京都の天気は晴れです", "大阪府では雨が降っています", "北海道は雪になりました"],
        ),
        ("gb18030", ["北京市海淀区", "上海市人民政府"]),
        ("cp1252", ["Besançon", "Genève"]),
    ],
)
def test_a_guessed_code_page_is_shown(read, encoding, words):
    with pytest.warns(UserWarning, match=f'{encoding}, which gives "{words[0]}".*encoding='):
        assert read(column(*words).encode(encoding))["v"].tolist() == words


def test_a_compressed_table_is_unpacked(read):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("tables/xy.csv", delimited(XY_ROWS))
    for content in (file.getvalue(), gzip.compress(delimited(XY_ROWS).encode())):
        assert read(content).to_dict("list") == XY


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("v\nPlzeň\n".encode("cp1250"), {"encoding": "cp1250"}, {"v": ["Plzeň"]}),
        ("x:y\n1:2\n", {"separator": ":"}, {"x": [1], "y": [2]}),
        ("a,b\n5,6\n1,2\n", {"header": 2}, {"5": [1], "6": [2]}),
        ("x,y\ns,m\n1,2\n", {"header": [1, 2]}, {"x s": [1], "y m": [2]}),
        ("a,b\nc,d\n", {"header": False}, {"column 1": ["a", "c"], "column 2": ["b", "d"]}),
        ("x,x\n1,2\n", {"header": 1}, {"x (1)": [1], "x (2)": [2]}),
        ("x,y\ns,m\n1,2\n3,4\n", {"first_row": 3, "last_row": 3}, {"x": [1], "y": [2]}),
        (
            "k,v\na,1\nb,2\nc,9\nAverage,5\n",
            {"only": "v"},
            {"k": [*"abc", "Average"], "v": [1, 2, 9, 5]},
        ),
        ("k,v\na,1\nTotal,1\n", {"last_row": 3}, {"k": ["a", "Total"], "v": [1, 1]}),
        (
            column("x", "-99.0", -990, "99,000"),
            {"gaps": ["x", -99, 99], "only": "v"},
            {"v": [0, 0, -990, 99000]},
        ),
        ("v\nNA\nNE\nNP\n", {"gaps": "NA"}, {"v": [0, "NE", "NP"]}),
        ("v\nNA\nnull\n", {"text": ["v"]}, {"v": ["NA", "null"]}),
        (npy(np.array([5, -99])), {"gaps": -99}, {"column 1": [5, 0]}),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_an_option_settles_what_cannot_be_guessed(read, content, options, expected):
    table = read(content, **options).drop(columns="id", errors="ignore")
    assert with_zeros(table) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": 0}, "counted from 1"),
        ({"header": 9}, "row 9, which holds nothing"),
        ({"header": 2, "first_row": 2}, "after the header"),
        ({"encoding": "klingon"}, "name of an encoding"),
        ({"encoding": "ascii"}, "not text in ascii"),
        ({"decimal": ";"}, "decimal must be"),
    ],
)
def test_a_wrong_option_is_explained(read, options, message):
    with pytest.raises(InputError, match=message):
        read(delimited(ROWS), **options)


@pytest.mark.parametrize(
    "content",
    [
        column("1.234", "2.345", separator=";"),
        column("01/02/2024"),
        column(1, 2, "n.d."),
        "x,x\n1,2\n",
        "x,y\n1,2\n3,4\nEnd\n",
        "x,y\ns,m\n1,2\n3,4\n",
        "k,v\na,1\nb,2\nTotal,3\n",
        "1,2\n3,4\n",
        column("Genève").encode("cp1252"),
        pytest.param(workbook(a=XY_ROWS, b=XY_ROWS), id="sheets"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_the_option_that_a_message_names_settles_the_matter(read, content):
    with pytest.raises((InputError, UserWarning)) as doubt:
        read(content)
    setting = re.search(r'the option (\w+=(?:".*?"|\w+))', str(doubt.value))[1]
    assert not read(content, **tomllib.loads(setting)).empty


def test_a_test_file_is_read_like_its_training_file(read):
    train = read(
        "Run 7\n\narea\tday\tzip\tland\tn\n1.200,5\t31/01/2024\t007\tPlzeň\t-9\n".encode("cp1250"),
        encoding="cp1250",
        gaps=-9,
    )
    text = "area\tday\tzip\tland\tn\n2.001\t01/02/2024\t120\tTřebíč\t-9\n"
    for encoding in ("cp1250", "utf-8"):
        test = read(text.encode(encoding), like=train.iloc[:0]).fillna({"n": 0})
        assert test.iloc[0].tolist() == [2001, datetime(2024, 2, 1), "120", "Třebíč", 0]
    assert read("area\tn\n2.001\t0.5\n", like=train)["area"][0] == 2.001
    with pytest.raises(InputError, match="ambiguous"):
        read("area,n\n2.001,1\n", like=train)


def test_options_travel_with_a_file_from_report_toml_and_the_command_line(project):
    experiment = """
        from pathlib import Path
        from report import read_table
        def run(*, data: Path):
            return {"y": read_table(data, sheet="old")["y"].fillna(0).tolist()}
    """
    project.write(
        {
            "experiments/sums.py": experiment,
            "a.xlsx": workbook(old=XY_ROWS[:2], new=XY_ROWS),
            "report.toml": """
                [reports.sums.params]
                data = { file = "a.xlsx", sheet = "new", gaps = [2.5] }
            """,
        }
    )
    project.build()
    assert project.report("sums").values == {"y": [1.5, 0, 4]}
    assert project.report("sums").results["params"] == {"data": "a.xlsx"}
    project.call("run", "sums", "--data", "a.xlsx", "sheet=new", "gaps=1.5,4", "--no-pdf")
    assert project.report("sums", "runs/sums").values == {"y": [0, 2.5, 0]}
    wrong = project.call("run", "sums", "--data", "a.xlsx", "shet=new", "--no-pdf", status=2)
    assert 'Did you mean "sheet"?' in wrong.stderr


def test_one_date_column_settles_the_order_of_another(read):
    assert read("a,b\n01/02/2024,13/02/2024\n")["a"][0] == datetime(2024, 2, 1)
    assert read("a (MM/DD/YYYY),b\n01/02/2024,5\n").iloc[0, 0] == datetime(2024, 1, 2)


@pytest.mark.parametrize(
    "text",
    [
        ",x,y\n0,1,1.5\n1,2,2.5\n2,3,4\n",
        ",Unnamed: 0,x,y\n0,7,1,1.5\n1,3,2,2.5\n2,5,3,4\n",
        '"","x","y"\n"1",1,1.5\n"2",2,2.5\n"3",3,4\n',
        "Fuel, 2024\nBern, May\nx;y\n1;1,5\n2;2,5\n3;4,0\n",
        "# x,y\n1.0e+00,1.5e+00\n2.0e+00,2.5e+00\n3.0e+00,4.0e+00\n",
        "# x y\n1 1.5\n2 2.5\n3 4\n",
        "   x     y \n   1   1.5 \n   2   2.5 \n   3     4 \n",
        "sep=;\nx;y\n1;1,5\n2;2,5\n3;4",
        " x , y \n1 , 1.5\n2 , 2.5\n3 , 4\n",
        "x,y\r\n1,1.5\r\n2,2.5\r\n3,4\x1a\r\n",
        "x,y\n1,1.5,\n2,2.5,\n3,4,\n",
        "x,y\n-,-\n1,1.5\n2,2.5\n3,4\n",
        "x,y\n1,1.5\nx,y\n2,2.5\n3,4\n",
        "| x | y |\n|---|--:|\n| 1 | 1.5 |\n| 2 | 2.5 |\n| 3 | 4 |\n",
        "Fuel use, spring\n\nx,y\n1,1.5\n2,2.5\n3,4\nSource: ONS, in 2020\n",
        "x;y\n1;1,5\n2;2,5\n3;4\n__________\nRounded.\n© Statistics Office\n",
        pytest.param("# a, b: c\n" * 300 + "# x;y\n1;1.5\n2;2.5\n3;4\n", id="comments"),
        "x \t y\n1   1.5\n2\t2.5\n3 4\n",
        "Author,Ann\nPlace,Bern\n\nx,y\n1,1.5\n2,2.5\n3,4\n",
        "Fuel use, by car, in spring\nx;y\n1;1,5\n2;2,5\n3;4\n",
        ",Fuel\nx,y\n1,1.5\n2,2.5\n3,4\n",
        "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\nm\nx,y\n1,1.5\n2,2.5\n3,4\n",
    ],
)
def test_what_surrounds_a_table_is_left_out(read, text):
    assert read(text).to_dict("list") == XY


def test_row_names_become_the_index(read):
    assert read(",town\nann,Bern\nbob,Basel\n").to_dict() == {
        "town": {"ann": "Bern", "bob": "Basel"}
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("v\n1,5\n2\n-3,25\n", [1.5, 2, -3.25]),
        ("Sale prices\n\nv\n$1,200\n$950\n", [1200, 950]),
        ("v\n1 200\n3 400\n", [1200, 3400]),
        ("v\nAnn Lee\nBob Ray\n", ["Ann Lee", "Bob Ray"]),
        ('v\n"Lee, Ann"\n"Ray, Bob"\n', ["Lee, Ann", "Ray, Bob"]),
        ("v\nAnn\nBob\n5\nCy\n", ["Ann", "Bob", "5", "Cy"]),
        (",v\n0,Ann\n1,Bob\n", ["Ann", "Bob"]),
    ],
)
def test_one_column_is_not_split(read, text, expected):
    assert read(text).to_dict("list") == {"v": expected}


@pytest.mark.parametrize(
    ("text", "warning", "expected"),
    [
        ("1,NA\n2,3\n", "no header", {"column 1": [1, 2], "column 2": [0, 3]}),
        ('"x" "y"\n"Fiat 128" 1 1.5\n"Valiant" 2 2.5\n"Volvo" 3 4\n', "row names", XY),
        ("x\ty\n4\t1\t1.5\n9\t2\t2.5\n12\t3\t4\n", "row names", XY),
        ("0\n0.5\n1.0\n", "row 1 as the header", {"0": [0.5, 1]}),
        ("0\n1\n2\n", "no header", {"column 1": [0, 1, 2]}),
        ("0,1\n0.5,7\n", "row 1 as the header", {"0": [0.5], "1": [7]}),
        ("k,v\na,1\nb,2\nTotal,3\n", "left out row 4", {"k": ["a", "b"], "v": [1, 2]}),
        ("x,y\n1,1.5\n2,2.5\n3,4\nAverage,2.67\n", "left out row 5", XY),
        ("x;y\n1;1,5\n2;2,5\n3;4\nMittelwert;2,7\n", "left out row 5", XY),
        ("Sales, 2024\nx,y\n1,1.5\n2,2.5\n3,4\n", "left out row 1 above", XY),
        ("x,y\ns,degC\n1,1.5\n2,2.5\n3,4\n", 'left out row 2.*"s, degC".*first_row=3', XY),
        ("By,Ann\nRun,7\nx,y\n1,1.5\n2,2.5\n3,4\n", "took row 3 as the header", XY),
        ("x,y\n1,1.5\n2,2.5\n3,4\n\n,8\n", 'left out row 6.*"8".*last_row=4', XY),
        ("x,y\n1,1.5\n2,2.5\n3,4\n,8\n", "left out row 5", XY),
        ("x,y\n-,$\n1,1.5\n2,2.5\n3,4\n", "left out row 2", XY),
        ("CR1000,77\nx,y\nTS,Avg\n" + "1,2\n" * 4, "row [23]", {"x": [1] * 4, "y": [2] * 4}),
        ("x,y\n1,1.5\n2,2.5\n3,4\nAll rounded,\n", "left out row 5", XY),
        (",x,y\n8,1,1.5\n3,2,2.5\n5,3,4\n", "saved index", XY),
        ("a b,c\n(s),(m)\n1,2\n3,4\n", "left out row 2", {"a b": [1, 3], "c": [2, 4]}),
        ("c\nNA\nNE\nNP\n", "row 2.*taken as a code", {"c": ["NA", "NE", "NP"]}),
        ("c,n\nNA,1\nNY,NA\nTX,2\n", "taken as a gap", {"c": [0, "NY", "TX"], "n": [1, 0, 2]}),
        ("v\n-999\n7\n-999\n", 'gaps="-999"', {"v": [-999, 7, -999]}),
        ('k,v\n1,"a\n2,b\n3,c"\n', "join 3 lines", {"k": [1], "v": ["a\n2,b\n3,c"]}),
        (
            f"v\n5\n{10**22}\n{10**22 + 1}\n",
            "many digits",
            {"v": ["5", f"{10**22}", f"{10**22 + 1}"]},
        ),
        ("v\n1\n2\n5+\n5+\n", r'row 4, column "v": "5\+"', {"v": ["1", "2", "5+", "5+"]}),
    ],
)
def test_a_guess_comes_with_a_warning(read, text, warning, expected):
    with pytest.warns(UserWarning, match=warning):
        assert with_zeros(read(text)) == expected


def test_years_may_name_columns(read):
    assert list(read("land,2020,2021\nPeru,1.5,2.5\n")) == ["land", "2020", "2021"]


def test_text_stays_as_it_was_typed(read):
    cells = ["<b>", "=1+1", "{{ x }}", 'a, "b";\n' * 30_000 + "c", "5\u2028x", "None"]
    assert read(column(*cells))["v"].tolist() == cells
    assert read('k,v\n1,5" nail\n2,"Big" Ben\n3\n')["v"].tolist()[:2] == ['5" nail', "Big Ben"]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("(1,234.50)", -1234.5),
        ("$(12.5)", -12.5),
        ("-$3", -3),
        ("(7 €)", -7),
        ("−0,125", -0.125),
        ("12.5-", -12.5),
        ("12,- €", 12),
        ("₹12,34,567", 1234567),
        ("1’234.5", 1234.5),
        ("7.1 %", 0.071),
        ("1,5E+03", 1500),
        ("-.5", -0.5),
        ("1,234", 1234),
        ("1.234", 1.234),
        ("007", "007"),
        ("12345678901234567890", "12345678901234567890"),
        ("+41311234567", "+41311234567"),
        ("--5", "--5"),
        ("50-", "50-"),
        ("1,2,3", "1,2,3"),
        ("TRUE", True),
    ],
)
def test_a_cell_means_what_people_mean(read, cell, value):
    assert read(column(cell))["v"].tolist() == [value]


def test_numbers_are_exact_in_every_spelling(read):
    rng = random.Random(2)
    for group, mark in [",.", ".,", "\u202f,", "'."]:
        numbers = [
            Decimal(rng.randint(-(10**size), 10**size)).scaleb(-rng.randrange(7))
            for size in rng.choices(range(1, 15), k=500)
        ]
        cells = [f"{n:,f}".translate(str.maketrans(",.", group + mark)) for n in numbers]
        assert read(column(*cells, separator=";"))["v"].tolist() == list(map(float, numbers))


def test_other_columns_and_options_settle_the_decimal_mark(read):
    assert read("a;b\n1.234;0,5\n")["a"][0] == 1234
    assert read("a;b\n1.234;0.5\n")["a"][0] == 1.234
    assert read("a;b\n1.234;5\n", decimal=",")["a"][0] == 1234


def test_gaps_keep_a_column_numeric(read):
    values = read(column(1, "", "NA", "n/a", "?", "-", ":", "..", "None", "#N/A", 2))["v"]
    assert values.dropna().tolist() == [1, 2]


def test_columns_asked_for_as_text_are_not_checked(read):
    assert read(column(1, 2, "many"), text=[" V "])["v"].tolist() == ["1", "2", "many"]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%Y", "%d-%b-%y"),
        *("%B %d, %Y", "%d %B %Y", "%b %Y", "%Y-%m-%dT%H:%M:%S.%fZ"),
    ],
)
def test_dates_agree_with_strptime(read, form):
    rng = random.Random(3)
    times = (datetime(1970, 1, 1) + timedelta(rng.uniform(0, 30_000)) for _ in range(200))
    cells = [time.strftime(form) for time in times]
    assert read(column(*cells))["v"].tolist() == [datetime.strptime(c, form) for c in cells]


def test_zones_and_day_first_are_honoured(read):
    assert read(column("2024-03-01 00:30+02:00"))["v"][0] == datetime(2024, 2, 29, 22, 30)
    assert read(column("01/02/2024"), day_first=True)["v"][0] == datetime(2024, 2, 1)
    assert read(column("01/02/2024"), day_first=False)["v"][0] == datetime(2024, 1, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (column(1, 2, "about 3", 4), 'row 4, column "v": "about 3" is not a number'),
        (column("unknown", 2, 3), 'row 2, column "v": "unknown" is not a number'),
        (column(*range(20), *["tbd"] * 30), 'row 22, column "v": "tbd"'),
        (column(1, "-Inf", "inf"), 'row 3, column "v": "-Inf"'),
        (column(1, "1e999"), "row 3.*too large"),
        (column("1.5", "2.5", "3,5"), "row 4.*another decimal mark"),
        (column("1.234", separator=";"), "row 2.*could be 1.234 or 1234"),
        (column("1,234", separator="\t"), "ambiguous"),
        (column("250.000 €"), "ambiguous"),
        ("a\tb\n1.234\t0.5\n2,5\t1.5\n", "row 2.*ambiguous"),
        (column("$1", "€2"), "row 3.*one unit"),
        (column("4%", "5"), "row 3.*one unit"),
        (column("01/01/2024", "01/02/2024"), "row 3.*day or month"),
        (column("2023-02-28", "2023-02-29"), "row 3.*calendar"),
        (column("13/01/2024", "14/01/2024", "01/15/2024"), "row 4.*swapped"),
        (column("2023-02-27", "2023-02-28", "soon"), "row 4.*not a date"),
        ("x,y\n1,2,5\n2,3,5\n", "row 2: needs 2 cells, has 3"),
        ("x,y,z\n1,2,3\n4,6\n7,8,9\n", "row 3: needs 3 cells, has 2"),
        ("x,y,z\n1,2,3\n4,5", "row 3.*cut off"),
        ('k,v\n"a,1\nb,2\n"c,3\nd,4\n', "row 2: a quote is opened"),
        ("x,x\n1,2\n", '2 columns named "x"'),
        ("x,y\n", "no rows"),
        ("\n,,\n", "empty"),
        ("<!DOCTYPE html><p>Sign in", "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not text"),
        (b"PK\x03\x04 and no more", "cut off"),
        (gzip.compress(b"x\n1\n")[:-4], "cut off"),
        (b"\xd0\xcf\x11\xe0 and no more", "not a readable workbook"),
        (column(1, 2, "3 p"), "row 4.*flag or unit"),
        pytest.param("x\n" + "1\n" * 1_000_001, "1,000,001 rows, over the limit", id="long"),
        pytest.param("x," * 2001, "2,001 columns, over the limit", id="wide"),
        (npy(np.zeros((2, 2, 2))), r"shape is \(2, 2, 2\)"),
        (npy(np.array([[1, 2], [3, np.inf]])), 'row 2, column "column 2".*infinite'),
        (npy(np.array([1, "a"], dtype=object)), "not a plain NumPy array"),
        (npy(np.array([1j])), "complex"),
        (pickle.dumps([1, "a"]), "holds a list"),
        pytest.param(pickle.dumps(HOMES), "Save the data as CSV", id="frame"),
        (b"\x80\x02Nr\xff\xff\xff\x7f.", "not a plain NumPy array"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_refusal_names_its_cause(read, content, message):
    with pytest.raises(InputError, match=f"homes.csv.*{message}"):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "u1"])
@pytest.mark.parametrize("order", "CF")
def test_arrays_come_back_as_saved(read, dtype, order):
    array = np.arange(6, dtype=dtype).reshape(3, 2).copy(order)
    assert read(npy(array), "A.NPY").to_numpy().tolist() == array.tolist()
    for protocol in range(6):
        table = read(pickle.dumps(array, protocol), "a.pkl")
        assert table.to_dict("list") == {"column 1": [0, 2, 4], "column 2": [1, 3, 5]}


def test_a_pickled_list_of_numbers_is_a_column(read):
    numbers = [at / 2 for at in range(3000)]
    assert read(pickle.dumps(numbers))["column 1"].tolist() == numbers


def test_a_record_array_keeps_its_names(read):
    assert read(npy(pd.DataFrame(XY).to_records(index=False))).to_dict("list") == XY


def test_a_pickle_runs_nothing(read, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match="mkdir"):
        read(pickle.dumps(Trap()))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["csv", "pkl", "npy", "xls", "xlsx"])
def test_a_damaged_file_is_read_or_refused(read, kind):
    rng = random.Random(4)
    whole = {
        "csv": delimited(ROWS).encode(),
        "pkl": pickle.dumps(np.eye(2)),
        "npy": npy(np.eye(2)),
        "xls": workbook("xls", data=ROWS),
        "xlsx": sheet(ROWS),
    }[kind]
    for _ in range(150):
        content = bytearray(whole[: rng.choice([None, rng.randrange(1, len(whole))])])
        content[rng.randrange(len(content))] = rng.choice(b'\n",;.-0 e\xff')
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            assert not read(bytes(content), f"damaged.{kind}").empty


def test_rosters_are_read_without_numpy(tmp_path):
    (tmp_path / "class.csv").write_text("Class list, spring\nname,id,mail\nAnn,007,a@b\n")
    script = (
        "import pathlib, sys; from report.inputs import cells, options\n"
        "table = cells.read_cells(pathlib.Path(sys.argv[1]), options.Options())\n"
        "print(table.columns, 'numpy' in sys.modules)"
    )
    command = [sys.executable, "-c", script, tmp_path / "class.csv"]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[1])
    assert printed.strip() == b"{'name': ['Ann'], 'id': ['007'], 'mail': ['a@b']} False"
