"""From a tree of nodes to a numbered, linked document."""
