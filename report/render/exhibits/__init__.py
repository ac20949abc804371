"""The figures, tables and listings that a document shows."""
