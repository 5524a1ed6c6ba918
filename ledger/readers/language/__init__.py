"""What one header or one cell says, in the languages that the readers know."""
