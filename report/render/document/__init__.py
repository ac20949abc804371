"""From tokens to a numbered, linked document."""
