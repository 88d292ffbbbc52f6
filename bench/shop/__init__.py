"""A shop's catalogue, the requests of its results page, and how an engine is checked and timed on them."""
