"""From events to ratings: corrections applied, matches replayed, and the caches that make it quick."""
