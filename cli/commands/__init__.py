"""The commands, one file for each job. Each is a thin call of a RatingLedger method."""
