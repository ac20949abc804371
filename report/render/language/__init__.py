"""Labels, numbers and dates, as a reader's language writes them."""
