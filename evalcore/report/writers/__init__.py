"""Sections to each kind of file."""
