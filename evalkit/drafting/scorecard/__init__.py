"""Reading a scorecard from a sheet."""
