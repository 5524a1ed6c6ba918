"""What happened: events, their store and the files they come from. Knows no rating maths."""
