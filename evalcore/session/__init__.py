"""What a person has loaded, chosen, pinned and frozen: a value, and functions that change it."""
