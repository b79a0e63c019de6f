"""Which model to use."""
