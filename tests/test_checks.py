"""What the studies share: loading, splitting, the Checks table and figure helpers."""

import io
from itertools import pairwise

import matplotlib
import numpy as np
import pandas as pd
import pytest

from experiments._shared import checks, figures, tables, wording
from experiments._shared.features import GAP
from report import InputError


def frame(rows=100, **columns):
    generator = np.random.default_rng(0)
    a, b, noise = generator.normal(size=(3, rows))
    return pd.DataFrame({"a": a, "b": b, "y": a + b + noise}).assign(**columns)


def table(data, drop=()):
    return tables.from_frame(data, "t.csv", "y", drop)


@pytest.fixture
def saved(tmp_path):
    def save(data, name="t.csv"):
        data.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def test_names_match_regardless_of_case_and_spaces():
    loaded = tables.from_frame(frame(), "t.csv", " Y ", ["B"])
    assert (loaded.target, loaded.features.names) == ("y", ("a",))


def test_a_stray_word_in_a_dropped_column_is_harmless(saved):
    path = saved(frame(b=["oops", *range(99)]))
    assert tables.load(path, "y", ["b"]).features.names == ("a",)


def test_dates_become_years_and_truth_values_zero_and_one():
    days = pd.to_datetime(["2000-01-01", "2010-07-02", None, "1960-01-01", "2000-01-01"])
    numbers = table(frame(5, day=days, on=[True, False] * 2 + [True])).features.numbers
    np.testing.assert_allclose(numbers[:, 2], [2000, 2010.5, np.nan, 1960, 2000], atol=0.005)
    assert list(numbers[:, 3]) == [1, 0, 1, 0, 1]


def test_ids_and_free_text_are_left_out_but_a_run_of_years_is_not():
    notes = [f"note {row % 90}" for row in range(100)]
    loaded = table(frame(listing=range(100), ParcelId=range(900, 0, -9), notes=notes))
    assert loaded.left_out == {"listing": "an id", "ParcelId": "an id", "notes": "free text"}
    assert (loaded.id_name, loaded.ids[1]) == ("ParcelId", 891)
    assert not table(frame(year=range(1900, 2000), day=range(100))).left_out


def test_rows_without_a_target_are_left_out_and_the_rest_keep_their_positions():
    loaded = table(frame(7, y=[1, None, 2, 3, None, 4, 5]))
    assert list(loaded.rows) == [0, 2, 3, 5, 6]
    assert '"y": 2.' in checks.omissions(loaded).finding


@pytest.mark.parametrize(
    ("data", "drop", "message"),
    [
        (frame(price=1.0), ["prise"], 'no column "prise". Did you mean "price"'),
        (frame(), ["y"], "is the target"),
        (frame(), ["a", "b"], "no column left"),
        (frame(5, a=[1, 2, np.inf, 4, 5]), [], 'data row 3, column "a"'),
        (frame(y="high"), [], '"high" is not a number'),
        (frame(y=3), [], "is constant"),
        (frame(4), [], "at least 5"),
        (frame(5000, c=[f"c{row % 2001}" for row in range(5000)]), [], "2,001 levels"),
        (frame(500_001), [], "500,001 rows"),
    ],
)
def test_unusable_tables_are_refused_with_the_cause(data, drop, message):
    with pytest.raises(InputError, match=message):
        table(data, drop)


def test_a_test_file_takes_the_training_columns_and_levels(saved):
    train = tables.load(saved(frame(Id=range(100), kind=["x", "7", "z", "z"] * 25)), "y")
    other = pd.DataFrame({"KIND": ["7", "8", None], "b": 2, "a": [0, 1, 1], "id": [7, 8, 9]})
    test = tables.load_like(saved(other, "test.csv"), train)
    assert test.features.numbers.tolist() == [[0, 2], [1, 2], [1, 2]]
    assert list(test.features.codes[:, 0]) == [train.features.levels[0].index("7"), GAP, GAP]
    assert list(test.ids) == [7, 8, 9]
    assert np.isnan(test.y).all()
    assert 'never saw: 1 of 3, in "kind"' in checks.novelty(train, test).finding


def test_a_test_file_is_read_by_the_training_files_decimal_mark(tmp_path):
    rows = "".join(f"{k}.00{k}\t{k},5\n" for k in range(1, 9))
    (tmp_path / "train.tsv").write_text(f"area\ty\n{rows}")
    (tmp_path / "test.tsv").write_text("area\tnote\n2.001\ta\n3.001\tb\n")
    test = tables.load_like(tmp_path / "test.tsv", tables.load(tmp_path / "train.tsv", "y"))
    assert test.features.numbers.tolist() == [[2001], [3001]]


def test_a_split_is_a_seeded_partition():
    train, test = tables.split(506, 0.3, 1)
    assert (len(test), sorted([*train, *test])) == (152, list(range(506)))
    assert list(test) == list(tables.split(506, 0.3, 1)[1]) != list(tables.split(506, 0.3, 2)[1])


def problems(data):
    loaded = table(data)
    known = loaded.features[:70]
    inflation = checks.variance_inflation(known.number_names, known.numbers)
    found = checks.data_checks(loaded[:70], loaded[70:], inflation)
    return {check.check: check.finding for check in found if check.status == "problem"}


def test_sound_data_raise_no_problem():
    assert problems(frame(kind=list("pqrs") * 25)) == {}


@pytest.mark.parametrize(
    ("data", "check", "mention"),
    [
        (frame(c=lambda d: np.exp(3 * d.y)), "Target leakage", '"c"'),
        (frame(c=["p", "q"] * 50, y=[1, 2] * 50), "Target leakage", '"c"'),
        (frame(shop_id=[4, 9] * 50), "Ids as features", '"shop_id"'),
        (pd.concat([frame(70), frame(70)[:30]]), "Duplicate rows", "30 of 30"),
        (frame(c=lambda d: d.a - 2 * d.b), "Constant or collinear columns", '"a", "b", "c"'),
        (frame(c=["p", "q"] * 45 + ["r"] * 10), "Unseen levels or ranges", "10 of 30"),
        (frame(c=[0, 1] * 45 + [50] * 10), "Unseen levels or ranges", '"c"'),
    ],
)
def test_a_planted_fault_is_found(data, check, mention):
    assert mention in problems(data)[check]


def test_problems_and_nothing_else_are_warned_of():
    found = [checks.enough_rows(20, 10), checks.enough_rows(200, 10)]
    found += [checks.gain(5, 4), checks.gain(1, 4)]
    with pytest.warns(UserWarning) as caught:
        published = checks.checks_table(found)
    assert list(published.status) == ["problem", "ok", "problem", "ok"]
    assert "75.0%" in published.finding[3]
    assert len(caught) == 2


def test_enough_rows_goes_by_the_coefficients_that_a_penalty_leaves_free():
    check = checks.enough_rows(1260, 668, effective=140.2)
    assert check.status == "note"
    assert "668 coefficients" in check.finding
    assert checks.enough_rows(1260, 668, effective=700).status == "problem"
    assert checks.enough_rows(12, 20, effective=1).status == "problem"


@pytest.mark.parametrize(
    ("value", "text"),
    [(2019, "2019"), (88_749.2, "88,749"), (-0.04612, "−0.0461"), (1.476e11, "1.48\xa0×\xa010¹¹")],
)
def test_checks_and_figures_write_numbers_as_the_prose_does(value, text):
    assert wording.number(value) == text


def test_ticks_are_grouped_once_one_has_five_digits():
    _, (axes,) = figures.new_figure()
    axes.set(xticks=[1990, 2020], yticks=[5_000, 200_000])
    labels = [label.get_text() for label in [*axes.get_xticklabels(), *axes.get_yticklabels()]]
    assert labels == ["1990", "2020", "5,000", "200,000"]


def test_text_in_a_figure_stays_literal():
    figure, (axes,) = figures.new_figure()
    axes.barh(["first", "tick $a_$"], [1, 2])
    axes.set_xlabel("cost $b_$")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg := io.StringIO(), format="svg")
    assert ">tick $a_$<" in svg.getvalue()
    assert ">cost $b_$<" in svg.getvalue()


def test_labels_of_lines_that_end_together_do_not_overlap():
    _, (axes,) = figures.new_figure(right=1)
    for name in "abc":
        axes.plot([0, 1], [0, 1], label=name)
    figures.label_ends(axes)
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == 3
    assert not any(lower.overlaps(upper) for lower, upper in pairwise(boxes))
