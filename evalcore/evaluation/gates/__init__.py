"""Whether constraints and requirements hold."""
