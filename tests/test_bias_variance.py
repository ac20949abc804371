"""The bias-variance study, against closed forms, certified values and the course's files."""

import pickle
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.polynomial import Polynomial

from experiments.bias_variance import findings, run
from experiments.bias_variance.decomposition import Errors, decompose
from experiments.bias_variance.noise import difference_noise, label_noise, pool, unevenness
from experiments.bias_variance.points import Points
from experiments.bias_variance.polynomials import fit_every_degree, legendre_basis
from experiments.bias_variance.study import conduct, decomposition_table
from report import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
FILIP_RSS = 0.795851382172941e-03


def parabola(rng, rows, noise):
    x = rng.uniform(-1, 1, rows)
    return Points(x, 3 * x**2 + rng.normal(0, noise, rows))


def saved(folder, **columns):
    path = folder / "points.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def exact_rss(x, y, degree):
    """Least squares by Gram-Schmidt on raw powers, in rational arithmetic."""
    done = []
    for column in [*([Fraction(v) ** p for v in x] for p in range(degree + 1)), map(Fraction, y)]:
        column = np.array(list(column))
        for other in done:
            column = column - other * (column @ other) / (other @ other)
        done.append(column)
    return float(column @ column)


@pytest.fixture(scope="module")
def course(run_study, shared):
    folder = shared / "course"
    return run_study(
        "bias_variance", "--train", folder / "train.pkl", "--test", folder / "test.pkl"
    )


@pytest.mark.parametrize("seed", range(5))
def test_one_factorisation_matches_a_separate_fit_at_each_degree(seed):
    rng = np.random.default_rng(seed)
    x, y, new = rng.uniform(-9, 40, 200), rng.normal(size=200), rng.uniform(-9, 40, 30)
    fit = fit_every_degree(legendre_basis(x, x, 12), y)
    expected = np.column_stack([Polynomial.fit(x, y, degree)(new) for degree in range(13)])
    np.testing.assert_allclose(fit.predict(legendre_basis(new, x, 12)), expected, atol=1e-9)


@pytest.mark.parametrize("start", [1960, 1_700_000_000])
def test_fits_stay_exact_far_from_zero(start):
    x, y = start + np.arange(60.0), np.random.default_rng(0).normal(size=60).round(2)
    fit = fit_every_degree(legendre_basis(x, x, 15), y)
    assert fit.rss[15] == pytest.approx(exact_rss(x, y, 15), rel=1e-12)


def test_bunched_x_stops_at_a_degree_that_is_still_accurate():
    rng = np.random.default_rng(0)
    x, y = np.exp(rng.normal(5, 2, 60)).round(), rng.normal(size=60).round(2)
    fit = fit_every_degree(legendre_basis(x, x, 20), y)
    assert 3 < fit.degree < 20
    assert fit.rss[-1] == pytest.approx(exact_rss(x, y, fit.degree), rel=1e-6)


def test_leverages_sum_to_the_number_of_coefficients():
    points = parabola(np.random.default_rng(0), 50, 1)
    basis = legendre_basis(points.x, points.x, 6)
    leverage = fit_every_degree(basis, points.y).leverage(basis)
    np.testing.assert_allclose(leverage.sum(axis=0), np.arange(1, 8))


def test_the_measures_follow_their_definitions():
    # Two fits predict 1 and 3 where y is 0, and 2 and 6 where y is 8.
    errors = decompose(np.array([[[1.0], [2.0]], [[3.0], [6.0]]]), np.array([0.0, 8.0]))
    assert [errors.bias, errors.bias_squared, errors.variance, errors.mse] == [3, 10, 2.5, 12.5]


@pytest.mark.parametrize("seed", range(5))
def test_both_noise_estimates_find_the_true_variance(seed):
    rng = np.random.default_rng(seed)
    points = parabola(rng, 5000, 0.5)
    assert pool(points).degree == 2
    assert pool(points).noise == pytest.approx(0.25, rel=0.07)
    assert difference_noise(points, rng) == pytest.approx(0.25, rel=0.1)


def test_sorted_ties_do_not_hide_noise_from_the_difference_estimate():
    rng = np.random.default_rng(0)
    points = Points(np.repeat(np.arange(5.0), 1000), np.sort(rng.normal(size=(5, 1000))).ravel())
    assert difference_noise(points, rng) == pytest.approx(1, rel=0.1)


@pytest.mark.parametrize("noise", [0, 0.2, 1, 3])
def test_noise_in_test_labels_is_measured_from_the_data(noise):
    rng = np.random.default_rng(0)
    train, test = parabola(rng, 4000, 1), parabola(rng, 4000, noise)
    assert label_noise(pool(train), train, test) == pytest.approx(noise**2, rel=0.1)


def test_noisy_labels_are_not_called_clean_for_lying_where_the_noise_is_small():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 600)
    points = Points(x, x + rng.normal(0, np.where(x < 5, 0.1, 30)))
    train, quiet = points[np.arange(500)], points[500 + np.flatnonzero(x[500:] < 5)]
    assert label_noise(pool(train), train, quiet) > 0
    assert label_noise(pool(train), train, quiet[np.arange(3)], held_out=True) > 0


@pytest.mark.parametrize("rows", [40, 200, 3000])
def test_noise_is_called_uneven_only_where_it_is(rows):
    rng = np.random.default_rng(rows)
    even = [parabola(rng, rows, 1) for _ in range(10)]
    assert not any(unevenness(pool(points), points) for points in even)
    x = rng.uniform(0, 1, rows)
    fanned = Points(x, rng.normal(0, np.where(x < np.median(x), 1, 10)))
    found = unevenness(pool(fanned), fanned)
    assert found.least_at < np.median(x) < found.most_at
    assert found.most == pytest.approx(100, rel=1)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_cycle_that_no_polynomial_follows_is_not_called_irreducible(tmp_path):
    month = np.arange(240)
    value = month**2 / 200 + 30 * np.sin(month * np.pi / 6)
    results = run(
        train=saved(tmp_path, row=month + 1, year=1990 + month / 12, value=value), max_degree=3
    )
    assert results["_verdicts"].noise == "overstated"
    assert results["checks"].set_index("check").status["Noise"] == "problem"
    assert [(held.column, held.rows) for held in results["_verdicts"].holdouts] == [("year", 48)]


@pytest.mark.parametrize("noise", [0, 1])
def test_corrected_figures_match_the_closed_form(noise):
    rng = np.random.default_rng(0)
    study = conduct(parabola(rng, 6000, 1), parabola(rng, 3000, noise), 30, 3, rng)
    table = decomposition_table(study)
    # The best line through 3x² on [-1, 1] misses it by Var(3x²) = 4/5.
    assert table.bias_squared[0] == pytest.approx(0.8 + noise**2, rel=0.1)
    assert table.bias_squared_corrected[0] == pytest.approx(0.8, rel=0.1)
    assert table.variance_theory[2] == pytest.approx(4 / 200, rel=0.05)
    assert table.variance_corrected[2] == pytest.approx(4 / 200, rel=0.3)


def test_corrected_bias_of_the_right_degree_averages_to_zero():
    rng = np.random.default_rng(0)
    studies = [conduct(parabola(rng, 200, 1), parabola(rng, 40, 0), 2, 2, rng) for _ in range(60)]
    mean = pd.DataFrame([decomposition_table(study).iloc[1] for study in studies]).mean()
    assert mean.bias_squared == pytest.approx(3 / 200, rel=0.3)
    assert mean.bias_squared_corrected == pytest.approx(0, abs=0.006)


def test_the_course_files_give_the_reference_figures(course):
    table = course.table("decomposition").set_index("degree")
    assert course.values["best_degree"] == 3
    assert course.values["noise_variance"] == pytest.approx(1.31e7, rel=0.005)
    for degree, bias, variance in [
        (1, (819.1, 820.9), (14, 61)),
        (2, (809.3, 812.6), (23, 88)),
        (3, (61, 73), (31, 98)),
        (10, (73, 102), (133, 340)),
        (20, (110, 156), (381, 866)),
    ]:
        assert bias[0] <= table.bias[degree] <= bias[1]
        assert variance[0] <= table.variance[degree] / 1000 <= variance[1]
    assert (table.remainder.abs() < 1e-12 * table.mse).all()
    assert table.bias_raw[20] == pytest.approx(309, rel=0.05)
    assert "The test labels show no appreciable noise" in course.text
    assert "300 at degree 20" in course.text
    assert not re.search(r"\de[-+]\d", course.text)


def test_filip_is_reproduced_through_the_command(run_study, shared):
    filip = shared / "nist" / "filip.csv"
    report = run_study("bias_variance", "--train", filip, "--test", filip, "--folds", 2)
    assert report.table("pooled").rss[10] == pytest.approx(FILIP_RSS, rel=1e-10, abs=0)
    assert "write-up" not in report.text


def test_few_distinct_values_cap_the_degree_and_say_so(run_study, tmp_path):
    year = np.tile(np.arange(2018, 2024), 200)
    cost = (year - 2020) ** 2 + np.random.default_rng(0).normal(size=len(year))
    path = saved(tmp_path, Year=year, other=year, **{"cost $a_$": cost})
    report = run_study("bias_variance", "--train", path, "--x", " year", "--y", "COST $a_$")
    assert report.table("decomposition").degree.tolist() == [1, 2, 3, 4, 5]
    assert "only 6 distinct values" in report.text
    assert "only 6 distinct values" in " ".join(report.stderr.split())
    assert "The test labels are noisy" in report.text
    assert "cost $a_$" in report.text


def test_the_handout_asks_every_task_and_answers_none(labpress, tmp_path):
    (tmp_path / "report.toml").write_text("[reports.bias_variance]\n")
    done = labpress("build", "--handout", "--no-pdf", "--out", "sheet")
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "sheet" / "bias_variance" / "index.html").read_text("utf-8")
    assert all(f"Task {number}:" in page for number in range(1, 5))
    for answer in ["degree 3", "cubic", "Pitfall", "Legendre", "<table", "<figure", "Agarwal"]:
        assert answer not in page.partition("<main")[2]


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_another_pickle_exits_2_and_runs_nothing(labpress, tmp_path):
    (tmp_path / "other.pkl").write_bytes(pickle.dumps(Touch(tmp_path / "ran")))
    done = labpress("run", "bias_variance", "--train", "other.pkl", "--no-pdf")
    assert done.returncode == 2
    assert "not a plain NumPy array" in " ".join(done.stderr.split())
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "ran").exists()


def test_drawn_points_follow_the_course_law():
    results = run(seed=1)
    x = results["test"].x
    np.testing.assert_allclose(results["test"].y, 0.05 * x**3 - 0.02 * x**2 - 0.01 * x + 1)
    assert (len(results["train"]), len(x), results["best_degree"]) == (8000, 80, 3)
    assert results["noise_variance"] == pytest.approx(3624**2, rel=0.05)
    found = results["_verdicts"]
    assert (found.noise, found.uneven, found.holdouts) == ("confirmed", None, [])
    assert {*results["checks"].status[results["checks"].check == "Time and groups"]} == {"ok"}
    assert (found.underfitting, found.overfitting[1], found.variance_rises) == ((1, 2), 20, True)


@pytest.mark.parametrize("shape", [(200,), (1, 200), (10, 20)])
def test_x_and_y_in_files_of_their_own_give_what_one_file_gives(tmp_path, shape):
    rng = np.random.default_rng(0)
    train, test = parabola(rng, 200, 0.3), parabola(rng, 30, 0)
    arrays = {"train": train.x.reshape(shape), "train_y": train.y.reshape(shape)}
    arrays |= {"test": test.x, "test_y": test.y}
    arrays |= {
        "both": np.column_stack([train.x, train.y]),
        "both_test": np.column_stack([test.x, test.y]),
    }
    files = {name: tmp_path / f"{name}.pkl" for name in arrays}
    for name, values in arrays.items():
        files[name].write_bytes(pickle.dumps(values))
    together = run(train=files.pop("both"), test=files.pop("both_test"), max_degree=3)
    assert run(**files, max_degree=3)["decomposition"].equals(together["decomposition"])
    with pytest.raises(InputError, match="Each x needs its y" if 200 in shape else "Name a column"):
        run(train=files["train"], train_y=files["test_y"])


@pytest.mark.parametrize(
    ("bias", "variance", "place", "follows"),
    [
        ([1, 2, 3], [1, 2, 3], "first", True),
        ([3, 1, 1.1], [1, 2, 3], "between", False),
        ([3, 1, 2], [3, 2, 1], "between", False),
        ([3, 2, 1], [1, 2, 3], "last", False),
    ],
)
def test_verdicts_on_the_course_of_the_bias(bias, variance, place, follows):
    errors = Errors(np.array(bias), None, np.array(variance), None)
    assert findings.place_of_least(errors.bias) == place
    assert findings.bias_follows_variance(errors) == follows


def test_noise_is_confirmed_only_where_both_estimates_agree():
    verdicts = [findings.noise_verdict(pooled, 1) for pooled in (0, 0.5, 1.2, 2)]
    assert verdicts == ["none", "unsure", "confirmed", "overstated"]


def test_an_exact_polynomial_gets_its_own_degree_and_no_noise(tmp_path):
    x = np.arange(1500.0, 2000)
    results = run(train=saved(tmp_path, x=x, y=(x - 1800) ** 2), max_degree=8)
    assert (results["best_degree"], results["noise_variance"]) == (2, 0)
    assert (results["_verdicts"].outcome, results["_verdicts"].overfitting) == ("exact", None)


def test_the_poorest_set_caps_the_degree(tmp_path):
    path = saved(tmp_path, x=range(11), y=np.sin(range(11)))
    with pytest.warns(UserWarning) as caught:
        results = run(train=path, folds=2)  # nine training rows make sets of five and four
    assert results["decomposition"].degree.tolist() == [1, 2, 3]
    assert any("Degrees stop at 3, not 20" in str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("columns", "parameters", "message"),
    [
        ({}, {"folds": 1}, "folds must be from 2"),
        ({}, {"max_degree": 0}, "max_degree must be from 1"),
        ({}, {"folds": 40}, "Set folds to 20 or less"),
        ({}, {"x": "aa", "y": "b"}, 'Did you mean "a"'),
        ({}, {"x": "a", "y": "A"}, "two different columns"),
        ({"c": np.cos(range(50))}, {}, "Name two columns"),
        ({"a": [7] * 50}, {}, "fewer than two values"),
        ({"a": [0] * 45 + [1] * 5}, {}, "only one value of x"),
        ({"a": ["red", "blue"] * 25}, {"x": "a"}, "is not a number"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, columns, parameters, message):
    path = saved(tmp_path, **{"a": range(2, 52), "b": np.sin(range(50))} | columns)
    with pytest.raises(InputError, match=message):
        run(train=path, **parameters)
