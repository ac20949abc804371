"""Fetching a file from a web server."""
