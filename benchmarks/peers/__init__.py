"""The same reports built by labpress, by Quarto and by nbconvert."""
