"""What an experiment returns, written as files."""
