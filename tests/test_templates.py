"""Markdown, Jinja and maths in a report's template."""

import re

import pypdf
import pytest
from conftest import Project

from report.project.settings import Settings
from report.render.source.front_matter import read_front_matter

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
        "Listing 1. The source of double. def double(x): return 2 * x # <twice>",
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


COURSE = {
    "report.toml": """
        [site]
        authors = ["Site Author"]
        macros = "macros.tex"
        [reports.home]
        [reports.hw]
        params = { rate = 0.051255 }
        [reports.other]
        experiment = "hw"
        authors = ["Own Author"]
        params = { rate = 2.5 }
        """,
    "macros.tex": "% Shared\n\\newcommand{\\rate}{\\rho}\n",
    "experiments/hw.py": """
        import pandas as pd

        def run(*, rate: float):
            with open("plot.svg", "w") as file:
                file.write(f'<svg xmlns="http://www.w3.org/2000/svg"><title>{rate}</title></svg>')
            secret = pd.DataFrame({"a": ["SECRET"]})
            return {"answer": "SECRET", "secret": secret, "given": pd.DataFrame({"b": [1]})}
        """,
    "templates/home.md": """
        ---
        title: "Übung: *eins*"
        author: [{name: Page Author, affiliation: Uni}]
        keywords: [a, b]
        lang: de
        ---

        {{ 52000.5|currency("EUR") }}: [A](hw.md#part), [B](../other/)
        """,
    "templates/hw.md": r"""
        ---
        title: At {{ params.rate }}
        author: Page Author
        ---

        The rate $\rate$ is {{ params.rate }}. <!-- {{ results.answer }} -->

        <!--
        {{ table("secret") }} {{ download("secret") }} [All](report.toml)
        -->
        <pre><!-- {{ results.answer }} --></pre>

        ## Part {#part}

        {{ table("given", "Given[^a].") }}
        ![Plot](plot.svg)

        ::: solution
        {{ table("secret") }}
        :::

        [^a]: A note.
        """,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("course")).write(COURSE)
    project.build("--handout")
    return project


def test_a_handout_holds_nothing_from_a_comment_a_solution_or_a_linked_template(course):
    files = course.files("handout")
    assert not [name for name, content in files.items() if b"SECRET" in content]
    assert not [name for name in files if name.endswith((".md", ".toml"))]
    assert b'<a href="../hw/index.html#part">A</a>' in files["home/index.html"]


def test_front_matter_counts_for_more_than_the_site_and_less_than_the_report(course):
    home, hw, other = (course.report(name, "handout").text for name in ("home", "hw", "other"))
    assert home.startswith("Übung: eins Page Author Uni 52.000,50 €")
    assert "Schlüsselwörter. a, b" in home
    assert hw.startswith("At 0.051255 Page Author The rate is 0.051255.")
    assert other.startswith("At 2.5 Own Author")


@pytest.mark.parametrize(
    ("yaml", "lines"),
    [
        (r"author: A^[U] \and B", ["A: U"]),
        ("author: ['A^[U]', B]\nthanks: T", ["A: U", "T"]),
        ("author: [A, B]\ninstitute: U", ["U"]),
        ("author: [{name: A, affil: U, email: e}, {name: B, affil: U}]", ["U", "A: e"]),
        (
            "author: [{othernames: A, affiliations: {ref: u}}, {name: {given: B}, affil: 'u,v'}]\n"
            "affiliations: [{id: u, name: U, city: C}, {id: v, name: V}]",
            ["A: U, C", "B: U, C; V"],
        ),
    ],
)
def test_authors_keep_their_affiliations_unless_anonymous_or_replaced(yaml, lines):
    front = read_front_matter(f"---\n{yaml}\n---", "t.md")
    settings = front.settings(Settings(), Settings())
    assert (settings.authors, settings.affiliations) == (("A", "B"), tuple(lines))
    assert not front.settings(Settings(anonymous=True), Settings()).public.affiliations
    assert not front.settings(Settings(authors=("C",)), Settings()).affiliations


def test_an_abstract_of_several_paragraphs_stays_together():
    front = read_front_matter("---\nabstract: |\n  A.\n\n  B.\n---", "t.md")
    assert front.entries["abstract"].value == "A.<br>\nB.\n"


def test_blocks_and_page_breaks_reach_the_pdf(project):
    blocks = "::: theorem\nClaim\n:::\n::: proof\nReason[^a]\n:::\n{{ answer_lines(2) }}"
    template = f"# T\n\n{blocks}\n\\newpage\n\nOverleaf\n\n[^a]: Remark"
    project.write({"report.toml": "[reports.a]", "templates/a.md": template}).build(pdf=True)
    first, second = (p.extract_text() for p in pypdf.PdfReader(project.root / "site/a/a.pdf").pages)
    assert re.search(r"Theorem\s1\s?\.\s+Claim\s+Proof\s?\.\s+Reason", first)
    assert re.search(r"Overleaf.*Remark", second, re.DOTALL)


def test_a_caption_can_have_a_note(course):
    assert re.search(r"Table 1\. Given\[1\]\..*A note\.", course.report("hw", "handout").text)


def test_each_report_shows_the_image_that_its_own_run_wrote(course):
    files = course.files("handout")
    assert b">0.051255<" in files["hw/files/plot.svg"]
    assert b">2.5<" in files["other/files/plot.svg"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n[a](../hww/)", 'Did you mean "hw"?'),
        ("\n[a](hw.md#gone)", "gone"),
        ("\n[a](_answers.md)", "the source of no report"),
        ("---\nauthor: A^1^\n---", "without markup"),
        ("---\npaper: a5\n---", 'unknown paper "a5"'),
        ("---\ntitle: a: b\n---", "not valid YAML"),
    ],
)
def test_a_dead_link_or_bad_front_matter_is_refused_at_its_line(course, text, message):
    course.write({"templates/home.md": text.encode(), "templates/_answers.md": "SECRET"})
    error = course.refused("--handout")
    assert "templates/home.md:2: " in error
    assert message in error
