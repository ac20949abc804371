"""What the index and the search need to know of a report."""

from report.render.document.document import Document
from report.results import Json


def summarise(document: Document) -> Json:
    figure = next(filter(None, (exhibit.picture for exhibit in document.shown)), None)
    sections = document.sections()
    return {"headline": document.headline.unlinked, "figure": figure, "sections": sections}
