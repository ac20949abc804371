"""report.toml, the command line and the signatures that both are checked against."""

import hashlib
import random
import string
from pathlib import Path
from typing import Any, Literal

import pytest

from report.execute.conversion import Mismatch, convert
from report.project.model import Typed

EXPERIMENT = '''
    from __future__ import annotations
    from pathlib import Path
    from typing import Literal

    def run(
        *, data: Path, max_degree: int = 3, rate: float | None = None, shuffle: bool = True,
        drop: tuple[str, ...] = (), loss: Literal["l1", "l2"] = "l2", label="plain",
    ) -> OnlyForTypeCheckers:
        """Fits 100% of things.

        Args:
            max_degree: The highest
                degree tried.
        """
        open("ran", "w").close()
        return {"got": repr([data.read_text(), max_degree, rate, shuffle, drop, loss, label])}
    '''
PARAMS = "[reports.fit.params]\ndata = 'cars.csv'\n"


@pytest.fixture
def fit(project):
    return project.write({"experiments/fit.py": EXPERIMENT, "cars.csv": "mpg"})


def test_flags_take_their_types_from_the_signature(fit):
    flags = "--data cars.csv --max-degree=5 --rate -1e-3 --no-shuffle --drop a b --label 007"
    fit.call("run", "fit", "--no-pdf", *flags.split())
    results = fit.report("fit", "runs/fit").results
    assert results["values"]["got"] == "['mpg', 5, -0.001, False, ('a', 'b'), 'l2', '007']"
    assert results["params"]["data"] == "cars.csv"
    assert results["inputs"] == {"cars.csv": hashlib.sha256(b"mpg").hexdigest()}


def test_help_comes_from_the_signature_and_docstring(fit):
    text = " ".join(fit.call("run", "fit", "--help").stdout.split())
    assert "Fits 100% of things." in text
    assert "--max-degree VALUE The highest degree tried. (a whole number; default: 3)" in text


def test_paths_in_report_toml_are_relative_to_the_project(fit, labpress):
    fit.write({"report.toml": PARAMS + "rate = 1\ndrop = 'a'"})
    assert labpress("build", "--project", "project", "--no-pdf").returncode == 0
    assert fit.report("fit").values["got"] == "['mpg', 3, 1.0, True, ('a',), 'l2', 'plain']"


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (PARAMS + "max_degre = 2", 'no parameter "max_degre". Did you mean "max_degree"?'),
        (PARAMS + "max_degree = '2'", '"max_degree" must be a whole number'),
        (PARAMS + "loss = 'l3'", "one of 'l1', 'l2'"),
        (PARAMS + "[reports.b]\nexperiment = 'fit'", 'needs the parameter "data"'),
        (PARAMS.replace("cars", "car"), 'no file car.csv. Did you mean "cars.csv"?'),
        (PARAMS.replace("cars.csv", "htp://me:pw@host/a?token=1"), "URL, not 'htp://host/a'."),
        (PARAMS + "rate = ['http://me:pw@host/a?token=1']", "not ['http://host/a']."),
        ("[reports.fit]\ntitle = 'open", "not valid TOML"),
        ("[site]\ntitel = 'x'", 'unknown key "titel". Did you mean "title"?'),
        ("[site]\nauthors = 3", "authors must be a list"),
        ("[reports.fitt]", 'no experiment "fitt". Did you mean "fit"?'),
        ("[reports.fit]\ntemplate = 'gd_vs_sg.md'", 'Did you mean "gd_vs_sgd.md"?'),
        ("[reports.'../up']\nexperiment = 'fit'", "cannot name a report"),
        ("[reports.fit]\n[reports.FIT]\nexperiment = 'fit'", "Two reports are named"),
        ("[reports.fit]\nexpect.got = { most = 1 }", 'unknown key "most"'),
    ],
)
def test_a_mistake_is_named_before_anything_runs(fit, toml, message):
    assert message in fit.write({"report.toml": toml}).refused()
    assert not (fit.root / "ran").exists()
    assert not (fit.root / "site").exists()


def test_wrong_usage_exits_2_with_the_nearest_name(fit):
    assert 'Did you mean "build"?' in fit.call("biuld", status=2).stderr
    assert 'Did you mean "--force"?' in fit.refused("--forse")
    assert "1 or more" in fit.refused("--jobs", "0")


@pytest.mark.parametrize(
    ("value", "kind"),
    [(True, int), (2.5, int), (float("nan"), float), (1, bool), (3, str), (Typed(("a", "b")), str)],
)
def test_a_value_of_another_type_is_not_coerced(value, kind):
    with pytest.raises(Mismatch):
        convert(value, kind)


def test_any_text_gives_a_value_of_the_type_or_a_mismatch():
    choose = random.Random(0)
    kinds = {int: int, float: float, bool: bool, list[int]: list, Literal[1, 2]: int, Any: object}
    kinds |= {float | None: float, dict[str, int]: dict, Path: Path}
    accepted = 0
    for _ in range(3000):
        text = "".join(
            choose.choices(string.punctuation + "0123456789e \0" * 4, k=choose.randrange(5))
        )
        kind = choose.choice(list(kinds))
        try:
            assert isinstance(convert(Typed((text,)), kind), kinds[kind])
            accepted += 1
        except Mismatch:
            pass
    assert 500 < accepted < 2500
