"""The methods of RatingLedger, one file for each job."""
