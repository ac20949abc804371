"""Each stage of a build, as steps for the runner."""
