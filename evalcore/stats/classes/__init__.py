"""More than two classes, or several labels."""
