"""What the index and the search need to know of a report."""

from report.render.document.document import Document
from report.results import Json


def summarise(document: Document) -> Json:
    figure = next((exhibit.details for exhibit in document.shown if exhibit.kind == "figure"), None)
    sections = document.sections()
    return {"headline": document.headline.unlinked, "figure": figure, "sections": sections}
