"""Then and now, and rows without a truth."""
