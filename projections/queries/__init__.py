"""The functions that answer. Each is handed a read transaction."""
