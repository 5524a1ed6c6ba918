"""From events to ratings: a scenario says how to read the matches, and a replay plays them. Nothing here is stored."""
