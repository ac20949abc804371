"""What the index and the search need to know of a report."""

import re

from report.render.document.document import Document
from report.render.source.markdown import spoken, without_links
from report.results import Json


def summarise(document: Document, body: str) -> Json:
    paragraph = re.search(r"<p>(.*?)</p>", body, re.DOTALL)
    headline = without_links(paragraph[1]) if paragraph else ""
    headline = re.sub(r'<img (?!class="maths")[^>]*>', "", headline)
    figure = next((exhibit.details for exhibit in document.shown if exhibit.kind == "figure"), None)
    pieces = re.split(r"<h[2-6] data-section .*?</h[2-6]>", body, flags=re.DOTALL)
    places = [("", ""), *((spoken(h.html), h.anchor) for h in document.headings)]
    texts = [spoken(re.sub(r"</t[dh]>", " ", piece)) for piece in pieces]
    return {
        "headline": headline,
        "figure": figure,
        "sections": [[*place, text] for place, text in zip(places, texts, strict=False)],
    }
