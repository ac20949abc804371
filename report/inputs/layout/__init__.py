"""Finding the table among the rows: its header, its data and what surrounds them."""
