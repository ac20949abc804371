"""What a build keeps, and whether it still holds."""
