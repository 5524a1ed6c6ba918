"""From all the rows of a table, whose layout is known, to matches or ratings."""
