"""Times the bias-variance study's 200 polynomial fits against scikit-learn pipelines."""

import time
from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures

from experiments._shared.features import Floats, Integers
from experiments.bias_variance.decomposition import fit_sets, predict_sets, shuffled_sets
from experiments.bias_variance.points import Points, draw
from experiments.bias_variance.polynomials import legendre_basis

FOLDS, DEGREE, REPEATS, TARGET = 10, 20, 5, 5


def by_labpress(train: Points, test: Points, sets: list[Integers]) -> Floats:
    fits = fit_sets(legendre_basis(train.x, train.x, DEGREE), train.y, sets)
    return predict_sets(fits, legendre_basis(test.x, train.x, DEGREE))


def by_pipelines(train: Points, test: Points, sets: list[Integers]) -> Floats:
    predictions = np.empty((FOLDS, len(test), DEGREE))
    for number, rows in enumerate(sets):
        for degree in range(1, DEGREE + 1):
            # Scaled, and with a small cut-off, so that both sides give the same answers.
            pipeline = make_pipeline(
                MinMaxScaler((-1, 1)),
                PolynomialFeatures(degree, include_bias=False),
                LinearRegression(tol=1e-15),
            )
            pipeline.fit(train.x[rows, np.newaxis], train.y[rows])
            predictions[number, :, degree - 1] = pipeline.predict(test.x[:, np.newaxis])
    return predictions


def timed(fit: Callable[[], Floats]) -> tuple[float, Floats]:
    """The shortest of a few runs, in seconds, and the predictions."""
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        predictions = fit()
        seconds.append(time.perf_counter() - start)
    return min(seconds), predictions


def main() -> None:
    rng = np.random.default_rng(0)
    data = draw(rng)
    train, test = data.train, data.test
    sets = shuffled_sets(len(train), FOLDS, rng)
    our_time, ours = timed(lambda: by_labpress(train, test, sets))
    their_time, theirs = timed(lambda: by_pipelines(train, test, sets))
    difference = np.abs(ours - theirs).max() / np.abs(theirs).max()
    print(f"{FOLDS * DEGREE} fits of {len(sets[0])} rows, each predicting {len(test)} points")
    print(f"labpress      {our_time * 1000:7.1f} ms")
    print(f"scikit-learn  {their_time * 1000:7.1f} ms")
    print(f"ratio         {their_time / our_time:7.1f} times as fast (target {TARGET})")
    print(f"largest difference in predictions: {difference:.0e} of the largest prediction")


if __name__ == "__main__":
    main()
