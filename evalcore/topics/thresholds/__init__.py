"""The threshold, and how it was chosen."""
