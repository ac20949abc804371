"""Finding the time and the subjects of a table, and holding rows out by them."""

import numpy as np
import pandas as pd
import pytest

from experiments._shared import holdouts, tables
from report import InputError


def noise(rows, seed=0):
    return np.random.default_rng(seed).normal(size=rows)


def independent(rows=120, **columns):
    return pd.DataFrame({"a": noise(rows, 1), "b": noise(rows, 2), "y": noise(rows)}).assign(
        **columns
    )


def panel(subject, clock, labels=range(12)):
    return independent(**{subject: np.repeat(labels, 10), clock: np.tile(np.arange(10), 12)})


def shuffled(frame):
    return frame.sample(frac=1, random_state=0, ignore_index=True)


def table(frame, **options):
    return tables.from_frame(frame, "t.csv", "y", **options)


def found(frame, **options):
    return [
        (h.scheme, h.column) for h in holdouts.holdouts(table(frame, **options).dependence, 0.2, 0)
    ]


DAYS = pd.date_range("2020-01-01", periods=120)
TREND = np.arange(120) / 20 + noise(120)
WALK = noise(120).cumsum()
DICE = np.random.default_rng(3).integers(0, 12, (2, 120))
BOTH = [("forward", "week"), ("by_group", "plot")]


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (shuffled(independent(sold=DAYS)), [("forward", "sold")]),
        (independent(Year=1990 + DICE[0]), [("forward", "Year")]),
        (
            independent(quarter=[f"{1990 + k // 4} Q{1 + k % 4}" for k in range(120)], y=TREND),
            [("forward", "quarter")],
        ),
        (independent(time=np.arange(120.0)[::-1], y=TREND), [("forward", "time")]),
        (independent(y=WALK), [("forward", None)]),
        (panel("plot", "week"), BOTH),
        (shuffled(panel("plot", "week", list("abcdefghijkl"))), BOTH),
        (panel("tree", "age"), [("forward", "age"), ("by_group", "tree")]),
        (independent(patient_id=DICE[0]), [("by_group", "patient_id")]),
        (independent(school=np.repeat(np.arange(1, 31), 4)), [("by_group", "school")]),
    ],
)
def test_series_and_panels_are_recognised(frame, expected):
    assert found(frame) == expected


@pytest.mark.parametrize(
    "frame",
    [
        independent(),
        independent(birth_date=DAYS),
        independent(repaired=DAYS.where(DICE[0] < 4)),
        independent(YearBuilt=1950 + DICE[0], rooms=DICE[1], y=DICE[0]),
        independent(year_sold=np.repeat(np.arange(2006, 2011), 24)),
        independent(age=np.arange(120) // 2, y=TREND, a=TREND + noise(120, 5)),
        independent(dose=np.repeat(np.arange(1, 13), 10)),
        independent(time=["lunch", "dinner", "tea"] * 40),
        independent(y=np.sort(noise(120))),
        independent(a=np.arange(120.0) / 7, y=np.exp(np.arange(120) / 20 + noise(120) / 5)),
    ],
)
def test_look_alikes_cost_no_further_validation(frame):
    assert found(frame) == []


def test_users_name_or_refuse_the_time_and_the_group():
    frame = panel("plot", "week").assign(batch=["p", "q", "r"] * 40)
    assert found(frame, time="A", group="batch") == [("forward", "a"), ("by_group", "batch")]
    assert found(frame, time="row", group="none") == [("forward", None)]
    assert found(frame, time="none") == [("by_group", "plot")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "weak"}, 'Did you mean "week"'),
        ({"time": "kind"}, "neither dates nor numbers"),
        ({"time": "same"}, "no row is later"),
        ({"group": "same"}, "no group can be held out"),
        ({"group": "Y"}, "is the target"),
    ],
)
def test_an_unusable_time_or_group_is_refused_with_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        table(panel("plot", "week").assign(kind=["p", "q"] * 60, same=1), **options)


def test_a_dropped_date_still_orders_the_rows(tmp_path):
    shuffled(independent(date=DAYS)).to_csv(tmp_path / "t.csv", index=False)
    loaded = tables.load(tmp_path / "t.csv", "y", drop=["date"])
    (forward,) = holdouts.holdouts(loaded.dependence, 0.25, 0)
    assert (loaded.features.names, forward.start, forward.rows) == (("a", "b"), "2020-03-31", 30)


@pytest.mark.parametrize("seed", range(5))
def test_no_held_out_row_is_as_early_as_or_of_a_group_with_a_training_row(seed):
    rng = np.random.default_rng(seed)
    when, who = np.where(rng.random((2, 120)) < 0.1, np.nan, rng.integers(0, 9, (2, 120)))
    loaded = table(independent(when=when, who=who), time="when", group="who")
    forward, by_group = holdouts.holdouts(loaded.dependence, rng.uniform(0.01, 0.9), seed)
    ((train, test),) = forward.splits
    assert when[train].max() < when[test].min()
    assert all(not {*who[train]} & {*who[test]} for train, test in by_group.splits)
    held_out = np.concatenate([test for _, test in by_group.splits])
    assert sorted(held_out) == list(np.flatnonzero(~np.isnan(who)))


def test_new_rows_are_familiar_only_where_their_time_and_group_show_it():
    train = table(panel("plot", "week")).dependence
    new = pd.DataFrame({"PLOT": [3.0, 12, np.nan], "week": [9, 2, 10]})
    marks = holdouts.unfamiliar(train, train.in_other_file(new), 3)
    assert marks["by_group"].tolist() == [False, True, True]
    assert marks["forward"].tolist() == [False, False, True]
    assert holdouts.unfamiliar(train, train.in_other_file(new[["PLOT"]]), 3)["forward"].all()


def test_a_subjects_number_is_never_a_quantity():
    frame = panel("plot", "week")
    assert table(frame).features.category_names == ("plot",)
    assert "plot" not in table(frame, most_numbered_subjects=11).features.names


@pytest.mark.parametrize(
    ("error", "measure", "coverage", "status"),
    [
        (1.4, "MSE", None, "ok"),
        (1.6, "MSE", None, "problem"),
        (1.4, "RMSLE", 0.9, "problem"),
        (1.0, "RMSLE", 0.85, "ok"),
        (1.0, "RMSLE", 0.66, "problem"),
    ],
)
def test_a_worse_error_or_a_low_coverage_is_a_problem(error, measure, coverage, status):
    dependence = table(independent(date=DAYS)).dependence
    (forward,) = holdouts.holdouts(dependence, 0.5, 0)
    verdict = holdouts.judge(
        forward, error, random_error=1, error_of_mean=9, measure=measure, coverage=coverage
    )
    assert [check.status for check in holdouts.holdout_checks(dependence, [verdict])] == [status]
