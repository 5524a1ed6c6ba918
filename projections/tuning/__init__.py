"""Scoring forecasts, and the search for settings that score better."""
