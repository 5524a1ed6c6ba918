"""Importing files: which rows the pool has already, and writing the rest."""
