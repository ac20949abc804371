"""Running a notebook's code cells on IPython, in the worker's own process."""
