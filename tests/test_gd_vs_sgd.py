"""The gradient descent study, held to scikit-learn, closed forms and published figures."""

from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from experiments._shared import tables
from experiments.gd_vs_sgd import findings, method, run, trials
from experiments.gd_vs_sgd.comparison import Settings, compare
from experiments.gd_vs_sgd.design import encode, standardise
from report import InputError

BOSTON = Path(__file__).parent.parent / "data" / "boston.csv"


def problem(seed, rows=200):
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(rows, 4)) + generator.normal(size=(rows, 1))
    y = x @ generator.normal(size=4) + generator.normal(loc=-7, size=rows)
    return np.column_stack([StandardScaler().fit_transform(x), np.ones(rows)]), y


def descended(x, y, penalty=0):
    gram, moment = method.gram_form(x, y, penalty)
    return method.settle(method.descend(gram, moment, method.best_rate(gram)), 1e-12, 10**5).theta


@pytest.fixture
def study(tmp_path):
    def on(data, **parameters):
        data.to_csv(tmp_path / "t.csv", index=False)
        return run(data=tmp_path / "t.csv", **parameters)

    return on


@pytest.fixture(scope="module")
def boston():
    return run()


def test_all_of_boston_gives_the_published_coefficients_and_stability_limit():
    data, rows = encode(tables.load(BOSTON, "medv")), np.arange(506)
    design = standardise(data, rows, rows)
    theta = descended(design.x, design.y)
    found = dict(zip([*data.names, "intercept"], design.in_own_units(theta), strict=True))
    published = {"intercept": 36.459488, "nox": -17.766611, "rm": 3.809865, "lstat": -0.524758}
    assert {name: found[name] for name in published} == pytest.approx(published, abs=1e-6)
    assert method.mse(design.x, design.y, theta) == pytest.approx(21.894831, abs=1e-6)
    gram, _ = method.gram_form(design.x, design.y, 0)
    assert 2 / method.stability_limit(gram) == pytest.approx(12.254, abs=1e-3)


@pytest.mark.parametrize("penalty", [0, 0.05, 2])
@pytest.mark.parametrize("seed", range(3))
def test_all_three_solvers_minimise_the_ridge_objective(seed, penalty):
    x, y = problem(seed)
    ridge = Ridge(alpha=len(y) * penalty).fit(x[:, :-1], y)
    expected = [*ridge.coef_, ridge.intercept_]
    assert descended(x, y, penalty) == pytest.approx(expected, abs=1e-9)
    assert method.solve_exactly(x, y, penalty) == pytest.approx(expected, abs=1e-9)
    assert method.fit_sgd(x, y, penalty, 0, passes=500)[0] == pytest.approx(expected, abs=0.02)


def test_the_descent_is_stable_just_below_the_limit_and_not_just_above():
    gram, moment = method.gram_form(*problem(0), 0)
    rates = method.stability_limit(gram) * np.array([0.99, 1.01])
    below, above = trials.first_steps(gram, moment, rates, 2_000)[-1]
    assert below == pytest.approx(np.linalg.solve(gram, moment))
    assert abs(above).max() > 1e6


def test_the_kept_path_follows_the_descent_to_its_end():
    gram, moment = method.gram_form(*problem(0), 0)
    path = method.settle(method.descend(gram, moment, 1e-5), 0, 5_000).path
    every = list(islice(method.descend(gram, moment, 1e-5), 5_001))
    assert all((theta == every[step]).all() for step, theta in path.items())
    assert len(path) < 100
    assert sorted(path)[-2] > 4_000


def test_sgd_stopped_by_count_retraces_the_fit_that_stopped_itself():
    x, y = problem(1)
    theta, passes = method.fit_sgd(x, y, 0, seed=3)
    assert (method.fit_sgd(x, y, 0, seed=3, passes=passes)[0] == theta).all()


def test_the_corrected_interval_widens_students_by_the_overlap():
    differences = np.random.default_rng(0).normal(size=30)
    low, high = stats.ttest_1samp(differences, 0).confidence_interval()
    interval = trials.corrected_interval(differences, test_to_train=0.5)
    assert interval.naive_margin == pytest.approx((high - low) / 2)
    assert interval.margin == pytest.approx(2 * (high - low))  # √(1 + 30 × 0.5) = 4


def test_default_predictions_are_those_of_least_squares(boston):
    data, predictions = pd.read_csv(BOSTON), boston["predictions"]
    x, train = data.drop(columns="medv"), data.index.difference(predictions.row)
    expected = LinearRegression().fit(x.loc[train], data.medv[train]).predict(x)[predictions.row]
    assert boston["converged"]
    assert predictions.gd.to_numpy() == pytest.approx(expected, abs=1e-6)
    assert boston["mse_gd"] == pytest.approx(np.mean((data.medv[predictions.row] - expected) ** 2))


def test_repeated_splits_and_unscaled_columns_match_the_reference(boston):
    splits = boston["splits"]
    assert splits.gd.to_numpy() == pytest.approx(splits.exact.to_numpy())
    assert splits.exact.mean() == pytest.approx(24.75, abs=2)
    assert splits.sgd.mean() == pytest.approx(24.94, abs=2)
    assert boston["_facts"]["unscaled"]["mse_sgd"] > 1e20


def test_the_result_without_black_is_that_of_dropping_it(boston):
    stated = boston["_facts"]["boston"]["mse_without_black"]
    assert stated == pytest.approx(run(drop=["BLACK"])["mse_exact"])


@pytest.mark.filterwarnings("ignore:Left out")
def test_gaps_levels_and_scaling_are_learned_from_training_rows(study):
    x, y = problem(2)
    data = pd.DataFrame({"a": 50 * x[:, 0], "kind": list("pppqr") * 40, "y": y})
    data.loc[::7, "a"] = data.loc[3, "y"] = np.nan
    results = study(data, target="y", penalty=0.3)
    test = results["predictions"].row
    train = data.dropna(subset="y").index.difference(test)
    columns = pd.get_dummies(data[["a", "kind"]], drop_first=True).fillna(data.a[train].mean())
    model = make_pipeline(StandardScaler(), Ridge(alpha=0.3 * len(train)))
    expected = model.fit(columns.loc[train], data.y[train]).predict(columns.loc[test])
    assert results["predictions"].gd.to_numpy() == pytest.approx(expected)
    own = results["coefficients"].set_index("feature").gd
    assert list(own.index) == ["intercept", "a", "kind: q", "kind: r"]
    assert columns.loc[test].to_numpy(float) @ own[1:] + own.intercept == pytest.approx(expected)


def test_a_nearly_collinear_table_is_not_called_converged(study):
    a, wobble, noise = np.random.default_rng(0).normal(size=(3, 60))
    data = pd.DataFrame({"a": a, "b": a + 1e-7 * wobble, "y": a + wobble + noise})
    with pytest.warns(UserWarning) as caught:
        assert not study(data, target="y", max_iterations=2_000)["converged"]
    assert any("did not converge" in str(warning.message) for warning in caught)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_more_columns_than_rows_give_the_smallest_exact_fit(study):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 12))).add_prefix("c")
    results = study(data, target="c0")
    assert results["converged"]
    assert results["scores"].train_mse[0] == pytest.approx(0, abs=1e-15)


def compared(x, y, **changes):
    frame = pd.DataFrame(x).add_prefix("c").assign(y=y)
    rows = np.arange(len(y))
    design = standardise(encode(tables.from_frame(frame, "t.csv", "y")), rows, rows)
    settings = {"learning_rate": None, "penalty": 0, "tolerance": None, "max_iterations": 20_000}
    return compare(design, Settings(**settings | changes, seed=0))


@pytest.mark.parametrize(("gap", "cause"), [(0.05, "stopping rule"), (100, "single rows")])
def test_sgd_is_said_to_stop_early_only_where_running_on_would_cure_it(gap, cause):
    a, wobble, noise = np.random.default_rng(0).normal(size=(3, 300))
    fit = compared(np.column_stack([a, a + gap * wobble]), 3 * a + 0.3 * wobble + noise)
    later, _ = method.fit_sgd(fit.design.x, fit.design.y, 0, 0, passes=20_000)
    cured = fit.excess(fit.thetas["sgd"]) - fit.excess(later) > 0.05
    assert findings.sgd_cause(fit) == cause
    assert cured == (cause == "stopping rule")

    theta = np.array([0, 0, fit.design.y.mean()])
    for step in range(1, 300 * fit.passes + 1):
        theta = theta - 0.01 / step**0.25 * (fit.gram @ theta - fit.moment)
    assert findings.noiseless_excess(fit) == pytest.approx(fit.excess(theta), rel=0.01)


@pytest.mark.parametrize(
    ("changes", "obstacle"),
    [({"penalty": 1e6}, "penalty"), ({"learning_rate": 1e-6}, "rate too low"), ({}, None)],
)
def test_what_slowed_a_descent_is_named(changes, obstacle):
    x, y = problem(0)
    assert findings.obstacle(compared(x[:, :-1], y, max_iterations=3, **changes)) == obstacle


def test_bostons_verdicts(boston):
    found = boston["_verdicts"]
    assert (found.winner, found.unscaled_sgd, found.unscaled_gd_loses) == (None, "diverges", True)
    assert (found.collinear, found.holdouts, found.diverges_visibly) == ([], [], True)


def test_the_figures_show_the_rates_and_the_divergence_that_the_text_describes(boston):
    labels = [text.get_text() for text in boston["rate_sweep"].axes[0].texts]
    assert all(f"η = {rate:.3g}" in labels for rate in boston["rates"].rate.iloc[[0, -1]])
    growth = []
    for axes in boston["contour"].axes:
        path, _, minimum = (line.get_xydata() for line in axes.lines)
        growth.append(np.linalg.norm(path[-1] - minimum) / np.linalg.norm(path[0] - minimum))
    assert max(growth[:2]) < 1 < growth[2]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_series_is_also_scored_on_its_last_rows(study):
    a, noise = np.random.default_rng(0).normal(size=(2, 100))
    data = pd.DataFrame({"year": np.arange(1900, 2000), "a": a, "b": a + noise / 15})
    data["y"] = a + (np.arange(100) / 20) ** 2
    results = study(data.sample(frac=1, random_state=0), target="y")
    x, y = data.drop(columns="y"), data.y
    forecast = LinearRegression().fit(x[:70], y[:70]).predict(x[70:])
    assert results["mse_forward"] == pytest.approx(np.mean((y[70:] - forecast) ** 2))
    status = results["checks"].set_index("check").status
    assert status["Forward in time"] == "problem"
    assert sorted(results["_verdicts"].collinear) == ["a", "b"]
    assert status["Constant or collinear columns"] != "ok"


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"learning_rate": 0.2}, r"stability limit is 0\.16"),
        ({"learning_rate": 0}, "learning_rate must be"),
        ({"penalty": float("nan")}, "penalty must be"),
        ({"max_iterations": 0}, "max_iterations must be"),
        ({"test_size": 1}, "test_size must lie"),
        ({"data": BOSTON.parent / "ames" / "train.csv"}, 'Give target.*"SalePrice"'),
    ],
)
def test_bad_parameters_are_input_errors(parameters, message):
    with pytest.raises(InputError, match=message):
        run(**parameters)


def test_the_boston_report_says_when_tiny_steps_stopped_it_short(run_study):
    published = run_study("gd_vs_sgd", "--learning-rate", 1e-6, "--tolerance", 0.001)
    assert set(published.values) >= {"mse_gd", "mse_sgd", "mse_exact", "converged"}
    assert published.values["converged"] is False
    assert "did not converge" in published.stderr
    for phrase in ["did not converge", "smaller than the tolerance", "racist", "16 tracts"]:
        assert phrase in published.text


def test_a_report_on_other_data_keeps_names_literal_and_boston_out(run_study, tmp_path):
    x, y = problem(0)
    data = pd.DataFrame({"a*b*": x[:, 0], "<b>": x[:, 1], "cost $a_$": y})
    data.to_csv(path := tmp_path / "boston.csv", index=False)
    published = run_study("gd_vs_sgd", "--data", path, "--target", "cost $a_$")
    assert published.values["converged"] is True
    assert list(published.table("coefficients").feature) == ["intercept", "a*b*", "<b>"]
    assert "Predicting cost $a_$ in boston.csv" in published.text
    assert "Harrison" not in published.text
