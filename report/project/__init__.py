"""What a project asks for: report.toml, its experiments, templates and parameters."""
