"""From results and templates to pages and PDFs: Jinja, then Markdown, then HTML."""
