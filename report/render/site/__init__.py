"""The pages and files around the reports."""
