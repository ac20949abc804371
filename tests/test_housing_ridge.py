"""The housing study against scikit-learn, closed forms and the reference scores."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_log_error
from sklearn.model_selection import KFold

from experiments._shared.tables import from_frame, load, split
from experiments.housing_ridge import findings, ridge, run
from experiments.housing_ridge.baseline import fit_baseline
from experiments.housing_ridge.comparison import conduct
from experiments.housing_ridge.explanation import drivers
from experiments.housing_ridge.tuned import fit_tuned, matern
from report import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def homes(rows, seed=0, noise=0.05):
    """Price doubles with every 100 of area, and is half as much again in the north."""
    rng = np.random.default_rng(seed)
    area, side = rng.uniform(50, 250, rows), rng.choice(["north", "south"], rows)
    price = 1e5 * 2 ** (area / 100) * np.where(side == "north", 1.5, 1)
    price *= np.exp(rng.normal(0, noise, rows))
    return pd.DataFrame({"area": area, "side": side, "junk": rng.random(rows), "price": price})


def table_of(frame):
    return from_frame(frame, "homes.csv", "price")


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def kaggle(shared):
    return load(shared / "kaggle" / "train.csv", "SalePrice")


@pytest.mark.parametrize("epsilon", [0, 0.01, 50])
def test_normal_equation_matches_scikit_learn(epsilon):
    rng = np.random.default_rng(0)
    x, y = rng.normal(5, 1, (40, 6)), rng.normal(100, 1, 40)
    ours, theirs = ridge.normal_equation(x, y, epsilon), Ridge(epsilon).fit(x, y)
    assert ours.w == pytest.approx(theirs.coef_)
    assert ours.b == pytest.approx(theirs.intercept_)


@pytest.mark.parametrize("columns", [3, 40])
def test_leave_one_out_equals_refitting_without_each_row(columns, monkeypatch):
    monkeypatch.setattr(ridge, "BLOCK", 7)
    rng = np.random.default_rng(columns)
    x, weights = rng.normal(2, 1, (25, columns)), rng.uniform(0.1, 1, 25)
    y = x[:, 0] + rng.normal(size=25)
    search = ridge.search_penalty(x, y, weights)
    for row in range(25):
        rest = np.arange(25) != row
        refit = Ridge(search.penalty).fit(x[rest], y[rest], weights[rest])
        assert search.residuals[row] == pytest.approx(y[row] - refit.predict(x[[row]])[0])
    assert search.ridge.w == pytest.approx(Ridge(search.penalty).fit(x, y, weights).coef_)


def test_effective_coefficients_are_the_trace_of_the_hat_matrix():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(20, 30))
    search = ridge.search_penalty(x, x[:, 0] + rng.normal(size=20), np.ones(20))
    hat = Ridge(search.penalty).fit(x, np.eye(20)).predict(x)
    assert search.freedom == pytest.approx(np.trace(hat))


def test_kernel_is_scikit_learns_matern():
    a, b = np.random.default_rng(0).normal(size=(2, 9, 4))
    assert matern(a, b) == pytest.approx(Matern(length_scale=2**0.5, nu=1.5)(a, b))


def test_baseline_orders_levels_and_fills_each_gap_to_suit():
    rng = np.random.default_rng(0)
    grade, garage = rng.integers(0, 3, 400), rng.choice([0.0, 20, 20, 30], 400)
    year = rng.choice([1990.0, 2000, 2000, 2010], 400)
    frame = pd.DataFrame(
        {
            "grade": np.array(["poor", "fair", "good"])[grade],
            "garage": np.where(garage == 0, np.nan, garage),
            "year": np.where((year == 2000) & (rng.random(400) < 0.2), np.nan, year),
            "price": 30 * grade + 2 * garage + year,
        }
    )
    table = table_of(frame)
    model = fit_baseline(table.features, table.y, epsilon=0)
    assert model.predict(table.features) == pytest.approx(table.y)


def test_baseline_leaves_a_mistyped_price_out():
    frame = homes(200)
    frame.loc[0, "price"] *= 1_000
    table = table_of(frame)
    with_typo, without = (fit_baseline(t.features, t.y, 0.01) for t in (table, table[1:]))
    assert with_typo.predict(table.features) == pytest.approx(without.predict(table.features))


def test_baseline_and_log_model_reach_the_reference_figures(kaggle):
    found = []
    for seed in range(21):
        train, rest = (kaggle[rows] for rows in split(len(kaggle), 0.14, seed))
        raw = fit_baseline(train.features, train.y, 0.01).predict(rest.features)
        log = fit_baseline(train.features, np.log(train.y), 0.01).predict(rest.features)
        errors = [root_mean_squared_log_error(rest.y, p) for p in (raw.clip(1), np.exp(log))]
        found.append([*errors, np.mean(np.abs(raw / rest.y - 1))])
    baseline, logged, relative = np.median(found, axis=0)
    assert 0.141 < baseline < 0.213
    assert 0.107 < logged < baseline
    assert 0.102 < relative < 0.134


def test_tuned_model_meets_its_targets_on_kaggles_training_file(kaggle):
    y, misses, covered = np.log(kaggle.y), [], []
    for train, test in KFold(10, shuffle=True, random_state=0).split(y):
        model = fit_tuned(kaggle.features[train], y[train])
        miss = y[test] - model.predict(kaggle.features[test])
        misses.extend(miss)
        covered.extend(np.abs(miss) <= model.margin)
    assert np.sqrt(np.mean(np.square(misses))) < 0.116
    assert 0.87 < np.mean(covered) < 0.93


def test_intervals_are_not_fooled_by_many_small_meaningless_levels():
    frame = homes(4_000, noise=0.2)
    frame["street"] = [f"s{k}" for k in np.random.default_rng(1).integers(0, 250, 4_000)]
    table = table_of(frame)
    y = np.log(table.y)
    model = fit_tuned(table.features[:600], y[:600])
    assert np.mean(np.abs(y[600:] - model.predict(table.features[600:])) <= model.margin) > 0.87
    assert model.margin == pytest.approx(1.645 * 0.2, rel=0.12)


def test_tuned_model_learns_an_interaction():
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 900))
    table = table_of(pd.DataFrame({"a": a, "b": b, "price": a * b}))
    model = fit_tuned(table.features[:600], table.y[:600])
    assert np.std(table.y[600:] - model.predict(table.features[600:])) < 0.1 * table.y.std()


def test_drivers_recover_the_law_behind_the_prices():
    found = drivers(conduct(table_of(homes(500)), 0.14, 0.01, 0).first).set_index("feature")
    area, side = found.loc["area"], found.loc["side"]
    doublings = (float(area["to"]) - float(area["from"])) / 100
    assert area["relative_change"] == pytest.approx(2**doublings - 1, rel=0.05)
    assert (side["from"], side["to"]) == ("south", "north")
    assert side["relative_change"] == pytest.approx(0.5, abs=0.04)
    assert abs(found.loc["junk", "relative_change"]) < 0.03


def test_neither_validation_nor_test_prices_reach_a_prediction(tmp_path):
    frame, test = homes(100), homes(20, seed=1)
    altered = frame.copy()
    altered.loc[split(100, 0.14, 0)[1], "price"] *= 3

    def study(train, test):
        paths = saved(train, tmp_path / "train.csv"), saved(test, tmp_path / "test.csv")
        return run(train=paths[0], test=paths[1], target="price")

    plain = study(frame, test)
    assert study(altered, test)["validation"]["predicted"].equals(plain["validation"]["predicted"])
    assert study(frame, test.assign(price=-1.0))["submission"].equals(plain["submission"])


def test_skewed_noise_shows_no_gain_over_the_mean(tmp_path):
    frame = homes(300).assign(price=np.random.default_rng(1).lognormal(0, 2, 300))
    with pytest.warns(UserWarning, match="Gain over the mean"):
        run(train=saved(frame, tmp_path / "noise.csv"), target="price")


@pytest.mark.parametrize("seed", range(6))
def test_tiny_ragged_tables_give_finite_predictions(seed, tmp_path):
    rng = np.random.default_rng(seed)
    frame = homes(int(rng.integers(5, 12)), seed).assign(constant=1)
    frame["price"] = (frame["price"] - [0, frame["price"].min(), 1e6][seed % 3]) * 1e-9 ** (
        seed % 2
    )
    for name in ("area", "side", "junk"):
        frame[name] = frame[name].mask(rng.random(len(frame)) < 0.5)
    path = saved(frame, tmp_path / "tiny.csv")
    results = run(train=path, test=path, target="price", epsilon=0)
    assert np.isfinite(results["splits"]).all(axis=None)
    assert np.isfinite(results["intervals"][["lower", "upper"]]).all(axis=None)


@pytest.mark.parametrize(
    "wrong", [{"epsilon": -0.01}, {"epsilon": np.nan}, {"validation_size": 1.0}, {"seed": -1}]
)
def test_a_parameter_out_of_range_is_named(wrong, tmp_path):
    with pytest.raises(InputError, match=next(iter(wrong))):
        run(train=saved(homes(20), tmp_path / "homes.csv"), target="price", **wrong)


def test_verdicts_on_scores_follow_the_scores():
    errors = pd.DataFrame({"Baseline": [5, 5], "Log": [3, 6], "Tuned": [2, 2], "Boosting": [2, 1]})
    assert [contest.wins for contest in findings.contests(errors)] == [1, 2, 0]
    assert findings.log_share(errors.iloc[0]) == pytest.approx(2 / 3)
    assert findings.log_share(errors.iloc[1]) is None
    coverages = [(0.5, 10), (0.8, 99), (0.9, 99), (0.97, 99)]
    verdicts = [findings.coverage_verdict(*case) for case in coverages]
    assert verdicts == ["rough", "narrow", "close", "wide"]
    assert [*map(findings.penalty_place, [1e-3, 1, 1e6])] == ["smallest", "inside", "largest"]
    cases = [([-9, 1], True), ([2, 1], True), ([2, 1], False)]
    effects = [findings.top_effect(pd.Series(changes), 5, useful) for changes, useful in cases]
    assert effects == ["implausible", "descriptive", "noise"]


def growth(subjects, weeks, seed):
    """Each chick has a size of its own, with a spread of 0.4 in logs, and grows 10% a week."""
    rng = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product([subjects, weeks], names=["chick", "week"]).to_frame(False)
    sizes = np.random.default_rng(0).normal(0, 0.4, 99)[frame["chick"]]
    return frame.assign(
        price=np.exp(3 + sizes + 0.1 * frame["week"] + rng.normal(0, 0.02, len(frame)))
    )


def test_a_panels_report_gives_the_error_on_later_rows_and_on_new_subjects(run_study, tmp_path):
    train = saved(growth(range(20), range(10), 1), tmp_path / "train.csv")
    test = saved(growth(range(15, 60), range(10), 2), tmp_path / "test.csv")
    study = run_study("housing_ridge", "--train", train, "--test", test, "--target", "price")
    paragraphs = (
        (study.folder / "index.html").read_text("utf-8").partition("<main")[2].split("</p>")
    )
    values, finding = study.values, next(p for p in paragraphs if "A tuned ridge" in p)
    assert values["rmsle_tuned"] < 0.05
    assert values["rmsle_by_group"] == pytest.approx(0.4, rel=0.25)
    assert values["rmsle_forward"] == pytest.approx(0.1, rel=0.4)  # clipping stops a week short
    for name in ("rmsle_by_group", "rmsle_forward", "rmsle_test"):
        assert f"{values[name]:#.3g}" in finding
    assert "Random splits flatter the model" in finding
    status = study.table("checks").set_index("check")["status"]
    assert {*status[["Forward in time", "By group", "Score, test file"]]} == {"problem"}
    assert study.table("drivers")["feature"].tolist() == ["week"]
    assert "date" not in re.findall("[a-z]+", study.text)

    intervals = study.table("intervals")
    widths = np.log(intervals["upper"] / intervals["lower"])
    assert widths[:50].max() < 0.2 < widths[50:].min()  # only the new chicks' are widened
    assert values["coverage_test"] > 0.75


def test_kaggles_files_give_a_submission(run_study, shared):
    train, test = shared / "kaggle" / "train.csv", shared / "kaggle" / "test.csv"
    study = run_study("housing_ridge", "--train", train, "--test", test)
    submission, intervals = study.table("submission"), study.table("intervals")
    assert list(submission) == ["Id", "SalePrice"]
    assert list(intervals) == ["Id", "lower", "upper"]
    assert submission["Id"].equals(pd.read_csv(test)["Id"])
    assert submission["SalePrice"].between(intervals["lower"], intervals["upper"]).all()
    assert "Alley, PoolQC, Fence and MiscFeature" in study.text
    assert "holdouts" not in study.results["tables"]
    rows = study.table("validation")
    expected = root_mean_squared_log_error(rows["actual"], rows["predicted"])
    assert study.values["rmsle_tuned"] == pytest.approx(expected, rel=1e-4)


def test_a_negative_target_is_scored_by_rmse_with_no_word_of_ames(run_study, tmp_path):
    frame = homes(120).assign(price=lambda homes: homes["price"] - 4e5)
    study = run_study(
        "housing_ridge", "--train", saved(frame, tmp_path / "gains.csv"), "--target", "PRICE"
    )
    rows = study.table("validation")
    expected = np.sqrt(np.mean((rows["actual"] - rows["predicted"]) ** 2))
    assert study.values["rmse_tuned"] == pytest.approx(expected)
    assert study.values["rmsle_tuned"] is None
    assert not (study.folder / "tables" / "submission.csv").exists()
    assert "Ames" not in study.text
    assert "RMSLE" not in study.text
