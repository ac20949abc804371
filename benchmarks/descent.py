"""How much faster the hand-written descent is than SGDRegressor, at equal accuracy."""

import timeit
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.linear_model import SGDRegressor

import report
from experiments._shared import tables
from experiments._shared.features import Floats
from experiments.gd_vs_sgd import method
from experiments.gd_vs_sgd.design import encode, standardise

TARGET = 2


def large_table(rows: int = 100_000, columns: int = 30) -> pd.DataFrame:
    """Columns that share a common factor, since independent ones would flatter the descent."""
    generator = np.random.default_rng(0)
    x = generator.normal(size=(rows, columns)) + generator.normal(size=(rows, 1))
    y = x @ generator.normal(size=columns) + generator.normal(scale=3, size=rows)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def fastest(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=9))


def race(name: str, table: tables.Table) -> None:
    """SGDRegressor runs with its defaults, then the descent until its loss is as low."""
    design = standardise(encode(table), *tables.split(len(table), 0.3, 0))
    x, y = design.x, (design.y - design.y.mean()) / design.y.std()
    features = np.ascontiguousarray(x[:, :-1])
    model = SGDRegressor(alpha=0, random_state=0)
    sgd_time = fastest(lambda: model.fit(features, y))
    goal = method.mse(x, y, np.append(model.coef_, model.intercept_))

    def descend_to_goal() -> tuple[int, Floats]:
        gram, moment = method.gram_form(x, y, 0)
        start = y @ y / len(y)
        thetas = enumerate(method.descend(gram, moment, method.best_rate(gram)))
        return next((k, t) for k, t in thetas if start + t @ (gram @ t - 2 * moment) <= goal)

    steps, theta = descend_to_goal()
    gd_time = fastest(descend_to_goal)
    print(
        f"{name}: {sgd_time / gd_time:.1f} times as fast (target {TARGET})\n"
        f"  descent       {gd_time * 1e3:8.2f} ms, {steps} steps with set-up, "
        f"loss {method.mse(x, y, theta):.6f}\n"
        f"  SGDRegressor  {sgd_time * 1e3:8.2f} ms, {model.n_iter_} passes, loss {goal:.6f}"
    )


if __name__ == "__main__":
    race("Boston", tables.load(report.project_file("data/boston.csv"), "medv"))
    race("100,000 by 30", tables.from_frame(large_table(), "generated", "y"))
