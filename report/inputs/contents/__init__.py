"""From columns of text to numbers, dates and truth values."""
