"""New rows beside an earlier report, and what needs no truth."""
