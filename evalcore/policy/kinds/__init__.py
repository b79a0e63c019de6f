"""A file for each kind of policy. `policy/choosing.py` finds them."""
