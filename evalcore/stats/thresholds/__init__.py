"""Choosing a threshold for a goal."""
