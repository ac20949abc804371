"""Formulas from TeX: macros, rows, breaks and words."""

import html
import random
import re
from urllib.parse import unquote

import pytest

from report.render.maths.drawing import DISPLAY_ROOM, INLINE_ROOM, draw
from report.render.maths.reading import plain, speech
from report.render.maths.tex import FormulaError, Macros, read

LONG_SUM = " + ".join(rf"\beta_{{{n}}} x_{{{n}}}" for n in range(30))


def formula(tex, display=True):
    return read(tex, Macros(), display)


def images(tex, display=True, **options):
    drawn = "".join(draw(formula(tex, display), **options))
    return [unquote(svg) for svg in re.findall(r'src="data:image/svg\+xml,([^"]*)', drawn)]


def widths(tex, display=True):
    return [
        float(re.search(r'viewBox="\S+ \S+ (\S+)', svg)[1]) / 1000 for svg in images(tex, display)
    ]


def glyphs(svg):
    return re.findall(r'<use href="#(\w+)"', svg)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\newcommand{\vw}{\mathbf{w}} \hat\vw \frac\vw\vw", r"\hat{𝐰} \frac{𝐰}{𝐰}"),
        (r"\newcommand\f[2][0]{#2_{#1}} \f{a} \f[1]{b}", "a_0 b_1"),
        (r"\def\pair#1#2{(#1, #2)} \pair a{b c}", "(a, b c)"),
        (r"\let\old\vec \renewcommand{\vec}[1]{\old{\mathrm{#1}}} \vec x", r"\vec{\mathrm{x}}"),
        (r"\def\a{1} \providecommand\a{2} \a", "1"),
        (r"\DeclareMathOperator{\E}{\mathbb{E}} \E_x", r"{\mathbb{E}}_x"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert} \abs*{x}", r"\left|x\right|"),
        (r"\def\be{\begin{align}} \def\ee{\end{align}} \be a&=b \ee", "a&=b"),
        (r"\bigg{|}_0 \Big{\}}", r"\bigg|_0 \Big\}"),
        (r"\mathbf{0} \mathbb 1 {\bf 2} 3", "𝟎 𝟙 {𝟐} 3"),
        ("\\usepackage[all]{xy} a % a remark\n + 5% + i % 2", r"a + 5\% + i \% 2"),
        (r"\begin{eqnarray} a &=& b \\[2ex] c &<& d \\ \end{eqnarray}", r"a &= b \\ c &< d"),
    ],
)
def test_what_latex_reads_alike_is_drawn_alike(written, meant):
    assert images(written) == images(meant) != []


def test_macros_last_for_their_document_alone():
    macros = Macros()
    assert read(r"\newcommand{\w}{\omega}", macros, display=True).lines == ()
    assert plain(read(r"\w", macros, display=False)) == "ω"
    with pytest.raises(FormulaError, match=r"\\w"):
        images(r"\w")


@pytest.mark.parametrize(
    ("tex", "lines"),
    [
        (
            r"\begin{align} a\label{a} \\ b\nonumber \\ \intertext{so} c\tag{$\star$} \end{align}",
            [(("a",), None, True), ((), None, False), ((), None, False), ((), "⋆", False)],
        ),
        (r"\begin{gather*} a \\ b \tag{2b} \end{gather*}", [((), None, False), ((), "2b", False)]),
        (r"\begin{multline} a \\ + b \label{m} \end{multline}", [(("m",), None, True)]),
        (
            r"\begin{equation} \label{s} \begin{split} a &= b \\ &= c \end{split} \end{equation}",
            [(("s",), None, True)],
        ),
        (r"\begin{align} \begin{cases} a \\ b \end{cases} \end{align}", [((), None, True)]),
    ],
)
def test_lines_are_numbered_as_amsmath_numbers_them(tex, lines):
    assert [(line.labels, line.tag, line.is_numbered) for line in formula(tex).lines] == lines
    assert len(draw(formula(tex))) == len(lines)


def test_the_rows_of_an_align_have_their_signs_under_each_other():
    tex = r"\begin{align} a &= b & x &= 1 \\ abc + d &= \sum_i c_i & yyy &= 2 \end{align}"
    (sign,) = glyphs(images("=")[0])
    first, second = (
        [float(x) for x in re.findall(rf'href="#{sign}" x="([^"]*)', svg)] for svg in images(tex)
    )
    assert len(first) == 2
    assert first == pytest.approx(second, abs=2)
    assert widths(tex)[0] == pytest.approx(widths(tex)[1], abs=0.002)


def test_a_row_may_open_with_a_bracket():
    assert "[0, 1]" in plain(formula(r"\begin{cases} a \\[2ex] b \\ [0, 1] \end{cases}"))
    assert "ex" not in plain(formula(r"\begin{cases} a \\[2ex] b \end{cases}"))


def test_a_reference_is_drawn_as_its_number():
    assert formula(r"x \text{ by \eqref{loss}}").references == ("loss",)
    assert images(r"\eqref{loss}", numbers={"loss": "3"}) == images(r"\text{(3)}")


@pytest.mark.parametrize("frame", ["%s", r"y &= \exp\left(%s\right)"])
def test_a_long_display_is_broken_and_keeps_every_term(frame):
    tex = frame % LONG_SUM
    assert len(widths(tex)) > 2
    assert max(widths(tex)) <= DISPLAY_ROOM
    shown = "".join(re.findall('data-text="([^"]*)', draw(formula(tex))[0]))
    assert shown.replace(" ", "") == plain(formula(tex)).replace(" ", "")


def test_a_long_formula_in_the_text_can_wrap_but_not_away_from_its_punctuation():
    assert max(widths(LONG_SUM, display=False)) <= INLINE_ROOM
    (drawn,) = draw(formula(LONG_SUM, display=False), before="(", after=").")
    held = r'<span class="unbroken">\(I</span>I+<span class="unbroken">I\)\.</span>'
    assert re.fullmatch(held, re.sub("<img[^>]*>", "I", drawn))


def test_letters_that_the_maths_font_lacks_are_set_as_text():
    (svg,) = images(r"\text{均值 of} = \frac{总和}{\operatorname{个数}(x)}")
    assert re.findall(r">([^<>]+)</text>", svg) == ["均值", "总和", "个数"]


@pytest.mark.parametrize(
    ("tex", "said", "text"),
    [
        (r"\theta^*", "theta star", "θ*"),
        (r"h_{\max}", "h sub max", "h_max"),
        (r"\|w\|^2", "norm of w squared", "‖w‖²"),
        (r"\lVert w \rVert_1 + |b|", "norm of w sub 1 plus absolute value of b", "‖w‖₁ + |b|"),
        (r"X^\top \mathbf{y}", "X transpose y", "Xᵀy"),
        ("12{,}500", "12500", "12,500"),
    ],
)
def test_speech_and_plain_text(tex, said, text):
    assert (speech(formula(tex)), plain(formula(tex))) == (said, text)
    assert f'alt="{said}"' in html.unescape(draw(formula(tex))[0])


def test_speech_is_in_the_documents_language():
    assert speech(formula(r"\frac{3}{4}"), "fr-CA") == "trois quarts"


@pytest.mark.parametrize(
    ("tex", "message"),
    [
        (r"\def\a{\a\a} \a", "without end"),
        (r"\frac{a}", r"\\frac lacks an argument"),
        (r"\sqrt{a", "no closing }"),
        (r"\def\f#1.{x}", "plain parameters"),
        (r"\nosuch", r"\\nosuch"),
    ],
)
def test_a_bad_formula_says_why(tex, message):
    with pytest.raises(FormulaError, match=message):
        images(tex)


def test_any_tex_is_drawn_or_refused_with_a_message():
    parts = [
        *r"{}[]()^_&|$%#*=+,1x均 ",
        *re.findall(
            r"\S+",
            r"\\ \color \| \left \right \frac \hat \text \def \let \newcommand \a \tag \label "
            r"\begin{align} \end{align} \begin{equation} \end{equation} "
            r"\eqref \intertext \operatorname",
        ),
    ]
    chance, drawn = random.Random(0), 0
    for _ in range(1500):
        tex = " ".join(chance.choices(parts, k=chance.randint(1, 7)))
        try:
            drawn += bool(images(tex, display=chance.random() < 0.5))
        except FormulaError as error:
            assert str(error)
    assert drawn > 50
