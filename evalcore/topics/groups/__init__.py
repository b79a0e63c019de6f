"""Results in parts of the rows."""
