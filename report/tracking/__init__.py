"""Every hook that sees a read, and nothing else."""
