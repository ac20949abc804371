"""The works that a document cites, and how a citation style sets them."""
