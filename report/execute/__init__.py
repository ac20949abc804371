"""Running experiments, inside a worker whose working directory is the project."""
