"""Putting a finished build in place, and keeping watch over what is published."""
