"""What users of LaTeX, Pandoc, Quarto or Jupyter type: it works, or it is refused by line."""

import random
import re
import string
import warnings
from pathlib import Path

import pytest
from documents import notebook_page, page, seen

from report import InputError

DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("dot.svg", "my dot (1).svg"):
        Path(name).write_text(DOT)


@pytest.mark.parametrize(
    "money",
    [
        "From $5 to $10, or $5-$10, or $ 5 to $ 10.",
        "Either 5$ or 10$, and 5 $, 10 $ or 20 $.",
        "$5 + $10 = $15",
        "Price ($) against cost ($), in $/kg and $/lb.",
        "It is US$5, CA$ 7.",
        "Set $HOME and $PATH, or $HOME/$USER.",
        "Plot df$x and df$y, d1$a + d2$b or model$fit$coef.",
        "A $$$ restaurant, at $1,200.50 for my_table and $3k for yours.",
    ],
)
def test_money_stays_money(money):
    assert seen(page(money)) == money


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"So $ \mu = 3 $, $ x $ and $a + b $ hold", "So ⟦μ = 3⟧, ⟦x⟧ and ⟦a + b⟧ hold"),
        (r"A 3$\times$4 grid for $5 and $x$", "A 3⟦×⟧4 grid for $5 and ⟦x⟧"),
        (r"\(a\) and \[ b \] but \[1\] \(see above\)", "⟦a⟧ and ⟦b⟧ but [1] (see above)"),
        ("Then $$a\n- b\n+ c$$ ends", "Then ⟦a − b + c⟧ ends"),
        ("> $$\n> a\n> $$", "⟦a⟧"),
        ("<center>$a$</center>", "⟦a⟧"),
        ("```math\na\n```", "⟦a⟧"),
        ("`$a$` and \\$b\\$\n```\n$c$ <!-- d -->\n```", "$a$ and $b$ $c$ <!-- d -->"),
        ("\\newcommand{\\two}[1]{#1 + #1}\n\n$\\two{a}$", "⟦a + a⟧"),
        ("| a | b |\n|-|-|\n| $|y|$ | `x|z` |\n|$5|$c$|", "a b ⟦|y|⟧ x|z $5 ⟦c⟧"),
        (
            r"\textbf{A} \emph{b *c*} \texttt{d\_e} \href{https://f.org}{g} C:\Users",
            "A b c d_e g C:\\Users",
        ),
        ("A List<int> of <name>s, <b>bold", "A List<int> of <name>s, bold"),
        ("Write to me@example.org or @someone.", "Write to me@example.org or @someone."),
        ("## The set {a, b}\n\n## When {n=1}", "1 The set {a, b} 2 When {n=1}"),
        ("A <!-- b\n\n$$ c --> d", "A d"),
        ("A[^n] b[^n] c^[Two[^m]]\n\n[^n]: One\n[^m]: Three", "A[1] b[1] c[2] ↩︎One ↩︎Two[3] ↩︎Three"),
        ("## A {#x}\nKept {# gone #}\n## B {-}\n## C\n{{ ref('x') }}", "1 A Kept B 2 C Section 1"),
        ("## A\n\\appendix\n## B {#sec-b}\n### C\n@sec-b", "1 A A B A.1 C Appendix A"),
        ("\\section{A $x$}\\label{a}\n\\subsection*{B}\n\\small In~\\ref{a}", "1 A ⟦x⟧ B In 1"),
        ("m^2^, CO~2~ and ~~not~~ ~5~6 x^2+y^2", "m2, CO2 and not ~5~6 x^2+y^2"),
        ("| a |\n|-|\n| b |\n\n: Cap", "Table 1. Cap a b"),
        ("{% macro m() %}a\nb{% endmacro %}{{ m()|striptags }}", "a b"),
        ("## Task 1\n## Proofs {.appendix}", "Task 1 A Proofs"),
        ("## A\n\\label{a} See \\ref{a}.", "1 A See 1."),
        ("![A *dot*](dot.svg){#fig-d}\n\n[see @fig-d]", "Figure 1. A dot see Figure 1"),
        ("| a |\n|-|\n| b |\n\n: Cap {#tbl-t}\n\n@tbl-t", "Table 1. Cap a b Table 1"),
        (
            "::: theorem\nA\n:::\n::: {#thm-b}\n## Name\nB\n:::\n@thm-b",
            "Theorem 1. A Theorem 2 (Name). B Theorem 2",
        ),
        ("\\begin{lemma}[N]\\label{l}\nA\n\\end{lemma}\n\\autoref{l}", "Lemma 1 (N). A Lemma 1"),
        (
            "::: note\n::: proof\n- A\n:::\n:::\n::: {.callout-note}\nB\n:::",
            "Note 1 Proof. A Note B",
        ),
        (
            "::: algorithm Descent {#d}\n1. Step\n:::\n{{ ref('d') }}",
            "Algorithm 1. Descent Step Algorithm 1",
        ),
        ("CO$_2$e in the $n$th $k-$means, 设$a+b$为", "CO⟦₂⟧e in the ⟦n⟧th ⟦k−⟧means, 设⟦a + b⟧为"),
        (
            "1--2 -- a---b --force i-- https://a.org/b--c.~d",
            "1–2 – a—b --force i-- https://a.org/b--c.~d",
        ),
        (r"e.g.~a Table~2 Dr.\ B 5\,km y~x about~5", "e.g. a Table 2 Dr. B 5 km y~x about~5"),
        ("``A $x$ b'' or `c' and `d', `f'(x)` `g'` `h`", "“A ⟦x⟧ b” or ‘c’ and ‘d’, f'(x) g' h"),
        (r"\paragraph{A} {\em b} {\small c}\pagebreak[3] d", "A b c d"),
        ("`r = 1` and `` `r x` ``", "r = 1 and `r x`"),
        ("![A dot](dot.svg)\n\n![dot.svg](dot.svg)", "A dot"),
        ("## S\n![A\\label{d}](dot.svg)\n\n\\ref{d}\n## T", "1 S Figure 1. A 1 2 T"),
        ("![A](dot.svg){#fig-d}\n\n@Fig-d, [Fig. @fig-d]", "Figure 1. A Figure 1, Fig. 1"),
        (
            "::: {#fig-w}\n![A](dot.svg){#fig-a}\n\n![B](dot.svg){#fig-b}\n\nC\n:::\n@fig-b",
            "(a) A (b) B Figure 1. C Figure 1(b)",
        ),
        ('```{#lst-a .python lst-cap="Cap"}\nx\n```\n@lst-a', "x Listing 1. Cap Listing 1"),
        ("Table: (\\#tab:t) Cap\n\n| a |\n|-|\n| b |\n\n\\@ref(tab:t)", "Table 1. Cap a b 1"),
        ("Text\n\n: Cap\n\n| a |\n|-|\n| b |", "Text Table 1. Cap a b"),
        ("| a |\n|-|\n| -- |\n: Cap", "Table 1. Cap a –"),
        ("It takes\n~ 5 days", "It takes ~ 5 days"),
        ("| a |\n|-|\n| b |\n\n: Two\nlines {#tbl-t}\n\n@tbl-t", "Table 1. Two lines a b Table 1"),
        ("\\begin{equation}a (\\#eq:a)\\end{equation}\n\\@ref(eq:a)", "⟦a⟧(1) 1"),
        ("# A\n# (APPENDIX) Appendix {-}\n# B", "1 A A B"),
        (
            "## A\n### B\n#### C\n#### D {#sec-d}\n### E\n@sec-d",
            "1 A 1.1 B 1.1.1 C 1.1.2 D 1.2 E Section 1.1.2",
        ),
        ('::: {.content-visible when-format="html"}\nA\n:::\nB', "B"),
    ],
)
def test_what_is_typed_is_shown(typed, shown):
    assert seen(page(typed)).replace(",⟧", "⟧,") == shown


@pytest.mark.parametrize(
    ("typed", "markup"),
    [
        ("A\n: b\n\nC\n\n:   d", "<dt>A</dt><dd>b</dd><dt>C</dt><dd>d</dd></dl>"),
        ("Show\n(a) b\nc\n(b) d", "Show<br>(a) bc<br>(b) d"),
        ("a\\\\\nb", "a<br>b"),
        ("\\url{www.a.org}", '<a href="https://www.a.org">www.a.org</a>'),
        ("i. a\nii. b", "i. a<br>ii. b"),
        ("See part\n(a) of it", "See part(a) of it"),
        ("| a\n| b", "a<br>b"),
        ("#. a\n#. b", "<ol><li>a</li><li>b</li></ol>"),
    ],
)
def test_pandocs_lists_keep_their_lines(typed, markup):
    assert re.sub("</?p>|\n", "", page(typed)).endswith(markup)


def test_equations_are_numbered_as_latex_numbers_them():
    text = page(r"""
        \begin{align}
        a &= b \label{first} \\
        c &= d \nonumber \\
        e &= f \tag{*} \label{star}
        \end{align}

        $$ g $$ (named)

        $$ h $$

        $$ i $$ {#eq-last}

        See \eqref{first}, $\eqref{star}$, {{ ref("named") }}, @eq-last and $x = \eqref{named}$
        """)
    assert re.findall(r'class="number"[^>]*>([^<]*)', text) == ["(1)", "(*)", "(2)", "(3)"]
    assert seen(text).endswith("See (1), (*), Equation 2, Equation 3 and ⟦x = (2)⟧")


def test_punctuation_stays_with_its_formula():
    held = re.search(r'<span class="unbroken">(.*?)</span>', page("So ($x$), then"))
    assert seen(held[1]) == "(⟦x⟧),"


def test_an_image_in_html_gets_the_description_that_a_pdf_needs():
    assert '<img src="files/dot.svg" width="9" alt="dot.svg">' in page("<img src=dot.svg width=9>")


def test_images_take_spaces_and_sizes():
    text = page("![a](my dot (1).svg){width=50%} ![](dot.svg){height=2cm}\n\n\\newpage")
    assert '<img src="files/my%20dot%20%281%29.svg" alt="a" style="width:50%">' in text
    assert 'alt="dot.svg" style="height:2cm"' in text
    assert text.strip().endswith('<span class="page-break"></span>')


QUESTIONS = """
    Out of {{ total_points() }}.

    ::: question
    ::: {.question points=1}
    One
    :::
    ::: {#que-two points={{ 2.5 }} lines=2}
    Two
    :::
    :::

    ## Task 2 {points=4}

    Use @que-two.

    {% solution lines=3 %}Secret{% endsolution %}

    ::: {.solution lines=4}
    Secret[^a]
    :::

    [^a]: Secret
    """


def test_questions_add_up_and_a_handout_has_room_for_answers():
    handout, whole = page(QUESTIONS, handout=True), page(QUESTIONS)
    assert seen(handout) == (
        "Out of 7.5 points. Question 1 (3.5 points) (a) One (1 point) (b) Two (2.5 points) "
        "Task 2 (4 points) Use Question 1(b)."
    )
    assert (handout.count("<div></div>"), whole.count("<div></div>")) == (2 + 3 + 4, 2)
    assert whole.count("Secret") == 3


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("A\nb $\\alpah$", "2: Bad formula"),
        ("$$\na\n$$\n\\eqref{gone}", '4: The reference "gone" leads nowhere'),
        ("$$a$$ (n)\n\n$$b$$ (n)", '3: The name "n" is already that of Equation'),
        ("A\n\n\\begin{align}\na", r"3: Bad formula: \begin{align} has no \end{align}"),
        ("A\n\\begin{itemize}", r"2: labpress cannot set \begin{itemize}"),
        ("A\n\n{{< video a.mp4 >}}", "3: labpress cannot set {{< video"),
        ("A\n\n```{r}\nx\n```", "3: labpress does not run a block marked {r}"),
        ("A\nis `r mean(x)`", "2: labpress does not run `r mean(x)`. Show a result with {{"),
        ("A\n\n$$a = `{python} a`$$", "3: labpress does not run `{python} a`"),
        ("A\n`\\b`{=latex}", "2: labpress cannot set {=latex}"),
        ("A\nis \\alpha", r"2: labpress cannot set \alpha"),
        ("A\nCaf\\'e", r"2: labpress cannot set \'e in text. Type the accented letter"),
        ("\\includegraphics{a}", r"1: labpress cannot set \includegraphics in text. Write ![Cap"),
        ("A\n\n(ref:cap) B", "3: labpress has no text references"),
        ("\\citep[p.~3]{key}", r"1: \citep[p.~3]{key} is a citation, but no bibliography"),
        ("# (PART) A {-}", "1: labpress has no parts"),
        ("A\n\n(@) B", "3: labpress has no example lists"),
        ("A\nb[^gone]", "2: There is no note [^gone]"),
        ("A\n[@key]", "2: [@key] is a citation, but no bibliography is set"),
        ("A\n\n::: theorem\nB", "3: ::: theorem is never closed"),
        ("A\n\n:::", "3: This ::: closes nothing"),
        ("::: soluton\nA\n:::", '1: There is no block "soluton". Did you mean "solution"?'),
        ("A\n\n+---+\n| b |\n+---+", "3: labpress cannot set this kind of table"),
        ("<div>\n::: solution\nA\n:::\n</div>", "2: This ::: opens no block"),
        ("::: {.content-visible when-profile=key}\nA\n:::", "1: labpress cannot decide"),
        ("A\n<!-- B", "2: This comment has no closing"),
        ("| a |\n|-|\n| b | c |", "3: This row has more cells"),
        ("<p>\nA\n<img src='gone.png'></p>", '3: The image "gone.png" has no file'),
        ("![](dot.svg){width=wide}", '1: The width "wide" is no length'),
        ("## A {points=3}\n### B {points=2}", "1: This has points=3, but its parts add up to 2"),
        (">" * 100 + " A", "1: The text is nested more than"),
        ("$x$\n{% for n in range(9) %}\nA\n{% endfor %}\n$x$ {{ ref('b') }}", "5: The reference"),
        ("{% macro m() %}\nA\n$\\alpah$\n{% endmacro %}\n\n{{ m() }}", "3: Bad formula"),
        ("{{ 'a\nb'|safe }}\n[c](#d)", "3: The link #d leads nowhere"),
    ],
)
def test_what_cannot_be_shown_is_refused_at_its_line(typed, message):
    with pytest.raises(InputError, match=re.escape(f"templates/t.md:{message}")):
        page(typed)


def test_an_error_in_an_included_template_names_that_one():
    Path("templates").mkdir()
    Path("templates/_part.md").write_text("A\n\n[b](#c)\n")
    with pytest.raises(InputError, match=r"templates/_part\.md:3: "):
        page("`[b](#c)`\n\n{% include '_part.md' %}")


def test_a_notebooks_cells_are_read_as_jupyter_reads_them():
    with pytest.warns(UserWarning, match=r"n\.ipynb, cell 3, line 2: ") as warned:
        text = notebook_page(
            "## My Part\n\n    $a$ {{ b }}\n\nSee https://example.org/a_b <div>open\n```\nopen",
            "[Up](#My-Part) @name $ c $</div>",
            "\n![badge](https://example.org/b.svg) [next](next.ipynb)",
        )
    assert seen(text) == (
        "My Part $a$ {{ b }} See https://example.org/a_b open open Up @name ⟦c⟧ badge next"
    )
    assert re.findall('href="([^"]*)"', text) == ["https://example.org/a_b", "#my-part"]
    assert text.count("<div") == text.count("</div>")
    assert len(warned) == 2


def test_any_value_reaches_the_page_as_it_is():
    choose = random.Random(0)
    for _ in range(100):
        value = "".join(choose.choices(string.punctuation + "a1 \n", k=12))
        text = page("{{ value }}\n\n| h |\n|---|\n| {{ value }} |\n", values={"value": value})
        assert seen(text) == " ".join(f"{value} h {value}".split())


PIECES = [
    *("$", "$$", "$$ (a)", r"\(", r"\)", r"\[", r"\]", "{", "}", "\\", "5", "`", "> ", "- ", "|"),
    *(
        "\n",
        "\n\n",
        "\n:::\n",
        "\n::: note\n",
        "\n## ",
        "{#b}",
        "{.c}",
        "[",
        "]",
        "@",
        "^[",
        "[^d]",
    ),
    *(r"\emph{", r"\eqref{a}", r"\label{a}", r"\begin{align}", r"\end{align}", "*", "\n|-|\n|e|\n"),
]


def test_any_mix_of_delimiters_keeps_every_word_or_is_refused_by_line():
    choose, shown = random.Random(0), 0
    words = ["alpha", "bravo", "delta"]
    for _ in range(600):
        pieces = choose.choices(PIECES, k=5) + [f" {word} " for word in words]
        choose.shuffle(pieces)
        try:
            with warnings.catch_warnings(action="ignore"):
                text = notebook_page("".join(pieces))
        except InputError as error:
            assert re.match(r"n\.ipynb, cell 1, line \d+: ", str(error))
            continue
        assert not re.search("[\ufdd0-\ufdef\U000f0000-\U000f1000]", text)
        assert all(word in seen(text).replace(" ", "") for word in words), (pieces, seen(text))
        shown += 1
    assert shown > 500
