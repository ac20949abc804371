"""A notebook's cells and outputs, as the parts of a document."""
