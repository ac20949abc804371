"""Tables, arrays and URLs, as people really save and serve them."""
