"""Cached steps: each runs in a worker, and again only when something that it read has changed."""
