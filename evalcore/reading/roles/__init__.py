"""Which column is what, and the questions to ask where that is open."""
