"""Which column holds what, worked out from a sample of the rows."""
