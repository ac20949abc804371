"""Figures and formulas written straight into a PDF."""

import io
import subprocess
from urllib.parse import quote

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from weasyprint import HTML

from report.execute.results.svg import tidy
from report.fonts import write_fonts
from report.render.maths.engine import picture
from report.render.maths.tokens import tokenise
from report.render.pdf.drawings.placing import Drawings


@pytest.fixture(scope="module")
def fonts(tmp_path_factory):
    write_fonts(folder := tmp_path_factory.mktemp("fonts"))
    return folder


def svg_of(figure):
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(text := io.StringIO(), format="svg")
    return tidy(text.getvalue()).encode()


def printed(svg, drawings=None):
    image = quote(drawings.stand_in(svg) if drawings else svg)
    page = HTML(string=f'<img style="width:500px" src="data:image/svg+xml,{image}">')
    return page.write_pdf(finisher=drawings and (lambda _, pdf: drawings.place(pdf)))


def pixels(pdf):
    return np.frombuffer(subprocess.check_output(["pdftoppm", "-r", "96"], input=pdf), np.uint8)


def plot():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    left.plot([1, 3, 2], "o--", linewidth=4)
    left.scatter([0, 1, 2], [2, 1, 3], c=[1, 2, 3], s=400, alpha=0.5, linewidths=0)
    left.annotate("", (0, 1), (2, 2), arrowprops={"connectionstyle": "arc3,rad=0.4"})
    left.set_xlim(0, 1.9)
    right.imshow([[0, 1], [2, np.nan]])
    for axes in (left, right):
        axes.tick_params(labelbottom=False, labelleft=False)
    return svg_of(figure)


def formula():
    return picture(tokenise(r"\sqrt{\frac{a^2}{\cancel b}} \color{red} x"), True).svg.encode()


@pytest.mark.parametrize("make", [plot, formula])
def test_a_drawing_looks_as_weasyprint_would_draw_it(make, fonts):
    svg = make()
    assert len(Drawings(fonts).stand_in(svg)) < 200
    ours, theirs = pixels(printed(svg, Drawings(fonts))), pixels(printed(svg))
    assert (theirs < 128).sum() > 10_000
    assert (abs(ours.astype(int) - theirs) > 40).sum() < 50


def test_unusual_svg_is_left_to_weasyprint(fonts):
    figure = Figure()
    figure.subplots().bar([1], [1], hatch="/")
    svg = svg_of(figure)
    assert Drawings(fonts).stand_in(svg) == svg


def test_labels_are_text_in_reading_order_with_their_anchors(fonts):
    figure = Figure(figsize=(5, 2))
    figure.text(0.5, 0.8, "office", ha="right", weight="bold")
    figure.text(0.5, 0.5, "Привет", ha="left", style="italic")
    figure.text(0.5, 0.2, "שלום", ha="center")
    pdf = printed(svg_of(figure), Drawings(fonts))
    table = subprocess.check_output(["pdftotext", "-tsv", "-", "-"], input=pdf).decode()
    rows = [line.split("\t") for line in table.splitlines() if line.startswith("5")]
    edges = {row[-1]: (float(row[6]), float(row[6]) + float(row[8])) for row in rows}
    middle = 0.75 * (75 + 8 + 250)  # the margins of the page and the body, in px
    assert edges["office"][1] == pytest.approx(middle, abs=0.1)
    assert edges["Привет"][0] == pytest.approx(middle, abs=0.1)
    assert sum(edges["שלום"[::-1]]) / 2 == pytest.approx(middle, abs=0.1)  # listed from the left
