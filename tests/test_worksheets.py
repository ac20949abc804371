"""Notebooks that were written as assignments, for nbgrader, Otter or by hand."""

from report.render.document.document import Context, Document
from report.render.source.passages import Passage


def html_of(source):
    return Document([Passage.cell(source, "cell 1")], Context(has_lead=False)).body(on_paper=False)


def test_markdown_in_and_right_after_a_box_of_html_is_set():
    html = html_of('<div class="alert">See [this](https://a.test/), `f`.\n</div>\n**Then** go.')
    for expected in ('<a href="https://a.test/"', "<code>f</code>", "<strong>Then</strong>"):
        assert expected in html
    assert "a[0](**b)" in html_of("<div><code>a[0](**b)</code></div>")
