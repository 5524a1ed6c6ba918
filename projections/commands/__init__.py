"""The functions that check and append. Each is handed a write transaction."""
