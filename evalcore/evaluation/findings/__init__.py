"""The findings: when a number can't be trusted, and why."""
