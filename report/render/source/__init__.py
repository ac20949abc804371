"""From a template, or a notebook's Markdown, to a tree of nodes."""
