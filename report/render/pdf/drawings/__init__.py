"""Figures and formulas written straight into the PDF.

WeasyPrint draws an SVG slowly, and sets its text letter by letter: without kerning, with Arabic
unjoined, and with no way to hide a formula's text behind it.
"""
