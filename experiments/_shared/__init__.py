"""What the bundled studies share."""
