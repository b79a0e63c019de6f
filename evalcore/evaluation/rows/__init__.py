"""A table with its roles, to the rows that are judged."""
