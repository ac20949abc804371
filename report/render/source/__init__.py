"""From a template to Markdown's tokens."""
