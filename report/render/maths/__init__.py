"""Formulas, the same in the page and the PDF."""
