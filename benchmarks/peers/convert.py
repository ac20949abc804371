"""One notebook executed once and written as HTML and PDF, all in one process."""

import html
import re
import sys
from importlib import import_module
from pathlib import Path

from report.render.maths.drawing import draw
from report.render.maths.macros import Macros
from report.render.maths.tex import read

_MATHS = re.compile(r"<pre\b.*?</pre>|\$\$(.+?)\$\$|\$([^$\n]+?)\$", re.DOTALL)
_STYLE = """
@page { size: A4; margin: 25mm; @bottom-center { content: counter(page) } }
body { font: 10.8pt/1.42 serif }
img { max-width: 100% }
pre, table { font-size: 8pt }
table { border-collapse: collapse; border-block: 1pt solid }
th, td { padding: 2pt 5pt }
.anchor-link { display: none }
li a::after { content: leader(" ") target-counter(attr(href), page) }
"""


def _typeset(found: re.Match[str]) -> str:
    """WeasyPrint cannot run MathJax, so the formulas are drawn as labpress draws them."""
    if not found.lastindex:
        return found[0]
    image = "".join(draw(read(html.unescape(found[found.lastindex]), Macros(), bool(found[1]))))
    return f"<center>{image}</center>" if found[1] else image


def convert(name: str, with_code: bool) -> None:
    nbconvert = import_module("nbconvert")
    exporter = nbconvert.HTMLExporter(
        template_name="basic",  # the default's style sheet would cost WeasyPrint seconds
        exclude_input=not with_code,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        preprocessors=[nbconvert.preprocessors.ExecutePreprocessor(shutdown_kernel="immediate")],
    )
    body = _MATHS.sub(_typeset, exporter.from_filename(f"{name}.ipynb")[0])
    style = _STYLE + import_module("pygments.formatters").HtmlFormatter().get_style_defs()
    page = f'<!DOCTYPE html><meta charset="utf-8"><style>{style}</style>{body}'
    Path(f"{name}.html").write_text(page, "utf-8")
    import_module("weasyprint").HTML(f"{name}.html").write_pdf(f"{name}.pdf")


if __name__ == "__main__":
    convert(sys.argv[1], "--with-code" in sys.argv)
