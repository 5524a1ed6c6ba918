"""Files of results, as people keep them."""
