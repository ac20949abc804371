"""Markdown, Jinja and maths in a report's template."""

import re

import pytest
from conftest import Project

EXPERIMENT = """
    from matplotlib.figure import Figure
    import pandas as pd

    def double(x):
        return 2 * x  # <twice>

    def run(*, n: int = 2):
        figure = Figure()
        figure.subplots().plot([1, 2])
        return {
            "mse": 24.123456, "name": "a*b* <b> $x$ {{ y }}", "items": 3, "fit": figure,
            "scores": pd.DataFrame({"k": range(150), "loss": [1 / (k + 1) for k in range(150)]}),
        }
    """
TEMPLATE = r"""
    # The *title*

    Error {{ results.mse }} for **{{ results.name }}**, at $5 and $10, {{ results.items }} items.

    ## First

    See {{ ref("scores") }}, {{ ref("fit") }}, {{ ref("square") }} and {{ ref("second") }}.
    {% if params.n %}Yes{% endif %}

    Braces $\frac{{a}}{b} + x^{{2}} + {{ results.mse }}$ and `{{ results.name }}`.
    $$
    y = x^2
    $$ (square)

    {{ figure("fit", "Angle $\theta$ of *" ~ results.name ~ "*") }}

    ## Second

    {{ table("scores", "Scores.", columns={"loss": "Loss $\beta$"}) }}
    {{ listing("double") }}
    ![A dot](dot.svg)
    """
DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>'


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("written"))
    project.write({"experiments/a.py": EXPERIMENT, "templates/a.md": TEMPLATE, "dot.svg": DOT})
    project.build()
    return project


@pytest.mark.parametrize(
    "expected",
    [
        "Error 24.12 for a*b* <b> $x$ {{ y }}, at $5 and $10, 3 items.",
        "See Table 1, Figure 1, Equation 1 and Section 2. Yes Braces",
        "Figure 1. Angle of a*b* <b> $x$ {{ y }}",
        "Showing the first 100 of 150 rows. The whole table is in tables/scores.csv.",
        "def double(x): return 2 * x # <twice>",
    ],
)
def test_the_page_says(written, expected):
    assert expected in written.report("a").text


def test_markup_is_the_authors_alone(written):
    page = written.files()["a/index.html"].decode()
    assert "<h1>The <em>title</em></h1>" in page
    assert "<em>a*b* &lt;b&gt;" in page
    assert "Yes</p>" in page
    spoken = re.findall(r'class="maths" alt="([^"]*)"', page)
    assert spoken == ["a over b plus x squared plus 24.12", "y equals x squared", "theta", "beta"]
    assert written.files()["a/files/dot.svg"] == DOT.encode()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{ results.mes }}", '"mes" is undefined. Did you mean "mse"?'),
        ("{{ reslts.mse }}", 'Did you mean "results"?'),
        ("{{ figure('fitt') }}", 'no figure "fitt". Did you mean "fit"?'),
        ("{{ table('scores', columns=['los']) }}", 'Did you mean "loss"?'),
        ("{{ listing('doubel') }}", 'Did you mean "double"?'),
        ("{{ ref('fit') }}", "leads nowhere"),
        (r"So $\alpah + {{ results.mse }}$.", "Bad formula"),
        ("$$\nx + 1\n\nMore.", "not closed"),
        ("![x](report.toml)", "is damaged"),
        ("{% if %}", "Expected an expression"),
        ("{{ 1 / (results.items - 3) }}", "division by zero"),
    ],
)
def test_a_mistake_names_the_template_and_line_and_leaves_the_site(written, line, message):
    before = written.files()
    broken = "# Title\n\n{% for n in range(3) %}\nLine $x$ {{ n }}\n{% endfor %}\n\n" + line
    written.write({"templates/bad.md": broken, "report.toml": "[reports.a]\ntemplate = 'bad.md'"})
    error = written.refused()
    assert "templates/bad.md:7: " in error
    assert message in error
    assert written.files() == before
