"""From files and options to an evaluation, for the command, `evaluate()` and the pages alike."""
