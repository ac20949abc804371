"""What the report says: its verdicts, its checks, and the facts that its prose needs."""

from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np

from .._shared import checks, holdouts
from .._shared.checks import Check
from .._shared.wording import count, number
from . import comparison, method, trials
from .comparison import Comparison
from .study import Study

HEAVY_PENALTY = 100
FLAT_CONDITION = 10_000
BRISK_SHARES = (0.1, 0.99)  # of the stability limit
NOTICEABLE = 0.01
DIVERGED = 1_000  # times the error of the mean
ROWS_FOR_A_TENTH = 30
ROUNDING = 1e-12  # of the target's variance
MOSTLY = 0.5

Obstacle = Literal["penalty", "flat", "rate too low", "rate too high"]
SgdCause = Literal["stopping rule", "pass limit", "single rows"]


@dataclass(frozen=True)
class Verdicts:
    obstacle: Obstacle | None  # to a descent that did not converge
    beats_mean: bool
    worst_tenth: float | None  # its share of the squared error, where that means something
    collinear: list[str]
    diverges_visibly: bool
    better_penalty: dict[str, float] | None
    unscaled_gd_loses: bool
    unscaled_sgd: Literal["overflows", "diverges", "finishes"]
    winner: Literal["gd", "sgd"] | None
    naive_winner: bool
    unfinished_splits: int
    sgd_beats_exact: bool
    sgd_cause: SgdCause | None  # of its ending further from the minimum than the descent
    holdouts: list[holdouts.Verdict]


def verdicts(study: Study) -> Verdicts:
    fit, interval = study.fit, study.interval
    mse_gd, mse_sgd, mse_exact, mse_mean = study.scores["test_mse"]
    best = study.penalties.iloc[int(study.penalties["test_mse"].argmin())]
    rounding = ROUNDING * fit.design.y.var()
    is_better = best["test_mse"] < (1 - NOTICEABLE) * mse_exact - rounding
    gd, exact = study.splits["gd"], study.splits["exact"]
    is_decided = abs(interval.mean) > interval.margin
    return Verdicts(
        obstacle=None if fit.converged else obstacle(fit),
        beats_mean=bool(mse_gd < mse_mean),
        worst_tenth=worst_tenth(fit),
        collinear=checks.collinear(study.inflation),
        diverges_visibly=bool(study.sweep[-1, -1] > 1),
        better_penalty={key: best[key] for key in ("penalty", "test_mse")} if is_better else None,
        unscaled_gd_loses=bool(study.unscaled["mse_gd"] > (1 + NOTICEABLE) * mse_gd + rounding),
        unscaled_sgd=unscaled_sgd(study.unscaled["mse_sgd"], max(mse_mean, mse_sgd)),
        winner=("gd" if interval.mean < 0 else "sgd") if is_decided else None,
        naive_winner=abs(interval.mean) > interval.naive_margin,
        unfinished_splits=int(np.sum(~np.isclose(gd, exact, rtol=NOTICEABLE, atol=rounding))),
        sgd_beats_exact=bool(mse_sgd < mse_exact),
        sgd_cause=sgd_cause(fit),
        holdouts=[
            holdouts.judge(
                holdout,
                errors["gd"],
                random_error=gd.mean(),
                error_of_mean=errors["mean"],
                rounding=rounding,
            )
            for holdout, errors in study.holdouts
        ],
    )


def obstacle(fit: Comparison) -> Obstacle | None:
    """What is most likely to have slowed the descent."""
    lowest, highest = BRISK_SHARES
    if fit.settings.penalty > HEAVY_PENALTY:
        return "penalty"
    if not _condition(fit) <= FLAT_CONDITION:
        return "flat"
    if fit.rate <= lowest * fit.limit:
        return "rate too low"
    return "rate too high" if fit.rate >= highest * fit.limit else None


def sgd_cause(fit: Comparison) -> SgdCause | None:
    """Noise is to blame only if steps as long, but on every row, would have got most of the way."""
    excess = fit.excess(fit.thetas["sgd"])
    if excess <= fit.excess(fit.thetas["gd"]) + ROUNDING * fit.design.y.var():
        return None
    if noiseless_excess(fit) < MOSTLY * excess:
        return "single rows"
    return "pass limit" if fit.passes == method.most_passes(fit.design.x) else "stopping rule"


def noiseless_excess(fit: Comparison) -> float:
    design = fit.design
    travel = method.sgd_travel(design.x, fit.settings.penalty, fit.passes)
    theta = method.flow(fit.gram, comparison.mean_only(design), fit.thetas["exact"], travel)
    return float(fit.excess(theta))


def worst_tenth(fit: Comparison) -> float | None:
    design = fit.design
    squares = np.sort((design.y_test - design.x_test @ fit.thetas["gd"]) ** 2)
    if len(squares) < ROWS_FOR_A_TENTH or squares.mean() <= ROUNDING * design.y.var():
        return None
    return float(squares[-(len(squares) // 10) :].sum() / squares.sum())


def unscaled_sgd(mse: float, usual: float) -> Literal["overflows", "diverges", "finishes"]:
    if np.isnan(mse):
        return "overflows"
    return "diverges" if mse > DIVERGED * usual else "finishes"


def study_checks(study: Study, found: Verdicts) -> list[Check]:
    mse_gd, *_, mse_mean = study.scores["test_mse"]
    return [
        _convergence(study.fit),
        *checks.data_checks(study.train, study.test, study.inflation),
        *holdouts.holdout_checks(study.table.dependence, found.holdouts),
        checks.enough_rows(len(study.train), len(study.fit.design.used) + 1),
        checks.gain(mse_gd, mse_mean),
    ]


def facts(study: Study) -> dict[str, object]:
    table, fit = study.table, study.fit
    mse_gd, *_, mse_mean = study.scores["test_mse"]
    return {
        "source": table.source,
        "target": table.target,
        "rows": len(table),
        "train_rows": len(study.train),
        "test_rows": len(study.test),
        "features": len(table.features.names),
        "group_is_feature": table.group_is_feature,
        "dates": table.dates,
        "gaps": np.isnan(table.features.numbers).sum(),
        "baselines": [study.encoded.names[column] for column in fit.design.baselines],
        "limit": fit.limit,
        "rate": fit.rate,
        "condition": _condition(fit),
        "tolerance": fit.tolerance,
        "close_enough": comparison.CLOSE_ENOUGH,
        "steps": fit.descent.steps,
        "settled": fit.descent.settled,
        "passes": fit.passes,
        "excess": {name: float(fit.excess(theta)) for name, theta in fit.thetas.items()},
        "noiseless_excess": noiseless_excess(fit),
        "mse_mean": mse_mean,
        "saved": checks.share_saved(mse_gd, mse_mean) if mse_mean else None,
        "sweep_steps": trials.SWEEP_STEPS,
        "unscaled": study.unscaled,
        "interval": asdict(study.interval),
        "over_splits": study.splits.agg(["mean", "std"]).to_dict(),
    }


def _condition(fit: Comparison) -> float:
    active = [*fit.design.used, -1]
    return trials.condition_number(fit.gram[np.ix_(active, active)])


def _convergence(fit: Comparison) -> Check:
    if fit.converged:
        return Check("Convergence", "The descent reached the exact solution.")
    finding = (
        f"The descent did not converge: at step {count(fit.descent.steps)} its predictions are "
        f"up to {number(fit.gap(fit.thetas['gd']))} from the exact solution's."
    )
    return Check("Convergence", finding, "problem")
